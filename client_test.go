package lancens_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

// connect opens a backend that setUp fills in.
func connect(tb testing.TB, setUp func(*lancens.Backend), options ...lancens.Option) *lancens.Client {
	tb.Helper()
	kind := lancens.Kind{Name: "test", Open: func(context.Context, *lancens.Config) (*lancens.Backend, error) {
		b := &lancens.Backend{}
		setUp(b)
		return b, nil
	}}
	c, err := kind.Connect(tb.Context(), nil, options...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { c.Close() })
	return c
}

// forwardTo makes a backend that hands every call to f.
func forwardTo(f lancens.Invoker) func(*lancens.Backend) {
	return func(b *lancens.Backend) { b.Forward(f, "a test") }
}

func succeed(context.Context, *lancens.Call) (any, error) { return nil, nil }

func empty[Req, Resp any](context.Context, *Req) (*Resp, error) { return new(Resp), nil }

// invoke calls an operation with a request in JSON.
func invoke(ctx context.Context, t *testing.T, ns lancens.Namespace, name, request string) (any, error) {
	t.Helper()
	op := lancens.LookupOperation(name)
	req := op.NewRequest()
	if err := json.Unmarshal([]byte(request), req); err != nil {
		t.Fatal(err)
	}
	return op.Invoke(ctx, ns, req)
}

func TestOptionsFailClosed(t *testing.T) {
	c := connect(t, func(b *lancens.Backend) {
		b.Handle(lancens.OpDescribeTable, empty[lancens.DescribeTableRequest, lancens.DescribeTableResponse], "load_detailed_metadata")
		b.Handle(lancens.OpListTables, empty[lancens.ListTablesRequest, lancens.ListTablesResponse])
		b.Handle(lancens.OpDropNamespace, empty[lancens.DropNamespaceRequest, lancens.DropNamespaceResponse])
		b.Handle(lancens.OpAlterTableAlterColumns, empty[lancens.AlterTableAlterColumnsRequest, lancens.AlterTableAlterColumnsResponse], "rename")
		b.Refuse(lancens.OpAlterTableAlterColumns, "a cast rewrites data", "data_type")
		b.Refuse(lancens.OpRestoreTable, "no commit spans both")
	})
	for _, tc := range []struct{ name, op, request, refusal string }{
		{"an honoured option", "describe_table", `{"id":["t"],"load_detailed_metadata":true}`, ""},
		{"another option", "describe_table", `{"id":["t"],"tag":"x"}`, "tag"},
		{"options at their defaults", "describe_table", `{"id":["t"],"branch":"main","check_declared":false,"tag":null}`, ""},
		{"hints", "describe_table", `{"id":["t"],"version":3,"vend_credentials":true}`, ""},
		{"the version of a detailed describe", "describe_table", `{"id":["t"],"version":3,"load_detailed_metadata":true}`, "version"},
		{"a boolean that is true by default", "list_tables", `{"include_declared":true}`, ""},
		{"that boolean set to false", "list_tables", `{"include_declared":false}`, "include_declared"},
		{"a limit", "list_tables", `{"limit":5}`, "limit"},
		{"default modes in any spelling", "drop_namespace", `{"id":["a"],"mode":"FAIL","behavior":" restrict"}`, ""},
		{"another mode", "drop_namespace", `{"id":["a"],"behavior":"cascade"}`, "behavior"},
		{"an honoured option of an entry", "alter_table_alter_columns", `{"id":["t"],"alterations":[{"path":"a","rename":"b","data_type":null}]}`, ""},
		{"a refused option of an entry", "alter_table_alter_columns", `{"id":["t"],"alterations":[{"path":"a"},{"path":"b","data_type":{}}]}`, "a cast rewrites data"},
		{"a false that is not the default", "alter_table_alter_columns", `{"id":["t"],"alterations":[{"path":"a","nullable":false}]}`, "nullable"},
		{"a refused operation, however invalid", "restore_table", `{}`, "no commit spans both"},
		{"an operation on rows", "query_table", `{"id":["t"]}`, "directly on storage"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := invoke(t.Context(), t, c, tc.op, tc.request)
			if tc.refusal != "" {
				expect.Error(t, err, lancens.ErrUnsupported, tc.refusal)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestBadRequestsNeverReachTheBackend(t *testing.T) {
	c := connect(t, forwardTo(func(_ context.Context, call *lancens.Call) (any, error) {
		t.Errorf("the backend got %s", call.Operation.Name)
		return nil, nil
	}))
	long := strings.Repeat("x", lancens.MaxNameSize+1)
	for _, tc := range []struct{ name, op, request, cause string }{
		{"no table id", "drop_table", `{}`, "id: a value is required"},
		{"an empty level", "drop_table", `{"id":["a",""]}`, "a name is empty"},
		{"too many levels", "list_tables", `{"id":[` + strings.Repeat(`"a",`, lancens.MaxIDDepth) + `"a"]}`, "over the limit"},
		{"a long new name", "declare_table", `{"id":["` + long + `"]}`, "over the limit of 1024"},
		{"a line end in a new name", "create_namespace", `{"id":["a\n"]}`, "control character"},
		{"a bad new name in a rename", "rename_table", `{"id":["a"],"new_table_name":"b\u0000"}`, "new_table_name"},
		{"an unknown mode", "create_namespace", `{"id":["a"],"mode":"upsert"}`, `"upsert" is not one of Create, ExistOk, Overwrite`},
		{"another operation's mode", "register_table", `{"id":["a"],"location":"x","mode":"exist_ok"}`, "not one of Create, Overwrite"},
		{"a missing location", "register_table", `{"id":["a"]}`, "location: a value is required"},
		{"a negative limit", "list_namespaces", `{"limit":-1}`, "limit: -1 is negative"},
		{"a tag with a version", "describe_table", `{"id":["t"],"tag":"x","version":2}`, "cannot be combined"},
		{"an id for list-all", "list_all_tables", `{"id":["a"]}`, "takes no id"},
		{"no rows", "insert_into_table", `{"id":["a"]}`, "data: a value is required"},
		{"a bad id inside a batch", "batch_commit_tables", `{"operations":[{"declare_table":{"id":[""]}}]}`, "declare_table: id: a name is empty"},
		{"no id inside a batch", "batch_commit_tables", `{"operations":[{"deregister_table":{}}]}`, "id: a value is required"},
		{"huge properties", "declare_table", `{"id":["a"],"properties":{"k":"` + strings.Repeat("x", lancens.MaxPropertiesSize) + `"}}`, "over the limit"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := invoke(t.Context(), t, c, tc.op, tc.request)
			expect.Error(t, err, lancens.ErrInvalidInput, tc.cause)
		})
	}
}

func TestAStrangersOddNameCanStillBeDropped(t *testing.T) {
	if _, err := connect(t, forwardTo(succeed)).DropTable(t.Context(), &lancens.DropTableRequest{ID: []string{"a\nb"}}); err != nil {
		t.Error(err)
	}
}

func TestBackendSeesCanonicalModesAndTheRequestIsUntouched(t *testing.T) {
	var seen string
	c := connect(t, forwardTo(func(_ context.Context, call *lancens.Call) (any, error) {
		seen = call.Request.(*lancens.CreateNamespaceRequest).Mode
		return nil, nil
	}))
	for given, want := range map[string]string{"": "Create", "exist_ok": "ExistOk", "OVERWRITE": "Overwrite"} {
		req := &lancens.CreateNamespaceRequest{ID: []string{"a"}, Mode: given}
		if _, err := c.CreateNamespace(t.Context(), req); err != nil || seen != want || req.Mode != given {
			t.Errorf("mode %q: the backend saw %q, the request now has %q, error %v", given, seen, req.Mode, err)
		}
	}
}

func TestRequiredListsAreNeverNull(t *testing.T) {
	c := connect(t, forwardTo(succeed))
	for op, want := range map[string]string{"list_tables": `{"tables":[]}`, "list_table_tags": `{"tags":{}}`} {
		resp, err := invoke(t.Context(), t, c, op, `{"id":["a"]}`)
		if got, _ := json.Marshal(resp); err != nil || string(got) != want {
			t.Errorf("%s gave %s, %v; want %s", op, got, err, want)
		}
	}
}

func TestCallsThatMustNotStart(t *testing.T) {
	ran, closes := 0, 0
	c := connect(t, func(b *lancens.Backend) {
		b.Forward(func(context.Context, *lancens.Call) (any, error) { ran++; return nil, nil }, "a test")
		b.Close = func() error { closes++; return nil }
	})
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.ListTables(ended, nil); !errors.Is(err, context.Canceled) || !errors.Is(err, lancens.ErrServiceUnavailable) {
		t.Errorf("with an ended context: %v", err)
	}
	_, err := c.DropTable(lancens.WithReadOnly(t.Context()), &lancens.DropTableRequest{ID: []string{"t"}})
	expect.Error(t, err, lancens.ErrPermissionDenied, "may only read")
	c.Close()
	c.Close()
	_, err = c.ListTables(t.Context(), nil)
	expect.Error(t, err, lancens.ErrServiceUnavailable, "closed")
	if ran != 0 || closes != 1 {
		t.Errorf("the backend ran %d times and was closed %d times", ran, closes)
	}
}

func TestOrderOfOneCall(t *testing.T) {
	var steps []string
	note := func(name string) lancens.Interceptor {
		return func(ctx context.Context, call *lancens.Call, next lancens.Invoker) (any, error) {
			steps = append(steps, name)
			return next(ctx, call)
		}
	}
	provider := lancens.ContextProviderFunc(func(_ context.Context, op string, id []string) (map[string]string, error) {
		steps = append(steps, fmt.Sprint("provider ", op, id))
		return nil, nil
	})
	c := connect(t, forwardTo(func(context.Context, *lancens.Call) (any, error) {
		steps = append(steps, "handler")
		return nil, nil
	}), lancens.WithInterceptors(note("outer"), note("inner")), lancens.WithContextProvider(provider))

	_, err := c.DropTable(t.Context(), &lancens.DropTableRequest{ID: []string{"a", "t"}})
	_, invalid := c.DropTable(t.Context(), nil)
	want := []string{"outer", "inner", "provider drop_table[a t]", "handler", "outer", "inner"}
	if diff := cmp.Diff(want, steps); diff != "" || err != nil || invalid == nil {
		t.Error(diff, err, invalid)
	}
}

func TestHeadersAndValuesOfACall(t *testing.T) {
	asked := 0
	provider := lancens.ContextProviderFunc(func(ctx context.Context, _ string, _ []string) (map[string]string, error) {
		if asked++; lancens.CallFrom(ctx) != nil {
			t.Error("the provider's own requests would carry the call's headers")
		}
		return map[string]string{
			"headers.Attempt": fmt.Sprint(asked), "header.Authorization": "provider", "headers.X-Api-Key": "provider", "tenant": "provider", "zone": "provider",
		}, nil
	})
	c := connect(t, forwardTo(func(ctx context.Context, _ *lancens.Call) (any, error) {
		call := lancens.CallFrom(ctx)
		err := call.Refresh(ctx)
		if diff := cmp.Diff(map[string]string{"attempt": "2", "authorization": "Bearer identity", "x-api-key": "request"}, call.Headers()); diff != "" {
			t.Error(diff)
		}
		if diff := cmp.Diff(map[string]string{"tenant": "request", "zone": "provider"}, call.Values()); diff != "" {
			t.Error(diff)
		}
		return nil, err
	}), lancens.WithContextProvider(provider))
	_, err := c.ListTables(t.Context(), &lancens.ListTablesRequest{
		Identity: &lancens.Identity{AuthToken: "identity", APIKey: "identity"},
		Context:  map[string]string{"header.x-api-key": "request", "tenant": "request"},
	})
	if err != nil || asked != 2 {
		t.Errorf("the provider was asked %d times; error %v", asked, err)
	}
}

func TestAProvidersErrorStopsTheCall(t *testing.T) {
	for cause, want := range map[error]lancens.Code{
		errors.New("expired"):                            lancens.ErrUnauthenticated,
		lancens.Errorf(lancens.ErrThrottling, "expired"): lancens.ErrThrottling,
		fmt.Errorf("expired: %w", context.Canceled):      lancens.ErrServiceUnavailable,
	} {
		provider := lancens.ContextProviderFunc(func(context.Context, string, []string) (map[string]string, error) { return nil, cause })
		_, err := connect(t, forwardTo(succeed), lancens.WithContextProvider(provider)).ListTables(t.Context(), nil)
		expect.Error(t, err, want, "expired")
	}
}

func TestTheLogNamesTheCallAndNoSecret(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c := connect(t, forwardTo(func(context.Context, *lancens.Call) (any, error) { return nil, lancens.ErrTableNotFound }), lancens.WithLogger(logger))
	req := &lancens.DescribeTableRequest{ID: []string{"ml", "t"}, Identity: &lancens.Identity{AuthToken: "hunter2"}}
	_, err := c.DescribeTable(t.Context(), req)
	logger.Info("identity", "of", req.Identity)
	fmt.Fprintf(&log, "%v %+v %#v %v", req, req, req.Identity, c)
	if got := log.String(); !strings.Contains(got, "msg=describe_table kind=test id=ml.t") || !strings.Contains(got, err.Error()) || strings.Contains(got, "hunter2") {
		t.Error(got)
	}
}

func TestOneRequestCanBeSharedByGoroutines(t *testing.T) {
	c := connect(t, forwardTo(succeed))
	req := &lancens.CreateNamespaceRequest{ID: []string{"a"}, Mode: "exist_ok"}
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := c.CreateNamespace(t.Context(), req); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func BenchmarkDispatch(b *testing.B) {
	c := connect(b, func(backend *lancens.Backend) {
		backend.Handle(lancens.OpDescribeTable, empty[lancens.DescribeTableRequest, lancens.DescribeTableResponse])
	})
	req := &lancens.DescribeTableRequest{ID: []string{"ml", "images"}}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := c.DescribeTable(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
