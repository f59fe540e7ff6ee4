package dir_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

func seededName(i int) string { return fmt.Sprintf("ns%d.table_%d", i/1000, i) }

// seed commits tables, a thousand to a namespace.
func seed(tb testing.TB, store storage.Store, tables int) {
	tb.Helper()
	expect.NoError(tb, manifest.New(store, manifest.Options{}).Update(tb.Context(), func(tx *manifest.Tx) error {
		for i := range tables {
			table := id(seededName(i))
			if i%1000 == 0 {
				tx.Put(table[:1], manifest.Row{Kind: manifest.Namespace})
			}
			tx.Put(table, manifest.Row{Kind: manifest.Table, Location: fmt.Sprintf("%08x_%s", i, manifest.Key(table))})
		}
		return nil
	}))
}

func TestCostsOnAnObjectStoreStaySmall(t *testing.T) {
	t.Parallel()
	const tables, calls = 20_000, 300
	store := storage.Memory()
	seed(t, store, tables)
	var recorder storagetest.Recorder
	c := connect(t, storagetest.Wrap(store, recorder.Intercept), rowsOnly)
	expect.NoError(t, c.describe(seededName(1)), c.describe(seededName(2)))
	victims := rand.New(rand.NewPCG(1, 2)).Perm(tables)

	for _, tt := range []struct {
		name            string
		call            func(i int) error
		requests, bytes int // the most for a call, on average
	}{
		{"describe", func(i int) error { return c.describe(seededName(i)) }, 1, 0},
		{"list", func(int) error { return expect.ErrOf(c.ListTables(c.ctx, &lancens.ListTablesRequest{ID: id("ns7")})) }, 1, 0},
		{"declare", func(i int) error { return c.declare(fmt.Sprint("ns3.new_", i)) }, 5, 5000},
		{"rename", func(i int) error { return c.rename(seededName(victims[i]), fmt.Sprint("ns3.moved_", i)) }, 5, 20_000},
		{"deregister", func(i int) error { return c.deregister(seededName(victims[calls+i])) }, 4, 20_000},
		{"drop", func(i int) error { return c.drop(seededName(victims[2*calls+i])) }, 8, 20_000},
	} {
		recorder.Take()
		for i := range calls {
			expect.NoError(t, tt.call(i))
		}
		requests, bytes := recorder.Take(), 0
		for _, request := range requests {
			if bytes += request.Bytes; tt.bytes == 0 && request.Method != "Stat" {
				t.Fatalf("%s made the request %v, which has a body", tt.name, request)
			}
		}
		t.Logf("%s: %.2f requests, %d bytes written", tt.name, float64(len(requests))/calls, bytes/calls)
		if len(requests) > tt.requests*calls || bytes > tt.bytes*calls {
			t.Errorf("%s: want at most %d requests and %d bytes", tt.name, tt.requests, tt.bytes)
		}
	}
}

func TestAReaderFetchesOnlyWhatItHasNotSeen(t *testing.T) {
	store := storage.Memory()
	seed(t, store, 5000)
	var recorder storagetest.Recorder
	reader, writer := connect(t, storagetest.Wrap(store, recorder.Intercept)), connect(t, store)
	expect.NoError(t, reader.describe(seededName(1)), reader.describe(seededName(2)), writer.declare("ns0.new"))
	recorder.Take()
	expect.NoError(t, reader.describe("ns0.new"), reader.describe(seededName(3)))
	var methods []string
	for _, call := range recorder.Take() {
		methods = append(methods, call.Method)
	}
	expect.Alike(t, methods, []string{"Stat", "List", "GetRange", "GetRange", "Stat"})
}

func BenchmarkCatalog(b *testing.B) {
	for _, tables := range []int{1000, 100_000} {
		path := b.TempDir()
		seed(b, storage.Local(path), tables)
		c := connectLocal(b, path, rowsOnly)
		next := 0
		for _, bb := range []struct {
			name string
			call func() error
		}{
			{"describe", func() error { return c.describe("ns0.table_500") }},
			{"list", func() error { return expect.ErrOf(c.ListTables(c.ctx, &lancens.ListTablesRequest{ID: id("ns0")})) }},
			{"declare", func() error { next++; return c.declare(fmt.Sprint("ns0.new_", next)) }},
		} {
			b.Run(fmt.Sprint(bb.name, "/", tables), func(b *testing.B) {
				for b.Loop() {
					expect.NoError(b, bb.call())
				}
			})
		}
	}
}
