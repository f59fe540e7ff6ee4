package dir_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

func TestRefusesLocationsThatNoTableMayHave(t *testing.T) {
	c := connect(t, storage.Memory())
	expect.NoError(t, c.create("ns"), c.register("ns.taken", "outer/inner"))
	c.putDataset("written")
	for _, location := range []string{
		" ", ".", "/", root, "__manifest", "__MANIFEST/data", "../x", "x/../../y", "s3://bucket/catalog2/x", "/etc",
		"outer", "outer/inner/", "outer//inner/deeper", root + "/outer/inner", "a\nb", `a\b`, strings.Repeat("x", 256),
	} {
		expect.Error(t, c.register("t", location), lancens.ErrInvalidInput)
		expect.Error(t, c.declareAt("t", location), lancens.ErrInvalidInput)
	}
	expect.Error(t, c.declareAt("t", "written"), lancens.ErrInvalidInput)
	expect.NoError(t, c.register("sibling", "outer/inner2"))
	c.wantTables("ns$taken", "sibling")
}

func TestAFileIsNoPlaceForATable(t *testing.T) {
	c := connectLocal(t, t.TempDir())
	c.put("t.lance")
	c.wantTables()
	expect.NoError(t, c.declare("t"))
	c.putDataset(c.folder("t"))
	expect.NoError(t, c.drop("t"))
	expect.Alike(t, c.files(), []string{"t.lance"})
}

func TestSeesThroughALinkToAnotherTable(t *testing.T) {
	path := t.TempDir()
	c := connectLocal(t, path)
	expect.NoError(t, c.declare("t"))
	if err := os.Symlink("t.lance", filepath.Join(path, "link")); err != nil {
		t.Skip("no symbolic links:", err)
	}
	expect.Error(t, c.register("u", "link"), lancens.ErrInvalidInput)
	expect.Error(t, c.register("u", "link/not/yet"), lancens.ErrInvalidInput)

	files := c.putDataset("t.lance")
	expect.NoError(t, os.Symlink("t.lance", filepath.Join(path, "latest.lance")))
	c.wantTables("t")
	expect.Error(t, c.drop("latest"), lancens.ErrTableNotFound)
	expect.NoError(t, c.declare("latest"), c.drop("latest"))
	c.wantKept(files...)
}
