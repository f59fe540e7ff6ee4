package lancens

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// An Operation describes one method of [Namespace]. It must not be modified.
//
// The struct tags of its request and response say the rest. A field's "rest"
// tag says where it travels over REST if not in the JSON body: "path", "query",
// "query,json" for both, or "body" when the field is the whole body. A field
// named Data is an Arrow body.
type Operation struct {
	Name   string // in snake_case, as in [OpDescribeTable]
	Group  Group
	Writes bool // it may change the catalog or a dataset

	Method  string // of the REST route
	Path    string // of the REST route, with {id} and {index_name} to fill in
	HasBody bool   // the REST request has a body
	Status  int    // of a REST success

	Request, Response reflect.Type // struct types

	index   int
	invoke  func(context.Context, Namespace, any) (any, error)
	request func() *shape
}

// A Group is a set of operations that a catalog tends to have all or none of.
type Group string

// The groups of operations.
const (
	GroupNamespaces    Group = "namespaces"
	GroupTables        Group = "tables"
	GroupDatasetReads  Group = "dataset reads"  // of metadata
	GroupDatasetWrites Group = "dataset writes" // of metadata
	GroupRows          Group = "rows"           // and the indices and jobs that work on them
)

// Operations returns every operation of the spec, group by group.
func Operations() []*Operation { return slices.Clone(operations.all) }

// LookupOperation returns the operation with a snake_case name, or nil.
func LookupOperation(name string) *Operation { return operations.byName[name] }

// NewRequest returns a pointer to an empty request.
func (op *Operation) NewRequest() any { return reflect.New(op.Request).Interface() }

// NewResponse returns a pointer to an empty response.
func (op *Operation) NewResponse() any { return reflect.New(op.Response).Interface() }

// Invoke calls the operation's method on ns. It panics unless req is of the
// type that [Operation.NewRequest] returns.
func (op *Operation) Invoke(ctx context.Context, ns Namespace, req any) (any, error) {
	return op.invoke(ctx, ns, req)
}

// Options returns the JSON names of the optional fields of the request, and of
// the entries in its lists. A backend says which of them it honours.
func (op *Operation) Options() []string { return slices.Clone(op.request().options) }

// traits say how an operation differs from a read that has a body and answers 200.
type traits int

const (
	read  traits = 0
	write traits = 1 << iota
	noBody
	created
	accepted
)

// define describes one operation. Its route is an HTTP method and a path.
func define[Req, Resp any](name string, method func(Namespace, context.Context, *Req) (*Resp, error), route string, t traits) *Operation {
	op := &Operation{
		Name:     name,
		Writes:   t&write != 0,
		HasBody:  t&noBody == 0,
		Status:   200,
		Request:  reflect.TypeFor[Req](),
		Response: reflect.TypeFor[Resp](),
		invoke: func(ctx context.Context, ns Namespace, req any) (any, error) {
			return untyped(method(ns, ctx, req.(*Req)))
		},
	}
	op.Method, op.Path, _ = strings.Cut(route, " ")
	switch {
	case t&created != 0:
		op.Status = 201
	case t&accepted != 0:
		op.Status = 202
	}
	op.request = sync.OnceValue(func() *shape { return shapeOf(op.Request) })
	return op
}

// untyped keeps a nil pointer from becoming a non-nil interface.
func untyped[Resp any](resp *Resp, err error) (any, error) {
	if err != nil || resp == nil {
		return nil, err
	}
	return resp, nil
}

func group(g Group, ops ...*Operation) []*Operation {
	for _, op := range ops {
		op.Group = g
	}
	return ops
}

type operationTable struct {
	all    []*Operation
	byName map[string]*Operation
}

func table(groups ...[]*Operation) operationTable {
	t := operationTable{all: slices.Concat(groups...), byName: map[string]*Operation{}}
	for i, op := range t.all {
		op.index = i
		t.byName[op.Name] = op
	}
	return t
}
