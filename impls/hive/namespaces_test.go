package hive_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/metastore"
)

func TestAFunctionStopsACascade(t *testing.T) {
	f := newFake(t, wire{})
	ns := f.connect(t, "hive2", nil)
	expect.NoError(t, create(t, ns, nil, "db"))
	expect.NoError(t, declare(t, ns, "db", "t"))
	f.with(func() { f.store.functions["hive#db#udf"] = true })
	expect.Error(t, expect.ErrOf(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: []string{"db"}, Behavior: "cascade"})), lancens.ErrNamespaceNotEmpty, "udf")
	expect.NoError(t, expect.ErrOf(ns.TableExists(t.Context(), &lancens.TableExistsRequest{ID: []string{"db", "t"}})))
}

func TestHive2HasOneCatalog(t *testing.T) {
	f := newFake(t, wire{})
	f.with(func() { f.lacks = catalogCalls })
	ns := f.connect(t, "hive3", nil)
	resp, err := ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{})
	expect.NoError(t, err)
	expect.Equal(t, resp.Namespaces, []string{"hive"})
	expect.NoError(t, declare(t, ns, "hive", "default", "t"))
	expect.Error(t, create(t, ns, nil, "c"), lancens.ErrUnsupported, "Hive 2")
	expect.Error(t, expect.ErrOf(ns.TableExists(t.Context(), &lancens.TableExistsRequest{ID: []string{"c", "default", "t"}})), lancens.ErrNamespaceNotFound, "Hive 2")
}

func TestNoTableGoesInACatalogsFolder(t *testing.T) {
	f, folder := newFake(t, wire{}), t.TempDir()
	rootless := f.connect(t, "hive3", properties{"root": ""})
	expect.Error(t, create(t, rootless, nil, "c"), lancens.ErrInvalidInput, "catalog.location.uri")
	expect.NoError(t, create(t, rootless, properties{"catalog.location.uri": folder}, "c"))
	expect.NoError(t, create(t, rootless, nil, "c", "db"))
	for _, db := range []string{"default", "db"} {
		expect.Error(t, declare(t, rootless, "c", db, "t"), lancens.ErrInvalidInput, "root")
		resp, err := f.connect(t, "hive3", nil).DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"c", db, "t"}})
		expect.NoError(t, err)
		if strings.Contains(resp.Location, folder) {
			t.Errorf("%s would be deleted with the catalog", resp.Location)
		}
	}
}

func TestACatalogIsDroppedOnlyIfNoFilesWouldGo(t *testing.T) {
	f, folder := newFake(t, wire{}), t.TempDir()
	ns := f.connect(t, "hive3", nil)
	drop := func() error {
		return expect.ErrOf(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: []string{"c"}}))
	}
	setDefault := func(db metastore.Database) { f.with(func() { f.store.databases["c#default"] = db }) }
	expect.NoError(t, create(t, ns, properties{"location": folder}, "c"))

	expect.NoError(t, os.WriteFile(filepath.Join(folder, "rows"), nil, 0o666))
	expect.Error(t, drop(), lancens.ErrNamespaceNotEmpty, "rows")
	expect.NoError(t, os.Remove(filepath.Join(folder, "rows")))
	setDefault(metastore.Database{LocationUri: new("file:/moved")})
	expect.Error(t, drop(), lancens.ErrNamespaceNotEmpty, "/moved")
	setDefault(metastore.Database{LocationUri: &folder, ManagedLocationUri: new("file:/managed")})
	expect.Error(t, drop(), lancens.ErrNamespaceNotEmpty, "/managed")
	setDefault(metastore.Database{LocationUri: &folder})
	expect.NoError(t, drop())
	expect.Error(t, exists(t, ns, "c"), lancens.ErrNamespaceNotFound)
}

func TestDatabaseFieldsHaveBothSpellings(t *testing.T) {
	ns := newFake(t, wire{}).connect(t, "hive2", nil)
	resp, err := ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: []string{"db"}, Properties: properties{
		"comment": "models", "database.location-uri": "s3a://b/db", "owner": "ml", "database.owner-type": "role", "tier": "gold",
	}})
	expect.NoError(t, err)
	expect.Equal(t, resp.Properties, properties{
		"comment": "models", "database.description": "models", "location": "s3a://b/db", "database.location-uri": "s3a://b/db",
		"owner": "ml", "database.owner": "ml", "database.owner-type": "ROLE", "tier": "gold",
	})
}

func TestOverwriteWithBadPropertiesDropsNothing(t *testing.T) {
	ns := newFake(t, wire{}).connect(t, "hive3", nil)
	id := []string{"c", "db", "t"}
	expect.NoError(t, create(t, ns, nil, id[:1]...))
	expect.NoError(t, create(t, ns, nil, id[:2]...))
	expect.NoError(t, declare(t, ns, id...))
	for depth, want := range map[int]lancens.Code{1: lancens.ErrUnsupported, 2: lancens.ErrInvalidInput} {
		expect.Error(t, expect.ErrOf(ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{
			ID: id[:depth], Mode: "overwrite", Properties: properties{"database.owner-type": "robot"},
		})), want, "owner-type")
		expect.NoError(t, expect.ErrOf(ns.TableExists(t.Context(), &lancens.TableExistsRequest{ID: id})))
	}
}

func TestOnlyDatabasesThatCanBeNamedAreListed(t *testing.T) {
	f := newFake(t, wire{})
	for _, name := range []string{"@a", "b#c", "d!"} {
		f.with(func() { f.store.databases["hive#"+name] = metastore.Database{Name: name} })
	}
	for kind, test := range map[string]struct{ parent, want []string }{
		"hive2": {nil, []string{"b#c", "d!", "default"}},
		"hive3": {[]string{"hive"}, []string{"@a", "b#c", "default"}},
	} {
		ns := f.connect(t, kind, nil)
		resp, err := ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{ID: test.parent})
		expect.NoError(t, err)
		expect.Equal(t, resp.Namespaces, test.want)
		expect.NoError(t, expect.ErrOf(ns.ListAllTables(t.Context(), &lancens.ListTablesRequest{})))
	}
}
