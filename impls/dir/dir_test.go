package dir_test

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
	"github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

type properties = map[string]string

var (
	rowsOnly    = properties{"dir_listing_enabled": "false"}
	foldersOnly = properties{"manifest_enabled": "false"}
)

// root is where a test's store claims to be, which makes it an object store.
const root = "s3://bucket/catalog"

// A client is a connection with short calls, whose ids are written as a.b.
type client struct {
	*lancens.Client
	tb    testing.TB
	ctx   context.Context
	store storage.Store
	root  string
}

func connect(tb testing.TB, store storage.Store, extra ...properties) *client {
	tb.Helper()
	all := properties{"root": root}
	for _, p := range extra {
		maps.Copy(all, p)
	}
	ns, err := dir.Connect(tb.Context(), store, all, lancens.WithLogger(slog.New(slog.DiscardHandler)))
	expect.NoError(tb, err)
	tb.Cleanup(func() { expect.NoError(tb, ns.Close()) })
	location, err := storage.ParseLocation(all["root"])
	expect.NoError(tb, err)
	return &client{ns, tb, tb.Context(), store, location.String()}
}

func connectLocal(tb testing.TB, path string, extra ...properties) *client {
	tb.Helper()
	return connect(tb, storage.Local(path), append(extra, properties{"root": path})...)
}

// places makes an empty catalog in each kind of store, and returns how to connect to it.
var places = map[string]func(testing.TB, ...properties) func() *client{
	"object store": func(tb testing.TB, extra ...properties) func() *client {
		tb.Helper()
		store := storage.Memory()
		return func() *client { return connect(tb, store, extra...) }
	},
	"disk": func(tb testing.TB, extra ...properties) func() *client {
		tb.Helper()
		path := tb.TempDir()
		return func() *client { return connectLocal(tb, path, extra...) }
	},
}

func id(text string) []string {
	levels, err := lancens.ParseID(text)
	if err != nil {
		panic(err)
	}
	return levels
}

func (c *client) create(name string) error {
	return expect.ErrOf(c.CreateNamespace(c.ctx, &lancens.CreateNamespaceRequest{ID: id(name)}))
}

func (c *client) dropNamespace(name, behavior string) error {
	return expect.ErrOf(c.DropNamespace(c.ctx, &lancens.DropNamespaceRequest{ID: id(name), Behavior: behavior}))
}

func (c *client) declare(name string) error {
	return expect.ErrOf(c.DeclareTable(c.ctx, &lancens.DeclareTableRequest{ID: id(name)}))
}

func (c *client) declareAt(name, location string) error {
	return expect.ErrOf(c.DeclareTable(c.ctx, &lancens.DeclareTableRequest{ID: id(name), Location: location}))
}

func (c *client) register(name, location string) error {
	return expect.ErrOf(c.RegisterTable(c.ctx, &lancens.RegisterTableRequest{ID: id(name), Location: location}))
}

func (c *client) describe(name string) error {
	return expect.ErrOf(c.DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: id(name)}))
}

func (c *client) rename(name, to string) error {
	target := id(to)
	last := len(target) - 1
	return expect.ErrOf(c.RenameTable(c.ctx, &lancens.RenameTableRequest{ID: id(name), NewNamespaceID: target[:last], NewTableName: target[last]}))
}

func (c *client) deregister(name string) error {
	return expect.ErrOf(c.DeregisterTable(c.ctx, &lancens.DeregisterTableRequest{ID: id(name)}))
}

func (c *client) drop(name string) error {
	return expect.ErrOf(c.DropTable(c.ctx, &lancens.DropTableRequest{ID: id(name)}))
}

// folder returns a table's location below the root.
func (c *client) folder(name string) string {
	c.tb.Helper()
	resp, err := c.DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: id(name)})
	expect.NoError(c.tb, err)
	return strings.TrimPrefix(resp.Location, c.root+"/")
}

func (c *client) wantTables(want ...string) {
	c.tb.Helper()
	expect.Alike(c.tb, c.tables(), want)
}

func (c *client) tables() []string {
	c.tb.Helper()
	resp, err := c.ListAllTables(c.ctx, &lancens.ListTablesRequest{})
	expect.NoError(c.tb, err)
	return resp.Tables
}

func (c *client) put(keys ...string) {
	c.tb.Helper()
	for _, key := range keys {
		expect.NoError(c.tb, c.store.Put(c.ctx, key, []byte("content")))
	}
}

// putDataset writes files with the names of a dataset's, and returns their keys.
func (c *client) putDataset(folder string) []string {
	c.tb.Helper()
	keys := []string{folder + "/_versions/1.manifest", folder + "/data/rows.lance"}
	c.put(keys...)
	return keys
}

func (c *client) wantKept(keys ...string) {
	c.tb.Helper()
	for _, key := range keys {
		if _, err := c.store.Stat(c.ctx, key); errors.Is(err, fs.ErrNotExist) {
			c.tb.Errorf("%s is gone", key)
		}
	}
}

// objects returns everything in a folder.
func (c *client) objects(folder string) (objects []storage.Object) {
	c.tb.Helper()
	for object, err := range c.store.List(c.ctx, folder, storage.ListOptions{Recursive: true, Attributes: true}) {
		expect.NoError(c.tb, err)
		objects = append(objects, object)
	}
	return objects
}

// files returns the keys of all that is not the catalog's own table.
func (c *client) files() (keys []string) {
	c.tb.Helper()
	for _, object := range c.objects("") {
		keys = append(keys, object.Key)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return strings.HasPrefix(key, "__manifest/") })
}

func TestConforms(t *testing.T) {
	for name, mode := range map[string]properties{
		"default":            {},
		"migration":          {"dir_listing_to_manifest_migration_enabled": "true"},
		"rows only":          rowsOnly,
		"folders only":       foldersOnly,
		"managed versioning": {"table_version_tracking_enabled": "true"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := storage.Memory()
			compat.Test(t, connect(t, store, mode, properties{"root": storagetest.Mount(t, store)}).Client, compat.Options{})
		})
	}
	t.Run("root tables on a disk", func(t *testing.T) {
		t.Parallel()
		compat.Test(t, connectLocal(t, t.TempDir()).Client, compat.Options{InPlace: true})
	})
}

func TestRefusesBadProperties(t *testing.T) {
	for name, p := range map[string]properties{
		"no root":         {},
		"bad boolean":     {"root": "x", "manifest_enabled": "maybe"},
		"bad retries":     {"root": "x", "commit_retries": "-1"},
		"nothing enabled": {"root": "x", "manifest_enabled": "no", "dir_listing_enabled": "OFF"},
		"bad root":        {"root": "s3://"},
	} {
		t.Run(name, func(t *testing.T) {
			expect.Error(t, expect.ErrOf(lancens.Connect(t.Context(), "dir", p)), lancens.ErrInvalidInput)
		})
	}
}

func TestReadsAndRefusalsCreateNothing(t *testing.T) {
	c := connect(t, storage.Memory())
	c.wantTables()
	expect.Error(t, c.describe("t"), lancens.ErrTableNotFound)
	expect.Error(t, c.drop("t"), lancens.ErrTableNotFound)
	expect.Error(t, c.declare("ns.t"), lancens.ErrNamespaceNotFound)
	expect.Alike(t, c.objects(""), nil)
}
