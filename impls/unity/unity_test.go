package unity_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog/catalogtest"
	"github.com/lancens/lancens/compat"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake"
	"github.com/lancens/lancens/internal/fake/unityfake"
)

const api = "/api/2.1/unity-catalog/"

var (
	schema = []string{"main", "s"}
	table  = []string{"main", "s", "t"}
)

// start returns a server with the schema main.s, and a client of it.
func start(tb testing.TB, dialect unityfake.Dialect, pairs ...string) (*unityfake.Server, *lancens.Client) {
	tb.Helper()
	s := unityfake.New(tb, dialect)
	s.Put("schemas", unityfake.Object{CatalogName: "main", Name: "s"})
	return s, s.Connect(tb, "unity", append(pairs, "databricks", fmt.Sprint(dialect == unityfake.Databricks))...)
}

func lanceEntry(name, location string) unityfake.Object {
	return unityfake.Object{
		CatalogName: "main", SchemaName: "s", Name: name, TableID: "id-" + name, TableType: "EXTERNAL",
		DataSourceFormat: "TEXT", StorageLocation: location, Properties: map[string]string{"table_type": "LANCE"},
	}
}

func eachDialect(t *testing.T, test func(*testing.T, *unityfake.Server, *lancens.Client)) {
	for _, dialect := range []unityfake.Dialect{unityfake.Current, unityfake.Legacy, unityfake.Databricks} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			s, ns := start(t, dialect)
			test(t, s, ns)
		})
	}
}

func TestCompat(t *testing.T) {
	eachDialect(t, func(t *testing.T, _ *unityfake.Server, ns *lancens.Client) { compat.Test(t, ns, compat.Options{}) })
}

func TestDriver(t *testing.T) {
	for _, dialect := range []unityfake.Dialect{unityfake.Current, unityfake.Legacy} {
		t.Run(string(dialect), func(t *testing.T) {
			s, ns := start(t, dialect)
			h := catalogtest.Harness{Client: ns, Parent: []string{"main"}, SetDown: s.SetDown, AddForeign: func(id []string, location string) {
				s.Put("tables", unityfake.Object{CatalogName: id[0], SchemaName: id[1], Name: id[2], TableType: "EXTERNAL", StorageLocation: location})
			}}
			if dialect == unityfake.Current {
				h.LoseReply = s.LoseReply
			}
			catalogtest.Test(t, h)
		})
	}
}

func TestListingsFollowEveryPageWithOneCallEach(t *testing.T) {
	eachDialect(t, func(t *testing.T, s *unityfake.Server, ns *lancens.Client) {
		var schemas, lance []string
		for i := range 250 {
			name := fmt.Sprintf("n%03d", i)
			s.Put("schemas", unityfake.Object{CatalogName: "main", Name: name})
			schemas = append(schemas, name)
			entry := lanceEntry(name, "s3://b/"+name)
			if i%2 == 0 {
				lance = append(lance, name)
			} else {
				entry.Properties = nil
			}
			s.Put("tables", entry)
		}
		expect.Equal(t, expect.Call(ns.ListTables(t.Context(), &lancens.ListTablesRequest{ID: schema})).OK(t).Tables, lance)
		if calls := s.Calls(); len(calls) > 4 { // Databricks starts with an empty page.
			t.Errorf("three pages took the calls %q", calls)
		}
		got := expect.Call(ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{ID: schema[:1]})).OK(t)
		expect.Equal(t, got.Namespaces, append(schemas, "s"))
	})
}

func TestDescribeIsOneCall(t *testing.T) {
	s, ns := start(t, unityfake.Current)
	s.Put("tables", lanceEntry("t", "file:///data/t"))
	expect.Call(ns.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: table})).OK(t)
	expect.Equal(t, s.Calls(), []string{"GET " + api + "tables/main.s.t"})
}

func TestANewCatalogIsEmptyAndCanBeDropped(t *testing.T) {
	eachDialect(t, func(t *testing.T, s *unityfake.Server, ns *lancens.Client) {
		id := []string{"c"}
		properties := map[string]string{"comment": "Models", "storage_root": "s3://b/managed", "team": "vision"}
		created := expect.Call(ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: id, Properties: properties})).OK(t)
		expect.Equal(t, created.Properties, properties)
		expect.Equal(t, s.Get("catalogs", "c"),
			&unityfake.Object{Name: "c", Comment: "Models", StorageRoot: "s3://b/managed", Properties: map[string]string{"team": "vision"}})
		expect.Equal(t, expect.Call(ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{ID: id})).OK(t).Namespaces, []string{})
		expect.Call(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: id})).OK(t)
		expect.Call(ns.NamespaceExists(t.Context(), &lancens.NamespaceExistsRequest{ID: id})).Fails(t, lancens.ErrNamespaceNotFound)
	})
}

func TestTablesGoInTheSchemasLocationAndNeverInManagedStorage(t *testing.T) {
	s, ns := start(t, unityfake.Current, "root", "s3://b/root")
	for want, properties := range map[string]map[string]string{"s3://b/root/main/s/": nil, "s3://b/own/": {"location": "s3://b/own"}} {
		s.Put("schemas", unityfake.Object{CatalogName: "main", Name: "s", StorageRoot: "s3://b/managed", Properties: properties})
		declared := expect.Call(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: table})).OK(t)
		if !strings.HasPrefix(declared.Location, want) {
			t.Errorf("the location is %s, want one in %s", declared.Location, want)
		}
		expect.Call(ns.DeregisterTable(t.Context(), &lancens.DeregisterTableRequest{ID: table})).OK(t)
	}
}

func TestTheRootListsOnlyAConfiguredCatalog(t *testing.T) {
	s, ns := start(t, unityfake.Current, "catalog", "main")
	s.Put("catalogs", unityfake.Object{Name: "other"})
	expect.Equal(t, expect.Call(ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{})).OK(t).Namespaces, []string{"main"})
}

func TestAManagedTableIsNeverDeleted(t *testing.T) {
	eachDialect(t, func(t *testing.T, s *unityfake.Server, ns *lancens.Client) {
		managed, ctx := lanceEntry("t", t.TempDir()), t.Context()
		managed.TableType = "MANAGED"
		s.Put("tables", managed)
		expect.Call(ns.DescribeTable(ctx, &lancens.DescribeTableRequest{ID: table})).OK(t)
		expect.Call(ns.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: table})).Fails(t, lancens.ErrInvalidTableState)
		expect.Call(ns.DropTable(ctx, &lancens.DropTableRequest{ID: table})).Fails(t, lancens.ErrInvalidTableState)
		overwrite := &lancens.RegisterTableRequest{ID: table, Location: "s3://b/t", Mode: lancens.ModeOverwrite}
		expect.Call(ns.RegisterTable(ctx, overwrite)).Fails(t, lancens.ErrInvalidTableState)
		cascade := &lancens.DropNamespaceRequest{ID: schema, Behavior: lancens.BehaviorCascade}
		expect.Call(ns.DropNamespace(ctx, cascade)).Fails(t, lancens.ErrNamespaceNotEmpty)
		expect.Equal(t, s.Get("tables", "main.s.t"), &managed)
	})
}

func TestCascadeRemovesNothingBesideAVolumeFunctionOrModel(t *testing.T) {
	for _, collection := range []string{"volumes", "functions", "models"} {
		t.Run(collection, func(t *testing.T) {
			s, ns := start(t, unityfake.Current)
			s.Put("tables", lanceEntry("t", t.TempDir()))
			s.Put(collection, unityfake.Object{CatalogName: "main", SchemaName: "s", Name: "x", Properties: map[string]string{"table_type": "lance"}})
			cascade := &lancens.DropNamespaceRequest{ID: schema[:1], Behavior: lancens.BehaviorCascade}
			expect.Call(ns.DropNamespace(t.Context(), cascade)).Fails(t, lancens.ErrNamespaceNotEmpty)
			expect.Call(ns.TableExists(t.Context(), &lancens.TableExistsRequest{ID: table})).OK(t)
		})
	}
}

func TestAFunctionsPropertiesAreAString(t *testing.T) {
	s, ns := start(t, unityfake.Current)
	s.Intercept(func(r *http.Request) *fake.Reply {
		if r.URL.Path == api+"functions" {
			return &fake.Reply{Status: http.StatusOK, Body: map[string]any{"functions": []map[string]string{{"name": "f", "properties": `{"k":"v"}`}}}}
		}
		return nil
	})
	expect.Call(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: schema})).Fails(t, lancens.ErrNamespaceNotEmpty)
}

func TestContentThatTheCallerCannotSeeStillKeepsASchema(t *testing.T) {
	eachDialect(t, func(t *testing.T, s *unityfake.Server, ns *lancens.Client) {
		s.Put("volumes", unityfake.Object{CatalogName: "main", SchemaName: "s", Name: "v"})
		s.Intercept(func(r *http.Request) *fake.Reply {
			if r.URL.Path == api+"volumes" {
				return new(unityfake.Failure(http.StatusForbidden, "PERMISSION_DENIED", "No."))
			}
			return nil
		})
		expect.Call(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: schema})).Fails(t, lancens.ErrNamespaceNotEmpty)
	})
}

func TestADotInANameReachesNoOtherObject(t *testing.T) {
	s, ns := start(t, unityfake.Current)
	expect.Call(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: []string{"main.s"}})).Fails(t, lancens.ErrNamespaceNotFound)
	expect.Call(ns.ListTables(t.Context(), &lancens.ListTablesRequest{ID: []string{"main", ".."}})).Fails(t, lancens.ErrNamespaceNotFound)
	expect.Call(ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: []string{"main", "a.b"}})).Fails(t, lancens.ErrInvalidInput)
	expect.Equal(t, s.Calls(), nil)
}

func TestRenameKeepsTheEntryWhereTheServerCan(t *testing.T) {
	for dialect, sameEntry := range map[unityfake.Dialect]bool{unityfake.Current: true, unityfake.Legacy: false} {
		s, ns := start(t, dialect)
		old := lanceEntry("t", "s3://b/t")
		old.Comment, old.DataSourceFormat = "Images", "PARQUET"
		old.Columns = []unityfake.Column{{Name: "x", Position: new(0), TypeJSON: `{"name":"x","type":"long","metadata":{}}`}}
		s.Put("tables", old)
		expect.Call(ns.RenameTable(t.Context(), &lancens.RenameTableRequest{ID: table, NewTableName: "u"})).OK(t)
		renamed := s.Get("tables", "main.s.u")
		expect.Equal(t, renamed.TableID == old.TableID, sameEntry)
		expect.Equal(t, []any{renamed.Comment, renamed.DataSourceFormat, renamed.Columns}, []any{old.Comment, old.DataSourceFormat, old.Columns})
	}
}

func TestWithALoginATableStaysInItsSchema(t *testing.T) {
	s, ns := start(t, unityfake.Current, "auth_token", "t")
	s.Put("tables", lanceEntry("t", "s3://b/t"))
	rename := &lancens.RenameTableRequest{ID: table, NewNamespaceID: []string{"main", "other"}, NewTableName: "u"}
	expect.Call(ns.RenameTable(t.Context(), rename)).Fails(t, lancens.ErrUnsupported)
	rename.NewNamespaceID = schema
	expect.Call(ns.RenameTable(t.Context(), rename)).OK(t)
}

func TestWithALoginARenameNeverTakesTwoSteps(t *testing.T) {
	s, ns := start(t, unityfake.Legacy, "auth_token", "t")
	s.Put("tables", lanceEntry("t", "s3://b/t"))
	expect.Equal(t, expect.Call(ns.Capabilities(t.Context())).OK(t).Lookup(lancens.OpRenameTable).Support, lancens.Unknown)
	_, err := ns.RenameTable(t.Context(), &lancens.RenameTableRequest{ID: table, NewTableName: "u"})
	expect.Error(t, err, lancens.ErrUnsupported, "deregister")
	expect.Equal(t, s.Get("tables", "main.s.t") != nil && s.Get("tables", "main.s.u") == nil, true)
}

func TestErrorsGoByUnitysCodeBeforeTheStatus(t *testing.T) {
	failure := unityfake.Failure
	for name, tt := range map[string]struct {
		reply fake.Reply
		want  lancens.Code
	}{
		"a generic not-found":      {failure(404, "RESOURCE_DOES_NOT_EXIST", ""), lancens.ErrNamespaceNotFound},
		"no metastore":             {failure(404, "METASTORE_DOES_NOT_EXIST", ""), lancens.ErrInvalidInput},
		"an unknown route":         {failure(404, "ENDPOINT_NOT_FOUND", ""), lancens.ErrUnsupported},
		"a proxy's page":           {fake.Reply{Status: 404, Body: "<html>Not Found</html>"}, lancens.ErrUnsupported},
		"a gateway's JSON":         {fake.Reply{Status: 404, Body: fake.Object{"message": "Not Found"}}, lancens.ErrUnsupported},
		"a login page":             {fake.OK("<html>Sign in</html>"), lancens.ErrInternal},
		"a rate limit":             {failure(400, "REQUEST_LIMIT_EXCEEDED", ""), lancens.ErrThrottling},
		"a restart":                {failure(500, "TEMPORARILY_UNAVAILABLE", ""), lancens.ErrServiceUnavailable},
		"a bad token":              {failure(403, "UNAUTHENTICATED", ""), lancens.ErrUnauthenticated},
		"no privilege":             {failure(400, "PERMISSION_DENIED", ""), lancens.ErrPermissionDenied},
		"a conflict":               {failure(409, "ABORTED", ""), lancens.ErrConcurrentModification},
		"a precondition":           {failure(400, "FAILED_PRECONDITION", "Bucket not found."), lancens.ErrInvalidInput},
		"a code that is a number":  {fake.Reply{Status: 403, Body: fake.Object{"error_code": 403}}, lancens.ErrPermissionDenied},
		"a code that is not known": {failure(500, "DATA_LOSS", ""), lancens.ErrInternal},
	} {
		t.Run(name, func(t *testing.T) {
			s, ns := start(t, unityfake.Databricks)
			s.Answer(&tt.reply)
			expect.Call(ns.NamespaceExists(t.Context(), &lancens.NamespaceExistsRequest{ID: schema})).Fails(t, tt.want)
		})
	}
}

func BenchmarkListTables(b *testing.B) {
	s, ns := start(b, unityfake.Current)
	for i := range 1000 {
		s.Put("tables", lanceEntry(fmt.Sprint("t", i), "s3://b/t"))
	}
	for b.Loop() {
		expect.Call(ns.ListTables(b.Context(), &lancens.ListTablesRequest{ID: schema})).OK(b)
	}
}
