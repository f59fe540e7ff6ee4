package hive_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/metastore"
	"github.com/lancens/lancens/itest/internal/command"
	"github.com/lancens/lancens/itest/internal/python"
)

func (r release) tablesCross(t *testing.T) {
	kind, db := "hive2", []string{"crossing"}
	if r.major > 2 {
		kind, db = "hive3", []string{"hive", "crossing"}
	}
	id := func(name string) []string { return append(slices.Clip(db), name) }
	ns := r.connect(t, kind)
	createNamespace(t, ns, db...)
	peer := python.Impls.Start(t, "testdata/peer.py")
	peer.Call(t, "connect", python.Args{"kind": kind, "uri": "thrift://" + r.Addr, "root": t.TempDir()}, nil)

	var theirs string
	peer.Call(t, "write", python.Args{"table_id": id("theirs"), "rows": 3}, &theirs)
	expect.Equal(t, folder(t, describe(t, ns, id("theirs")...)), folder(t, theirs))

	// Their adapter cannot load a table from Hive 4.
	if r.major < 4 {
		ours := declare(t, ns, id("ours")...)
		var location string
		peer.Call(t, "describe", python.Args{"table_id": id("ours")}, &location)
		expect.Equal(t, folder(t, location), folder(t, ours))
		var names []string
		peer.Call(t, "list_tables", python.Args{"namespace_id": db}, &names)
		expect.Equal(t, names, []string{"ours", "theirs"})

		expect.NoError(t, expect.ErrOf(ns.RenameTable(t.Context(), &lancens.RenameTableRequest{ID: id("theirs"), NewTableName: "renamed"})))
		var rows int
		peer.Call(t, "count", python.Args{"table_id": id("renamed")}, &rows)
		expect.Equal(t, rows, 3)
	}
	expect.NoError(t, expect.ErrOf(ns.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: db, Behavior: "cascade"})))
	if versions, _ := filepath.Glob(filepath.Join(folder(t, theirs), "_versions", "*")); len(versions) > 0 {
		t.Errorf("the drop left %q", versions)
	}
}

func (r release) pylanceThroughServer(t *testing.T) {
	server := command.Serve(t, "hive2", properties{"uri": "thrift://" + r.Addr, "root": t.TempDir()})
	peer := python.Impls.Start(t, "testdata/peer.py")
	peer.Call(t, "connect", python.Args{"kind": "rest", "uri": server.URL}, nil)
	id := []string{"default", "served"}
	peer.Call(t, "write", python.Args{"table_id": id, "rows": 3}, nil)
	peer.Call(t, "write", python.Args{"table_id": id, "rows": 2, "mode": "append"}, nil)
	var rows int
	peer.Call(t, "count", python.Args{"table_id": id}, &rows)
	expect.Equal(t, rows, 5)

	record, err := r.raw.Table(t.Context(), metastore.DB{Name: "default"}, "served")
	expect.NoError(t, err)
	expect.Equal(t, record.TableType, "EXTERNAL_TABLE")
}
