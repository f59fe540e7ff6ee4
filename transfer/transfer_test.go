package transfer_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/namespaces"
	"github.com/lancens/lancens/transfer"
)

// catalogs returns a source that holds the tables, and an empty target whose
// root contains the source's, so that it can register them.
func catalogs(t *testing.T, tables []string, options ...lancens.Option) (from, to *lancens.Client) {
	t.Helper()
	root := "memory://" + strings.ToLower(rand.Text())
	from, err := lancens.Connect(t.Context(), "dir", map[string]string{"root": root + "/source"}, options...)
	expect.NoError(t, err)
	to, err = lancens.Connect(t.Context(), "dir", map[string]string{"root": root})
	expect.NoError(t, err)
	for _, table := range tables {
		declare(t, from, table, nil)
	}
	return from, to
}

func declare(t *testing.T, ns *lancens.Client, table string, properties map[string]string) {
	t.Helper()
	id := strings.Split(table, ".")
	expect.NoError(t, namespaces.Ensure(t.Context(), ns, id[:len(id)-1]))
	_, err := ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id, Properties: properties})
	expect.NoError(t, err)
}

// locations maps the id of each table to its location.
func locations(t *testing.T, ns *lancens.Client) map[string]string {
	t.Helper()
	all := map[string]string{}
	for id, err := range lancens.AllTables(t.Context(), ns, nil) {
		expect.NoError(t, err)
		table, err := ns.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id})
		expect.NoError(t, err)
		all[lancens.FormatID(id)] = table.Location
	}
	return all
}

func wantCounts(t *testing.T, report *transfer.Report, want string) {
	t.Helper()
	if got := fmt.Sprint(report.Namespaces, report.Tables); got != want {
		t.Errorf("copied, present and failed are %s, want %s: %+v", got, want, report.Entries)
	}
}

func TestCopyIsSafeToRepeatAfterAnInterruption(t *testing.T) {
	from, to := catalogs(t, []string{"top", "a.t1", "a.t2", "a.b.t3"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := transfer.Copy(ctx, from, to, transfer.Options{Concurrency: 1, Progress: func(done, total int) {
		if done == total/2 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	wantCounts(t, report, "{2 0 0} {1 0 0}")

	report, err = transfer.Copy(t.Context(), from, to, transfer.Options{})
	expect.NoError(t, err)
	wantCounts(t, report, "{0 2 0} {3 1 0}")
	expect.Equal(t, locations(t, to), locations(t, from))
}

func TestASubtreeMovesToAnotherDepth(t *testing.T) {
	for _, tc := range []struct{ from, to, want string }{
		{"a.b", "", "c.u t"},
		{"a.b", "x.y.z", "x.y.z.c.u x.y.z.t"},
		{"", "x", "x.a.b.c.u x.a.b.t x.a.other"},
	} {
		from, to := catalogs(t, []string{"a.b.t", "a.b.c.u", "a.other"})
		opts := transfer.Options{}
		opts.From, _ = lancens.ParseID(tc.from)
		opts.To, _ = lancens.ParseID(tc.to)
		_, err := transfer.Copy(t.Context(), from, to, opts)
		expect.NoError(t, err)
		if got := strings.Join(slices.Sorted(maps.Keys(locations(t, to))), " "); got != tc.want {
			t.Errorf("from %q to %q gave %s, want %s", tc.from, tc.to, got, tc.want)
		}
	}
}

func TestADifferentEntryIsNeverReplaced(t *testing.T) {
	from, to := catalogs(t, []string{"a.taken", "a.free"})
	declare(t, to, "a.taken", nil)
	before := locations(t, to)["a.taken"]
	report, err := transfer.Copy(t.Context(), from, to, transfer.Options{})
	expect.NoError(t, err)
	wantCounts(t, report, "{0 1 0} {1 0 1}")
	if cause := report.Entries[2].Err; !errors.Is(cause, lancens.ErrTableAlreadyExists) || locations(t, to)["a.taken"] != before {
		t.Errorf("the cause is %v, and the table is at %s", cause, locations(t, to)["a.taken"])
	}
}

func TestOnlyTheUsersPropertiesCarryOver(t *testing.T) {
	from, to := catalogs(t, nil)
	properties := map[string]string{"team": "x", "location": "/old", "storage_root": "/managed", "locationUri": "/other"}
	_, err := from.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: []string{"a"}, Properties: properties})
	expect.NoError(t, err)
	declare(t, from, "a.t", map[string]string{"team": "y", "EXTERNAL": "TRUE", "write.data.path": "/old", "table_type": "lance"})
	_, err = transfer.Copy(t.Context(), from, to, transfer.Options{})
	expect.NoError(t, err)
	namespace, err := to.DescribeNamespace(t.Context(), &lancens.DescribeNamespaceRequest{ID: []string{"a"}})
	expect.NoError(t, err)
	table, err := to.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: []string{"a", "t"}})
	expect.NoError(t, err)
	if got := fmt.Sprint(namespace.Properties, table.Properties); got != "map[team:x] map[team:y]" {
		t.Error(got)
	}
}

func TestANamespaceThatCannotBeListedFailsAlone(t *testing.T) {
	deny := func(ctx context.Context, call *lancens.Call, next lancens.Invoker) (any, error) {
		if call.Operation.Name == lancens.OpListTables && lancens.FormatID(call.ID()) == "denied" {
			return nil, lancens.ErrPermissionDenied
		}
		return next(ctx, call)
	}
	from, to := catalogs(t, []string{"denied.t", "denied.inner.t", "open.t"}, lancens.WithInterceptors(deny))
	report, err := transfer.Copy(t.Context(), from, to, transfer.Options{})
	expect.NoError(t, err)
	wantCounts(t, report, "{2 0 1} {2 0 0}")
	if e := report.Entries[0]; e.From[0] != "denied" || !errors.Is(e.Err, lancens.ErrPermissionDenied) {
		t.Errorf("got %+v", e)
	}
}

func TestADryRunAndAMissingSourceChangeNothing(t *testing.T) {
	from, to := catalogs(t, []string{"a.t"})
	report, err := transfer.Copy(t.Context(), from, to, transfer.Options{To: []string{"x", "y"}, DryRun: true})
	expect.NoError(t, err)
	wantCounts(t, report, "{1 0 0} {1 0 0}")
	if _, err := transfer.Copy(t.Context(), from, to, transfer.Options{From: []string{"typo"}, To: []string{"x", "y"}}); !errors.Is(err, lancens.ErrNamespaceNotFound) {
		t.Error(err)
	}
	for object, err := range lancens.Walk(t.Context(), to, nil) {
		t.Errorf("the target holds %v, %v", object, err)
	}
}
