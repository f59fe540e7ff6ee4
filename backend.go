package lancens

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
)

// A Backend is what a [Kind] opens: the handlers of one connection, and the
// reasons for those that it lacks. The capability matrix is read from it, so the
// two cannot disagree. It must not change once Open has returned it.
//
// A handler gets a valid request, whose modes are in their canonical spelling
// and never empty. It may return any error; see [CodeOf].
type Backend struct {
	// MinDepth and MaxDepth bound the levels of a table id. Zero is no bound.
	MinDepth, MaxDepth int

	// FoldsCase says that names which differ only in letter case are the same.
	FoldsCase bool

	// Root is the location under which new tables go, if there is one.
	Root string

	// Discover, if set, asks the catalog itself for its capabilities. It returns
	// nil and no error if the catalog cannot say.
	Discover func(ctx context.Context) (*Capabilities, error)

	// Close, if set, releases the connection's resources.
	Close func() error

	entries []entry // by operation index
}

// An entry is what a backend has said about one operation.
type entry struct {
	handler Invoker
	Capability
}

// Handle makes handler the implementation of the named operation. The options
// are the optional request fields that it honours, by their JSON names. A
// request that sets any other is refused, never ignored.
//
// Handle panics if the names or the handler's types do not fit the operation.
func (b *Backend) Handle[Req, Resp any](name string, handler func(context.Context, *Req) (*Resp, error), options ...string) {
	if op := mustOperation(name); op.Request != reflect.TypeFor[Req]() || op.Response != reflect.TypeFor[Resp]() {
		panic(fmt.Sprintf("lancens: %T cannot handle %s", handler, name))
	}
	e := b.entry(name)
	e.handler = func(ctx context.Context, call *Call) (any, error) { return untyped(handler(ctx, call.Request.(*Req))) }
	e.Support, e.Reason = Native, ""
	b.markOptions(name, Capability{Support: Native}, options)
}

// Forward hands every operation, with all its options, to one function. Their
// support is [Unknown], for the given reason, unless Discover says more.
func (b *Backend) Forward(forward Invoker, reason string) {
	for _, op := range operations.all {
		*b.entry(op.Name) = entry{forward, Capability{Support: Unknown, Reason: reason}}
		b.markOptions(op.Name, Capability{Support: Unknown}, op.request().options)
	}
}

// Emulate marks a handled operation as [Emulated], and says how. If options are
// given, it marks those instead.
func (b *Backend) Emulate(name, reason string, options ...string) {
	b.mark(name, Capability{Support: Emulated, Reason: reason}, options)
}

// Doubt marks a handled operation as [Unknown], because it depends on something
// about the server that a connection cannot know, and says on what.
func (b *Backend) Doubt(name, reason string) {
	b.mark(name, Capability{Support: Unknown, Reason: reason}, nil)
}

// Refuse marks an operation as [Unsupported], and says why and what to do
// instead. If options are given, it marks those instead.
func (b *Backend) Refuse(name, reason string, options ...string) {
	b.mark(name, Capability{Support: Unsupported, Reason: reason}, options)
}

func (b *Backend) mark(name string, c Capability, options []string) {
	if len(options) > 0 {
		b.markOptions(name, c, options)
		return
	}
	e := b.entry(name)
	if c.Support != Unsupported && e.handler == nil {
		panic("lancens: " + name + " is " + string(c.Support) + " but has no handler")
	}
	e.Support, e.Reason = c.Support, c.Reason
}

func (b *Backend) markOptions(name string, c Capability, options []string) {
	e := b.entry(name)
	for _, option := range options {
		if !mustOperation(name).request().hasOption(option) {
			panic("lancens: " + name + " has no option " + option)
		}
		if e.Options == nil {
			e.Options = map[string]Capability{}
		}
		e.Options[option] = c
	}
}

func (b *Backend) entry(name string) *entry {
	if b.entries == nil {
		b.entries = make([]entry, len(operations.all))
	}
	return &b.entries[mustOperation(name).index]
}

func mustOperation(name string) *Operation {
	op := LookupOperation(name)
	if op == nil {
		panic("lancens: no operation " + name)
	}
	return op
}

// lookup returns an operation's entry, with its support and reason filled in.
func (b *Backend) lookup(op *Operation) entry {
	var e entry
	if b.entries != nil {
		e = b.entries[op.index]
	}
	if e.handler == nil || e.Support == Unsupported {
		reason := "this kind of catalog has no such operation"
		if op.Group == GroupRows {
			reason = "engines work on rows directly on storage; describe the table and open its location with Lance"
		}
		return entry{Support: Unsupported, Reason: cmp.Or(e.Reason, reason)}
	}
	return e
}

func (e entry) option(name string) Capability {
	if c, ok := e.Options[name]; ok {
		return c
	}
	return Capability{Support: Unsupported, Reason: "this catalog cannot honour it; leave it unset"}
}

// admit validates a call, passes it through the capability gate, and returns its
// handler. An operation that is missing altogether says so first, since no
// correction to the request would help.
func (b *Backend) admit(call *Call) (Invoker, error) {
	op, req := call.Operation, call.value()
	e := b.lookup(op)
	if e.handler == nil {
		return nil, Errorf(ErrUnsupported, "%s", e.Reason)
	}
	if err := op.validate(req); err != nil {
		return nil, &Error{Code: ErrInvalidInput, Err: err}
	}
	option, refused := op.request().firstOption(req, func(option string) bool {
		return e.option(option).Support == Unsupported && !isHint(call.Request, option)
	})
	if refused {
		return nil, Errorf(ErrUnsupported, "%s: %s", option, e.option(option).Reason)
	}
	return e.handler, nil
}

// isHint exempts from the gate what engines send though it changes nothing: the
// version of a plain describe, and a rename's namespace if the table is in it.
func isHint(req any, option string) bool {
	switch req := req.(type) {
	case *DescribeTableRequest:
		return option == "version" && !req.LoadDetailedMetadata
	case *RenameTableRequest:
		return option == "new_namespace_id" && slices.Equal(req.NewNamespaceID, req.ID[:len(req.ID)-1])
	}
	return false
}
