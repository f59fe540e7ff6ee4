package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake/gluefake"
	"github.com/lancens/lancens/internal/fake/icebergfake"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/itest/internal/servers"
	"github.com/lancens/lancens/storage"
)

// BenchmarkWideExternal times each operation of the external catalogs, and counts
// its requests. Both sides reach one catalog, through the proxy that counts.
func BenchmarkWideExternal(b *testing.B) {
	b.Run("hive3", func(b *testing.B) {
		s, calls := servers.Start(b, servers.Hive3(servers.HiveOptions{})), new(thriftCalls)
		props := properties{"uri": "thrift://" + calls.relay(b, s.Addr), "root": s.Path("data")}
		external{kind: "hive3", top: []string{"hive"}, ours: props, theirs: props, requests: &calls.Int64, peerDrops: true}.compare(b)
	})
	b.Run("iceberg", func(b *testing.B) {
		s := servers.Start(b, servers.Iceberg())
		e := overHTTP(b, "iceberg", s.URL, s.Path("data"), ".") // See BenchmarkIceberg.
		e.ours["warehouse"] = "."
		e.compare(b)
	})
	b.Run("unity", func(b *testing.B) {
		s := servers.Start(b, servers.Unity())
		e := overHTTP(b, "unity", s.URL, s.Path("data"), "lake")
		e.peerStops, e.peerFails = true, true
		e.compare(b)
	})
	b.Run("glue", func(b *testing.B) {
		e := overHTTP(b, "glue", gluefake.New(b).URL, b.TempDir())
		for _, props := range []properties{e.ours, e.theirs} {
			props["region"], props["access_key_id"], props["secret_access_key"] = "us-east-1", "test", "test"
		}
		e.compare(b)
	})
	b.Run("polaris", func(b *testing.B) {
		s := icebergfake.NewPolaris(b, icebergfake.PolarisOptions{})
		e := overHTTP(b, "polaris", s.URL, b.TempDir(), icebergfake.Warehouse)
		e.peerMixes = true
		e.compare(b)
	})
}

// An external is an empty catalog of some kind.
type external struct {
	kind         string
	top          []string // the namespace that holds the namespaces
	ours, theirs properties
	requests     *atomic.Int64

	peerDrops bool // the peer has drop_table
	peerStops bool // its lists end with the catalog's first page
	peerMixes bool // its list of tables has those of every format
	peerFails bool // the catalog refuses its declare_table
}

func overHTTP(b *testing.B, kind, server, root string, top ...string) external {
	b.Helper()
	front := startProxy(b, server, 0)
	return external{
		kind: kind, top: top, requests: &front.calls,
		ours: properties{"endpoint": front.url, "root": root},
		// Some of Lance's adapters take each key with their name before it.
		theirs: properties{"endpoint": front.url, "root": root, kind + ".endpoint": front.url, kind + ".root": root},
	}
}

func (e external) id(names ...string) []string {
	return append(append([]string{}, e.top...), names...)
}

// named returns requests whose i-th is for a name of its own in a namespace.
func (e external) named(prefix string, namespace ...string) func(int) request {
	return func(i int) request { return request{"id": append(e.id(namespace...), fmt.Sprint(prefix, i))} }
}

// compare puts the tables in the namespace "full", beside one empty namespace for every ten of them.
func (e external) compare(b *testing.B) {
	b.Helper()
	peer := python.Impls.Start(b, catalogScript)
	// We drop the table that was registered and renamed. The peer can do neither.
	us := meter{ourClientOf(b, e.kind, e.ours), lancens.OpDescribeTable, e.requests, map[string]float64{}}
	them := meter{lanceClientOf(peer, e.kind, e.theirs), lancens.OpDeclareTable, e.requests, map[string]float64{}}
	p := pair{us.call, them.call}
	count := func(b *testing.B, s step) {
		b.Helper()
		row := Row{Name: s.label() + ", requests", Unit: "requests", Ours: us.last[s.op]}
		if !s.alone {
			row.Peer = them.last[s.op]
		}
		Record(b, row)
	}
	atTwoSizes(b, "tables", 100, func(b *testing.B, tables int) {
		b.Helper()
		files := e.fill(b, us.client, tables)
		for _, s := range e.reads(tables) {
			p.compareReads(b, s)
			count(b, s)
		}
		writes := e.writes(tables)
		p.compareWrites(b, writes...)
		for _, s := range writes {
			count(b, s)
		}

		// A cascade leaves nothing to repeat it on, so it is timed once.
		cascade := step{name: "cascade", op: lancens.OpDropNamespace, alone: true, request: always(request{"id": e.id("full"), "behavior": "Cascade"})}
		syscall.Sync()
		Record(b, Row{Name: cascade.name, Unit: "ns", Ours: float64(cascade.on(p.ours)(b, 1))})
		count(b, cascade)
		expect.NoError(b, checkGone(files))
	})
}

// fill returns a file of each table.
func (e external) fill(b *testing.B, c client, tables int) (files []string) {
	b.Helper()
	namespaces := [][]string{e.id(), e.id("full")}
	for i := range tables / 10 {
		namespaces = append(namespaces, e.id(fmt.Sprint("empty_", i)))
	}
	create := step{op: lancens.OpCreateNamespace, request: func(i int) request { return request{"id": namespaces[i], "mode": "ExistOk"} }}
	create.run(b, c, 0, len(namespaces), 1)
	for i := range tables {
		files = append(files, expect.Call(giveFile(c, lancens.OpDeclareTable, e.named("table_", "full")(i))).OK(b))
	}
	return files
}

func (e external) reads(tables int) []step {
	namespace, middle := always(request{"id": e.id("full")}), always(e.named("table_", "full")(tables/2))
	return []step{
		{op: lancens.OpDescribeTable, request: middle, want: fmt.Sprint("/table_", tables/2), target: 1},
		{op: lancens.OpTableExists, request: middle, alone: true},
		{op: lancens.OpListTables, request: namespace, entries: tables, alone: e.peerStops || e.peerMixes, target: 1},
		// The other adapters ignore the limit.
		{name: "list_tables, 10", op: lancens.OpListTables, request: always(request{"id": e.id("full"), "limit": 10}), entries: 10, alone: !e.peerStops, target: 1},
		{op: lancens.OpListAllTables, request: always(request{}), entries: tables, alone: true},
		{op: lancens.OpDescribeNamespace, request: namespace, want: "properties", target: 1},
		{op: lancens.OpNamespaceExists, request: namespace, alone: true},
		{op: lancens.OpListNamespaces, request: always(request{"id": e.id()}), want: `full"`, alone: e.peerStops && tables/10 >= 100, target: 1},
	}
}

// writes leave the catalog as they found it.
func (e external) writes(tables int) []step {
	prefix := fmt.Sprint("new_", tables, "_")
	with := func(key string, value func(i int) string) func(int) request {
		return func(i int) request {
			req := e.named(prefix, "full")(i)
			req[key] = value(i)
			return req
		}
	}
	imported := func(i int) string { return fmt.Sprint("imported/", prefix, i) }
	renamed := func(i int) string { return fmt.Sprint("renamed_", i) }
	return []step{
		{op: lancens.OpDeclareTable, request: e.named(prefix, "full"), want: "/" + prefix, alone: e.peerFails, target: 1},
		{op: lancens.OpDeregisterTable, request: e.named(prefix, "full"), want: "/" + prefix, alone: e.peerFails, target: 1},
		{op: lancens.OpRegisterTable, request: with("location", imported), want: "/imported/", alone: true},
		{op: lancens.OpRenameTable, request: with("new_table_name", renamed), alone: true},
		{op: lancens.OpDropTable, request: e.named("renamed_", "full"), want: "location", alone: !e.peerDrops, target: 1},
		{op: lancens.OpCreateNamespace, request: e.named("space_"), target: 1},
		{op: lancens.OpDropNamespace, request: e.named("space_"), target: 1},
	}
}

// A meter counts the requests of one side's calls. It gives each table a file
// before it is dropped, and sees that the file goes.
type meter struct {
	client   client
	locate   string // the operation that finds or makes the table to drop
	requests *atomic.Int64
	last     map[string]float64 // for one call of each operation, in its latest turn
}

func (m meter) call(op string, requests []request, repeat int, fresh bool) (_ time.Duration, _ []byte, err error) {
	var files []string
	if op == lancens.OpDropTable {
		files = make([]string, len(requests))
		for i, req := range requests {
			if files[i], err = giveFile(m.client, m.locate, req); err != nil {
				return 0, nil, err
			}
		}
	}
	m.requests.Store(0)
	elapsed, answer, err := m.client(op, requests, repeat, fresh)
	m.last[op] = float64(m.requests.Load()) / float64(repeat*len(requests))
	return elapsed, answer, cmp.Or(err, checkGone(files))
}

// giveFile writes a file at the location with which an operation answers.
func giveFile(c client, op string, req request) (string, error) {
	_, answer, err := c(op, []request{req}, 1, false)
	if err != nil {
		return "", err
	}
	var found struct{ Location string }
	if err := json.Unmarshal(answer, &found); err != nil {
		return "", err
	}
	location, err := storage.ParseLocation(found.Location)
	if err != nil {
		return "", err
	}
	folder, local := location.Join(table.VersionsFolder).FilePath()
	if !local {
		return "", fmt.Errorf("%s is not on this machine", location)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	file := filepath.Join(folder, table.Version{Number: 1}.Name())
	return file, os.WriteFile(file, nil, 0o666)
}

func checkGone(files []string) error {
	if i := slices.IndexFunc(files, func(file string) bool { _, err := os.Stat(file); return err == nil }); i >= 0 {
		return fmt.Errorf("%s is still there", files[i])
	}
	return nil
}
