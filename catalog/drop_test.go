package catalog_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

func TestWholeFolderGoesOnlyIfMadeForTheTable(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(f *fixture, folder string) (table string)
		whole  bool
	}{
		"as declared": {func(*fixture, string) string { return "db$t" }, true},
		"renamed": {func(f *fixture, _ string) string {
			f.ok(f.RenameTable(f.Context(), &lancens.RenameTableRequest{ID: id("db$t"), NewTableName: "u"}))
			return "db$u"
		}, true},
		"registered again": {func(f *fixture, folder string) string {
			f.ok(f.RegisterTable(f.Context(), &lancens.RegisterTableRequest{ID: id("db$t"), Location: folder, Mode: lancens.ModeOverwrite}))
			return "db$t"
		}, false},
		"pointed at the parent by another client": {func(f *fixture, folder string) string {
			entry := f.tables["db$t"]
			entry.Location = filepath.Dir(folder)
			f.tables["db$t"] = entry
			return "db$t"
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, catalog.Catalog{}, nil)
			folder := folderOf(f.written("db$t", ""))
			notes := f.write(filepath.Join(folder, "notes.txt"))
			f.ok(f.drop(tc.change(f, folder)))
			f.wantFile(notes, !tc.whole)
		})
	}
}

func TestDropSparesAnotherTable(t *testing.T) {
	for name, place := range map[string]func(f *fixture, folder string) string{
		"through a link": func(f *fixture, folder string) string {
			link := filepath.Join(f.root, "link")
			f.ok(nil, os.Symlink(folder, link))
			return link
		},
		"as its branch":  func(_ *fixture, folder string) string { return filepath.Join(folder, "tree", "dev") },
		"among its data": func(_ *fixture, folder string) string { return filepath.Join(folder, "data") },
	} {
		for dropped, kept := range map[string]string{"db$a": "db$b", "db$b": "db$a"} {
			t.Run(name+"/"+dropped, func(t *testing.T) {
				f := setUp(t, catalog.Catalog{}, nil)
				files := map[string]string{"db$a": f.written("db$a", "")}
				files["db$b"] = f.written("db$b", place(f, folderOf(files["db$a"])))
				f.ok(f.drop(dropped))
				f.wantFile(files[kept], true)
			})
		}
	}
}

func TestDropCheckBoundsTheSearch(t *testing.T) {
	for check, listings := range map[string]int{"catalog": 2, "namespace": 1, "none": 0} {
		f := setUp(t, catalog.Catalog{MaxDepth: 2}, props{"drop_check": check})
		f.namespaces["other"] = catalog.Namespace{}
		f.ok(f.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id("db$empty")}))
		f.ok(f.drop("db$empty")) // With no files, there is nothing to search for.
		manifest := f.written("db$t", "")
		f.ok(f.drop("db$t"))
		f.wantFile(manifest, false)
		if f.calls["Tables"] != listings {
			t.Errorf("%s: %d listings, want %d", check, f.calls["Tables"], listings)
		}
	}
}

func TestDropKeepsFilesWhenSomethingFails(t *testing.T) {
	t.Run("the catalog refuses", func(t *testing.T) {
		f := setUp(t, catalog.Catalog{}, nil)
		manifest := f.written("db$t", "")
		f.failOn("DropTable", "db$t", lancens.ErrPermissionDenied)
		f.fails(lancens.ErrPermissionDenied, "")(f.drop("db$t"))
		f.wantFile(manifest, true)
	})
	t.Run("the search fails", func(t *testing.T) {
		f := setUp(t, catalog.Catalog{}, nil)
		manifest := f.written("db$t", "")
		f.failOn("Tables", "db", lancens.ErrThrottling)
		f.fails(lancens.ErrThrottling, filepath.Base(folderOf(manifest)))(f.drop("db$t"))
		f.wantFile(manifest, true)
	})
	t.Run("the store has no driver", func(t *testing.T) {
		f := setUp(t, catalog.Catalog{}, props{"root": "hdfs://node/lance"})
		f.ok(f.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id("db$t")}))
		f.fails(lancens.ErrUnsupported, "deregister")(f.drop("db$t"))
		f.wantEntries("db$t")
	})
	t.Run("the store denies access", func(t *testing.T) {
		var fault storagetest.Fault
		root := storagetest.Mount(t, storagetest.Wrap(storage.Memory(), fault.Intercept))
		f := setUp(t, catalog.Catalog{}, props{"root": root})
		f.ok(f.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id("db$t")}))
		fault.Fail(1, fs.ErrPermission)
		f.fails(lancens.ErrPermissionDenied, "the table stays")(f.drop("db$t"))
		f.wantEntries("db$t")
	})
}

func TestCascadeThatFailsMidwaySparesWhatRemains(t *testing.T) {
	f := setUp(t, catalog.Catalog{}, nil)
	manifest := f.written("db$a", "")
	f.written("db$b", folderOf(manifest))
	f.failOn("DropTable", "db$b", lancens.ErrPermissionDenied)
	f.fails(lancens.ErrPermissionDenied, "db.b")(f.cascade("db"))
	f.wantFile(manifest, true)
}

func TestCascadeLoadsEachEntryOnceAndSearchesOnce(t *testing.T) {
	m := newMemory()
	m.namesOnly = true
	vend := func(ctx context.Context, id []string, _ catalog.Grant) (*catalog.Table, error) {
		return m.Table(ctx, id)
	}
	f := setUp(t, catalog.Catalog{Driver: m, MaxDepth: 2, Vend: vend}, nil)
	f.namespaces["other"] = catalog.Namespace{}
	kept := f.written("other$t", "")
	f.written("db$alias", folderOf(kept))
	dropped := []string{f.written("db$a", ""), f.written("db$b", "")}
	clear(f.calls)
	f.ok(f.cascade("db"))
	if f.calls["Table"] != 4 {
		t.Errorf("the calls were %v, want one Table for each of four entries", f.calls)
	}
	f.wantFile(kept, true)
	for _, file := range dropped {
		f.wantFile(file, false)
	}
}

func TestManagedTableIsNeverRemoved(t *testing.T) {
	f, ctx := setUp(t, catalog.Catalog{}, nil), t.Context()
	f.written("db$a", "")
	f.tables["db$m"] = catalog.Table{Format: catalog.Lance, Location: "/m", Managed: true}
	refused := f.fails(lancens.ErrInvalidTableState, "manages")
	refused(f.drop("db$m"))
	refused(f.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: id("db$m")}))
	refused(f.RenameTable(ctx, &lancens.RenameTableRequest{ID: id("db$m"), NewTableName: "n"}))
	refused(f.RegisterTable(ctx, &lancens.RegisterTableRequest{ID: id("db$m"), Location: "/x", Mode: lancens.ModeOverwrite}))
	f.fails(lancens.ErrNamespaceNotEmpty, "manages")(f.cascade("db"))
	f.wantEntries("db$a", "db$m")
}

func TestPermanentNamespaceGoesOnlyWithItsParent(t *testing.T) {
	f := setUp(t, catalog.Catalog{MinDepth: 3, Permanent: func(id []string) bool { return id[len(id)-1] == "default" }}, nil)
	f.namespaces["db$default"] = catalog.Namespace{}
	f.written("db$default$t", "")
	f.fails(lancens.ErrInvalidInput, "")(f.cascade("db$default"))
	f.fails(lancens.ErrNamespaceNotEmpty, "db.default.t")(f.Client.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: id("db")}))
	f.wantEntries("db$default$t")
	f.ok(f.cascade("db"))
	if f.wantEntries(); f.calls["DropNamespace"] != 1 {
		t.Errorf("the calls were %v, want one DropNamespace", f.calls)
	}
}

func TestFolderThatGoesWithANamespaceMustBeSeenEmpty(t *testing.T) {
	f := setUp(t, catalog.Catalog{}, nil)
	manifest := f.written("db$t", "")
	stray := f.write(filepath.Join(f.root, "db", "deregistered", "rows"))
	for folder, code := range map[string]lancens.Code{
		filepath.Join(f.root, "db"):        lancens.ErrNamespaceNotEmpty,
		filepath.Join(f.root, "elsewhere"): lancens.ErrNamespaceNotEmpty,
		"hdfs://node/db":                   lancens.ErrUnsupported,
	} {
		f.namespaces["db"] = catalog.Namespace{Deletes: folder}
		f.fails(code, "would delete")(f.cascade("db"))
		f.wantFile(manifest, true)
	}
	f.namespaces["db"] = catalog.Namespace{Deletes: filepath.Join(f.root, "db")}
	f.ok(nil, os.Remove(stray))
	f.ok(f.cascade("db"))
}

func TestARegisteredTableLeavesWhateverBecameOfItsFiles(t *testing.T) {
	for name, gone := range map[string]bool{"with files": false, "with its folder gone": true} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t, catalog.Catalog{}, nil)
			manifest := f.write(filepath.Join(f.root, "imported", "_versions", "1.manifest"))
			f.ok(f.RegisterTable(t.Context(), &lancens.RegisterTableRequest{ID: id("db$t"), Location: folderOf(manifest)}))
			if gone {
				f.ok(nil, os.RemoveAll(folderOf(manifest)))
			}
			f.ok(f.drop("db$t"))
			f.wantEntries()
			f.wantFile(manifest, false)
		})
	}
}
