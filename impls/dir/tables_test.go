package dir_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

// plant commits a row as another program might, with no checks.
func (c *client) plant(name string, row manifest.Row) {
	c.tb.Helper()
	expect.NoError(c.tb, manifest.New(c.store, manifest.Options{}).Update(c.ctx, func(tx *manifest.Tx) error {
		tx.Put(id(name), row)
		return nil
	}))
}

func TestARenamedRootTableLeavesNothingUnderItsOldName(t *testing.T) {
	c := connect(t, storage.Memory())
	expect.NoError(t, c.declare("old"))
	files := c.putDataset("old.lance")
	expect.NoError(t, c.rename("old", "new"))

	c.wantTables("new")
	expect.Error(t, c.describe("old"), lancens.ErrTableNotFound)
	expect.Error(t, c.drop("old"), lancens.ErrTableNotFound)
	connect(t, c.store, foldersOnly).wantTables()

	expect.NoError(t, c.declare("old"))
	if c.folder("old") == c.folder("new") {
		t.Error("a new table took the renamed one's folder")
	}
	expect.NoError(t, c.drop("old"))
	c.wantKept(files...)

	expect.NoError(t, c.rename("new", "old"))
	connect(t, c.store, foldersOnly).wantTables("old")
	expect.NoError(t, c.drop("old"))
	expect.Alike(t, c.files(), nil)
}

func TestAFolderWithoutARowIsATable(t *testing.T) {
	for _, tt := range []struct {
		name   string
		call   func(*client) error
		err    error
		tables []string
		gone   bool
	}{
		{"describe", func(c *client) error { return c.describe("t") }, nil, []string{"t"}, false},
		{"declare over it", func(c *client) error { return c.declare("t") }, lancens.ErrTableAlreadyExists, []string{"t"}, false},
		{"register over it", func(c *client) error { return c.register("t", "other") }, lancens.ErrTableAlreadyExists, []string{"t"}, false},
		{"register inside it", func(c *client) error { return c.register("u", "t.lance/data") }, lancens.ErrInvalidInput, []string{"t"}, false},
		{"register it", func(c *client) error { return c.register("t", "t.lance") }, nil, []string{"t"}, false},
		{"register it under another name", func(c *client) error { return c.register("u", "./t.lance/") }, nil, []string{"u"}, false},
		{"rename", func(c *client) error { return c.rename("t", "u") }, nil, []string{"u"}, false},
		{"deregister", func(c *client) error { return c.deregister("t") }, nil, nil, false},
		{"drop", func(c *client) error { return c.drop("t") }, nil, nil, true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := connect(t, storage.Memory())
			files := c.putDataset("t.lance")
			expect.Error(t, tt.call(c), tt.err)
			c.wantTables(tt.tables...)
			if tt.gone {
				expect.Alike(t, c.files(), nil)
			} else {
				c.wantKept(files...)
			}
		})
	}
}

func TestRowsAndFoldersAgreeOnADeregisteredTable(t *testing.T) {
	c := connect(t, storage.Memory())
	folders := connect(t, c.store, foldersOnly)
	expect.NoError(t, c.declare("t"))
	files := c.putDataset("t.lance")
	folders.wantTables("t")

	expect.NoError(t, connect(t, c.store, rowsOnly).deregister("t"))
	c.wantTables()
	folders.wantTables()

	expect.NoError(t, c.declare("t"))
	if folder := c.folder("t"); folder == "t.lance" {
		t.Error("a new table was given the old one's files")
	}
	expect.NoError(t, c.drop("t"), c.register("t", root+"/t.lance"))
	c.wantTables("t")
	folders.wantTables("t")
	c.wantKept(files...)
}

func TestDroppingAFaultyRowSparesOtherTables(t *testing.T) {
	for _, location := range []string{"", ".", "__manifest", "t.lance", "t.lance/data", "./t.lance/", "../catalog/t.lance", root + "/t.lance"} {
		t.Run(location, func(t *testing.T) {
			c := connect(t, storage.Memory())
			expect.NoError(t, c.declare("t"))
			c.putDataset("t.lance")
			before := c.files()
			c.plant("faulty", manifest.Row{Kind: manifest.Table, Location: location, Metadata: `{"n":1}`})

			expect.NoError(t, c.drop("faulty"))
			expect.Alike(t, c.files(), before)
			connect(t, c.store).wantTables("t")
		})
	}
	t.Run("and it blocks no other drop", func(t *testing.T) {
		c := connect(t, storage.Memory())
		c.plant("faulty", manifest.Row{Kind: manifest.Table})
		expect.Error(t, c.describe("faulty"), lancens.ErrInvalidTableState)
		expect.NoError(t, c.declare("t"), c.drop("t"))
		expect.Alike(t, c.files(), nil)
	})
}

func TestDropRemovesAWholeFolderOnlyIfTheCatalogMadeIt(t *testing.T) {
	for _, tt := range []struct {
		name  string
		setUp func(*client) error
		table string
		whole bool
	}{
		{"declared at the root", func(c *client) error { return c.declare("t") }, "t", true},
		{"declared in a namespace", func(c *client) error { return c.declare("ns.t") }, "ns.t", true},
		{"renamed", func(c *client) error { expect.NoError(t, c.declare("ns.u")); return c.rename("ns.u", "ns.t") }, "ns.t", true},
		{"registered", func(c *client) error { return c.register("ns.t", "shared") }, "ns.t", false},
		{"registered at a folder that looks generated", func(c *client) error { return c.register("t", "20240101_t") }, "t", false},
		{"registered at a listable folder", func(c *client) error { return c.register("t", "t.lance") }, "t", false},
		{"declared at a chosen location", func(c *client) error {
			return c.declareAt("t", "shared")
		}, "t", false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := connect(t, storage.Memory())
			expect.NoError(t, c.create("ns"), tt.setUp(c))
			folder := c.folder(tt.table)
			c.putDataset(folder)
			c.put(folder + "/notes.txt")

			expect.NoError(t, c.drop(tt.table))
			c.wantTables()
			var want []string
			if !tt.whole {
				want = []string{folder + "/notes.txt"}
			}
			expect.Alike(t, slices.DeleteFunc(c.files(), func(key string) bool { return strings.HasSuffix(key, "/.lance-deregistered") }), want)
		})
	}
}

func TestANamespaceAndATableAreNeverTakenForEachOther(t *testing.T) {
	c := connect(t, storage.Memory())
	expect.NoError(t, c.create("ns"), c.declare("t"))
	expect.Error(t, c.dropNamespace("t", lancens.BehaviorCascade), lancens.ErrNamespaceNotFound)
	expect.Error(t, expect.ErrOf(c.NamespaceExists(c.ctx, &lancens.NamespaceExistsRequest{ID: id("t")})), lancens.ErrNamespaceNotFound)
	expect.Error(t, expect.ErrOf(c.CreateNamespace(c.ctx, &lancens.CreateNamespaceRequest{ID: id("t"), Mode: lancens.ModeOverwrite})), lancens.ErrNamespaceAlreadyExists)
	expect.Error(t, c.declare("t.u"), lancens.ErrNamespaceNotFound)
	expect.Error(t, c.declare("ns"), lancens.ErrTableAlreadyExists)
	expect.Error(t, c.drop("ns"), lancens.ErrTableNotFound)

	c.putDataset("ns.lance")
	expect.NoError(t, c.drop("ns"), c.declare("ns.u"))
	c.wantTables("ns$u", "t")
}

func TestAnyNameCanBeListedDescribedAndDropped(t *testing.T) {
	names := []string{
		"é", "表", "50%", "%24", "$", "x$y", "a#b", "a b", "s/l", `b\s`, "*?", ".", "..", "../up",
		"x.lance", "__manifest", "'", strings.Repeat("n", lancens.MaxNameSize),
	}
	path := filepath.Join(t.TempDir(), "root")
	c := connectLocal(t, path)
	expect.NoError(t, c.create("x"), c.declare("x.y"), c.create("parent_é"), c.create("parent_é.child"), c.declare("parent_é.child.t"))
	for _, name := range names {
		expect.NoError(t, c.declare(lancens.FormatID([]string{name})))
	}

	c = connectLocal(t, path)
	listed, err := c.ListTables(c.ctx, &lancens.ListTablesRequest{})
	expect.NoError(t, err)
	expect.Alike(t, listed.Tables, slices.Sorted(slices.Values(names)))
	listed, err = c.ListTables(c.ctx, &lancens.ListTablesRequest{ID: id("parent_é")})
	expect.NoError(t, err)
	expect.Alike(t, listed.Tables, nil)
	for _, joined := range c.tables() {
		name := lancens.FormatID(lancens.SplitID(joined))
		expect.NoError(t, c.describe(name), c.drop(name))
	}
	c.wantTables()
	left, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*", "*"))
	expect.NoError(t, err)
	expect.Alike(t, left, []string{filepath.Join(path, "__manifest")})
}

func TestANonASCIIParentListsItsChildrenOnly(t *testing.T) {
	c := connect(t, storage.Memory())
	expect.NoError(t, c.create("é"), c.create("é.child"), c.create("é.child.grandchild"), c.declare("é.t"), c.declare("é.child.deep"))
	for _, c := range []*client{c, connect(t, c.store)} {
		expect.Alike(t, expect.Call(c.ListNamespaces(c.ctx, &lancens.ListNamespacesRequest{ID: id("é")})).OK(t).Namespaces, []string{"child"})
		expect.Alike(t, expect.Call(c.ListTables(c.ctx, &lancens.ListTablesRequest{ID: id("é")})).OK(t).Tables, []string{"t"})
	}
}
