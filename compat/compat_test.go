package compat_test

import (
	"context"
	"crypto/rand"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
	_ "github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
)

// catalog opens an empty directory catalog in memory.
func catalog(t *testing.T, options ...lancens.Option) *lancens.Client {
	t.Helper()
	return connect(t, "memory://"+strings.ToLower(rand.Text()), options...)
}

func connect(t *testing.T, root string, options ...lancens.Option) *lancens.Client {
	t.Helper()
	ns, err := lancens.Connect(t.Context(), "dir", map[string]string{"root": root}, options...)
	expect.NoError(t, err)
	t.Cleanup(func() { ns.Close() })
	return ns
}

func named(results []compat.Result, status compat.Status) (names []string) {
	for _, result := range results {
		if result.Status == status {
			names = append(names, result.Name)
		}
	}
	return names
}

// tamper changes the requests of one type on their way to the catalog.
func tamper[Req any](change func(*Req)) lancens.Interceptor {
	return func(ctx context.Context, call *lancens.Call, next lancens.Invoker) (any, error) {
		if req, ok := call.Request.(*Req); ok {
			change(req)
		}
		return next(ctx, call)
	}
}

// recode turns one error code into another.
func recode(from, to lancens.Code) lancens.Interceptor {
	return func(ctx context.Context, call *lancens.Call, next lancens.Invoker) (any, error) {
		resp, err := next(ctx, call)
		if err != nil && lancens.CodeOf(err) == from {
			return nil, to
		}
		return resp, err
	}
}

func TestFaultsAreFound(t *testing.T) {
	for scenario, fault := range map[string]lancens.Interceptor{
		"tables come in full pages, each once, by bare name": tamper(func(r *lancens.ListTablesRequest) { r.Limit = 0 }),
		"a table keeps its properties":                       tamper(func(r *lancens.DeclareTableRequest) { r.Properties = nil }),
		"Restrict spares a namespace that holds a table":     tamper(func(r *lancens.DropNamespaceRequest) { r.Behavior = lancens.BehaviorCascade }),
		"an awkward name works in full or is code 13, and never reaches another table": tamper(func(r *lancens.DeregisterTableRequest) {
			name, _, _ := strings.Cut(r.ID[len(r.ID)-1], "#")
			r.ID = append(slices.Clone(r.ID[:len(r.ID)-1]), name)
		}),
		"a missing table is code 4":              recode(lancens.ErrTableNotFound, lancens.ErrInternal),
		"what the matrix refuses answers code 0": recode(lancens.ErrUnsupported, lancens.ErrInvalidInput),
		"what the matrix claims has a scenario that passed": func(ctx context.Context, call *lancens.Call, next lancens.Invoker) (any, error) {
			if call.Operation.Name == lancens.OpRenameTable {
				return nil, lancens.ErrUnsupported
			}
			return next(ctx, call)
		},
	} {
		t.Run(scenario, func(t *testing.T) {
			results := slices.Collect(compat.Run(t.Context(), catalog(t, lancens.WithInterceptors(fault)), compat.Options{}))
			if failures := named(results, compat.Failed); !slices.Contains(failures, scenario) {
				t.Errorf("only these failed: %q", failures)
			}
		})
	}
}

func TestAServerWithoutAMatrixMaySayNo(t *testing.T) {
	backend := catalog(t)
	kind := lancens.Kind{Name: "stranger", Open: func(context.Context, *lancens.Config) (*lancens.Backend, error) {
		b := &lancens.Backend{}
		b.Forward(func(ctx context.Context, call *lancens.Call) (any, error) {
			if call.Operation.Name == lancens.OpRenameTable {
				return nil, lancens.ErrUnsupported
			}
			return call.Operation.Invoke(ctx, backend, call.Request)
		}, "it has not said")
		return b, nil
	}}
	ns, err := kind.Connect(t.Context(), nil)
	expect.NoError(t, err)
	results := slices.Collect(compat.Run(t.Context(), ns, compat.Options{}))
	if failures := named(results, compat.Failed); failures != nil || !slices.Contains(named(results, compat.Skipped), "a renamed table has only its new name") {
		t.Errorf("got %+v", results)
	}
}

func TestNothingIsLeftBehind(t *testing.T) {
	for name, opts := range map[string]compat.Options{"in scratch namespaces": {}, "in place": {InPlace: true}, "with remote files": {Remote: true}} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			ns := connect(t, root)
			compat.Test(t, ns, opts)
			for object, err := range lancens.Walk(t.Context(), ns, nil) {
				t.Errorf("the catalog holds %v, %v", object, err)
			}
			if left, _ := fs.Glob(os.DirFS(root), "*/_versions"); !slices.Equal(left, []string{"__manifest/_versions"}) {
				t.Errorf("the folder holds %q", left)
			}
		})
	}
}

func TestAnInterruptedCheckTidiesUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ns := catalog(t, lancens.WithInterceptors(tamper(func(*lancens.DescribeTableRequest) { cancel() })))
	if results := slices.Collect(compat.Run(ctx, ns, compat.Options{})); len(named(results, compat.Failed)) != 1 {
		t.Errorf("got %+v", results)
	}
	for object, err := range lancens.Walk(t.Context(), ns, nil) {
		t.Errorf("the catalog holds %v, %v", object, err)
	}
}
