// Package hive_test runs the kinds hive2 and hive3 against real metastores.
// Each test has its own, so that one JVM runs at a time.
package hive_test

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
	_ "github.com/lancens/lancens/impls/hive"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/metastore"
	"github.com/lancens/lancens/itest/internal/servers"
	"github.com/lancens/lancens/storage"
)

type properties = map[string]string

// A release is a running metastore.
type release struct {
	*servers.Server
	major int
	raw   metastore.Client // for what other clients of a metastore do
}

func TestReleases(t *testing.T) {
	for i, spec := range []func(servers.HiveOptions) servers.Spec{servers.Hive2, servers.Hive3, servers.Hive4} {
		spec := spec(servers.HiveOptions{})
		t.Run(spec.Name, func(t *testing.T) {
			r := release{Server: servers.Start(t, spec), major: i + 2}
			pool, err := metastore.NewPool(metastore.Dialer{}, []string{r.Addr}, 1, 0)
			expect.NoError(t, err)
			defer pool.Close()
			r.raw = metastore.Client{Transport: pool}

			t.Run("conforms", r.conforms)
			t.Run("catalogs", r.catalogs)
			t.Run("tables are external", r.tablesAreExternal)
			t.Run("managed tables keep their files", r.managedTablesKeepTheirFiles)
			t.Run("other formats are left alone", r.otherFormatsAreLeftAlone)
			t.Run("one of many declares wins", r.oneDeclareWins)
			t.Run("refusals have codes", r.refusalsHaveCodes)
			t.Run("tables cross with Lance's adapters", r.tablesCross)
			t.Run("pylance works through the server", r.pylanceThroughServer)
		})
	}
}

func (r release) conforms(t *testing.T) {
	ns := r.connect(t, "hive2")
	names, err := ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{})
	expect.NoError(t, err)
	expect.Equal(t, names.Namespaces, []string{"default"})

	if r.major == 2 {
		compat.Test(t, ns, compat.Options{})
		return
	}
	ns = r.connect(t, "hive3")
	createNamespace(t, ns, "conforming")
	compat.Test(t, ns, compat.Options{Parent: []string{"conforming"}})
}

func (r release) connect(t *testing.T, kind string) *lancens.Client {
	t.Helper()
	return connect(t, kind, properties{"uri": "thrift://" + r.Addr})
}

// connect gives the connection a root of its own.
func connect(t *testing.T, kind string, sets ...properties) *lancens.Client {
	t.Helper()
	all := properties{"root": t.TempDir()}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	ns, err := lancens.Connect(t.Context(), kind, all)
	expect.NoError(t, err)
	t.Cleanup(func() { ns.Close() })
	return ns
}

// createNamespace returns the folder of the new namespace.
func createNamespace(t *testing.T, ns *lancens.Client, id ...string) string {
	t.Helper()
	resp, err := ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: id})
	expect.NoError(t, err)
	return folder(t, resp.Properties["location"])
}

func declare(t *testing.T, ns *lancens.Client, id ...string) (location string) {
	t.Helper()
	resp, err := ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id})
	expect.NoError(t, err)
	return resp.Location
}

func describe(t *testing.T, ns *lancens.Client, id ...string) (location string) {
	t.Helper()
	resp, err := ns.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id})
	expect.NoError(t, err)
	return resp.Location
}

func folder(t *testing.T, location string) string {
	t.Helper()
	l, err := storage.ParseLocation(location)
	expect.NoError(t, err)
	path, _ := l.FilePath()
	return path
}

// plant writes a file into a folder, and returns a check that it is still there.
func plant(t *testing.T, dir string) (check func(after string)) {
	t.Helper()
	file := filepath.Join(dir, "data", "rows.lance")
	expect.NoError(t, os.MkdirAll(filepath.Dir(file), 0o777))
	expect.NoError(t, os.WriteFile(file, []byte("rows"), 0o666))
	return func(after string) {
		t.Helper()
		if _, err := os.Stat(file); err != nil {
			t.Fatalf("after %s: %v", after, err)
		}
	}
}
