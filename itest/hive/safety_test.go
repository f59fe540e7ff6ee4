package hive_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/metastore"
)

// addTable creates an entry as another client would.
func (r release) addTable(t *testing.T, db, name, tableType, location string, parameters properties) {
	t.Helper()
	expect.NoError(t, r.raw.CreateTable(t.Context(), &metastore.Table{
		DbName: db, TableName: name, Owner: "someone", TableType: tableType, Parameters: parameters,
		Sd: &metastore.StorageDescriptor{
			Location: location, SerdeInfo: &metastore.SerDeInfo{},
			Cols: []*metastore.FieldSchema{{Name: "id", Type: "bigint"}},
		},
	}))
}

func (r release) tablesAreExternal(t *testing.T) {
	ctx, ns := t.Context(), r.connect(t, "hive2")
	createNamespace(t, ns, "external")
	declared, err := ns.DeclareTable(ctx, &lancens.DeclareTableRequest{
		ID: []string{"external", "t"}, Properties: properties{"EXTERNAL": "FALSE", "external.table.purge": "true", "team": "ml"},
	})
	expect.NoError(t, err)
	kept := plant(t, folder(t, declared.Location))

	record, err := r.raw.Table(ctx, metastore.DB{Name: "external"}, "t")
	expect.NoError(t, err)
	expect.Equal(t, []string{record.TableType, record.Parameters["EXTERNAL"], record.Parameters["external.table.purge"]}, []string{"EXTERNAL_TABLE", "TRUE", ""})
	described, err := ns.DescribeTable(ctx, &lancens.DescribeTableRequest{ID: []string{"external", "t"}})
	expect.NoError(t, err)
	expect.Equal(t, described.Properties, properties{"team": "ml"})

	expect.NoError(t, expect.ErrOf(ns.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: []string{"external", "t"}})))
	expect.NoError(t, expect.ErrOf(ns.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: []string{"external"}})))
	kept("dropping the database")
}

// The metastore moves or deletes the files of a table that it manages at
// <database>/<name>, where Lance's Java adapter puts them.
func (r release) managedTablesKeepTheirFiles(t *testing.T) {
	ctx, ns := t.Context(), connect(t, "hive2", properties{"uri": r.Addr, "root": ""})
	dir := createNamespace(t, ns, "managed")
	createNamespace(t, ns, "elsewhere")
	for _, sentAs := range []string{"external_table", "managed_table"} {
		renamed, deregistered := sentAs+"_renamed", sentAs+"_deregistered"
		add := func(name string) (kept func(string)) {
			r.addTable(t, "managed", name, strings.ToUpper(sentAs), filepath.Join(dir, name), properties{"table_type": "LANCE"})
			return plant(t, filepath.Join(dir, name))
		}

		kept := add(renamed)
		before := describe(t, ns, "managed", renamed)
		expect.NoError(t, expect.ErrOf(ns.RenameTable(ctx, &lancens.RenameTableRequest{
			ID: []string{"managed", renamed}, NewNamespaceID: []string{"elsewhere"}, NewTableName: sentAs,
		})))
		kept("a rename")
		expect.Equal(t, describe(t, ns, "elsewhere", sentAs), before)
		record, err := r.raw.Table(ctx, metastore.DB{Name: "elsewhere"}, sentAs)
		expect.NoError(t, err)
		expect.Equal(t, []string{record.TableType, record.Owner, record.Sd.Cols[0].Name}, []string{"EXTERNAL_TABLE", "someone", "id"})

		kept = add(deregistered)
		expect.NoError(t, expect.ErrOf(ns.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: []string{"managed", deregistered}})))
		kept("a deregister")
	}
}

func (r release) otherFormatsAreLeftAlone(t *testing.T) {
	ctx, ns := t.Context(), r.connect(t, "hive2")
	dir := createNamespace(t, ns, "mixed")
	for name, format := range (properties{"lower": "lance", "title": "Lance", "longer": "lancex", "parquet": "parquet"}) {
		r.addTable(t, "mixed", name, "EXTERNAL_TABLE", filepath.Join(dir, name), properties{"EXTERNAL": "TRUE", "table_type": format})
	}
	kept := plant(t, filepath.Join(dir, "parquet"))

	id := []string{"mixed", "parquet"}
	expect.Error(t, expect.ErrOf(ns.DropTable(ctx, &lancens.DropTableRequest{ID: id})), lancens.ErrInvalidInput)
	expect.Error(t, expect.ErrOf(ns.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: id[:1], Behavior: "cascade"})), lancens.ErrNamespaceNotEmpty)
	expect.Error(t, expect.ErrOf(ns.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: id[:1], Mode: "overwrite"})), lancens.ErrNamespaceNotEmpty)
	kept("the refusals")
	listed, err := ns.ListTables(ctx, &lancens.ListTablesRequest{ID: id[:1]})
	expect.NoError(t, err)
	expect.Equal(t, listed.Tables, []string{"lower", "title"})

	// The listing above would be the same after a fallback, so see that it needed none.
	filtered, err := r.raw.TableNamesWhere(ctx, metastore.DB{Name: "mixed"}, `hive_filter_field_params__table_type like "(?i)lance"`)
	expect.NoError(t, err)
	expect.Equal(t, len(filtered), 2)
}

func (r release) catalogs(t *testing.T) {
	ctx, ns := t.Context(), r.connect(t, "hive3")
	expect.Error(t, expect.ErrOf(ns.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: []string{"nope", "stray"}})), lancens.ErrNamespaceNotFound)
	expect.Error(t, expect.ErrOf(ns.NamespaceExists(ctx, &lancens.NamespaceExistsRequest{ID: []string{"hive", "stray"}})), lancens.ErrNamespaceNotFound)
	if r.major == 2 {
		expect.Error(t, expect.ErrOf(ns.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: []string{"c"}})), lancens.ErrUnsupported)
		return
	}

	own := createNamespace(t, ns, "c")
	expect.NoError(t, expect.ErrOf(r.raw.Catalog(ctx, "c")))
	createNamespace(t, ns, "c", "db")
	var kept []func(string)
	for _, db := range []string{"db", "default"} {
		kept = append(kept, plant(t, folder(t, declare(t, ns, "c", db, "t"))))
		expect.Error(t, expect.ErrOf(ns.TableExists(ctx, &lancens.TableExistsRequest{ID: []string{"hive", "default", "t"}})), lancens.ErrTableNotFound)
	}
	expect.NoError(t, expect.ErrOf(ns.RenameTable(ctx, &lancens.RenameTableRequest{ID: []string{"c", "db", "t"}, NewNamespaceID: []string{"hive", "default"}, NewTableName: "moved"})))
	expect.NoError(t, expect.ErrOf(ns.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: []string{"c", "default", "t"}})))
	expect.NoError(t, expect.ErrOf(ns.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: []string{"c", "db"}})))

	stray := plant(t, own)
	expect.Error(t, expect.ErrOf(ns.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: []string{"c"}})), lancens.ErrNamespaceNotEmpty)
	stray("a refused drop")
	expect.NoError(t, os.RemoveAll(filepath.Join(own, "data")))
	expect.NoError(t, expect.ErrOf(ns.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: []string{"c"}})))
	for _, check := range kept {
		check("dropping the catalog")
	}
}

func (r release) oneDeclareWins(t *testing.T) {
	ns := r.connect(t, "hive2")
	createNamespace(t, ns, "race")
	var winners atomic.Int32
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if _, err := ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"race", "t"}}); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, lancens.ErrTableAlreadyExists) {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	expect.Equal(t, winners.Load(), 1)
}

func (r release) refusalsHaveCodes(t *testing.T) {
	ctx, ns := t.Context(), connect(t, "hive2", properties{"uri": r.Addr, "ugi": "bob:g1,g2"})
	declare(t, ns, "default", "owned")
	record, err := r.raw.Table(ctx, metastore.DB{Name: "default"}, "owned")
	expect.NoError(t, err)
	expect.Equal(t, record.Owner, "bob")

	for _, req := range []lancens.DeclareTableRequest{
		{ID: []string{"default", "é"}},
		{ID: []string{"default", " owned"}},
		{ID: []string{"default", strings.Repeat("x", 257)}},
		{ID: []string{"default", "remote"}, Location: "memory://store/t"},
	} {
		expect.Error(t, expect.ErrOf(ns.DeclareTable(ctx, &req)), lancens.ErrInvalidInput)
	}
	expect.Error(t, expect.ErrOf(ns.RenameTable(ctx, &lancens.RenameTableRequest{ID: []string{"default", "owned"}, NewTableName: "é"})), lancens.ErrInvalidInput)
	expect.Error(t, expect.ErrOf(ns.DeclareTable(ctx, &lancens.DeclareTableRequest{ID: []string{"nodb", "t"}, Location: t.TempDir()})), lancens.ErrNamespaceNotFound)
}
