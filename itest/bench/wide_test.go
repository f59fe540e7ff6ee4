package bench

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// compareAll times each operation on the catalog itself. None should be slower than Lance's.
func (p pair) compareAll(b *testing.B, s shape) {
	b.Helper()
	namespace := always(request{"id": s.middle()})
	p.compareReads(b,
		s.describe(1).first(), s.describe(1), s.list(1),
		step{op: lancens.OpTableExists, request: s.describe(0).request, target: 1},
		step{name: "list_tables, 10", op: lancens.OpListTables, request: always(request{"id": s.middle(), "limit": 10}), entries: min(10, s.list(0).entries), target: 1},
		// Lance's list of all tables has only those in the root.
		step{op: lancens.OpListAllTables, request: always(request{}), entries: s.tables, alone: s.share > 0, target: 1},
		step{op: lancens.OpDescribeNamespace, request: namespace, target: 1},
		step{op: lancens.OpNamespaceExists, request: namespace, target: 1},
	)
	if s.share > 0 {
		p.compareReads(b, step{op: lancens.OpListNamespaces, request: always(request{"id": append([]string{}, s.parents...)}), want: `"ns0"`, target: 1})
	}
	p.compareWrites(b, append(s.writes(1, 1), step{op: lancens.OpBatchCommitTables, alone: true, want: "batched_", request: func(i int) request {
		var operations []request
		for j := range 10 {
			operations = append(operations, request{"declare_table": s.named("batched_")(10*i + j)})
		}
		return request{"operations": operations}
	}})...)
}

// atTwoSizes runs a benchmark at a size and at ten times that.
func atTwoSizes(b *testing.B, name string, size int, run func(b *testing.B, size int)) {
	b.Helper()
	for _, size := range []int{size, 10 * size} {
		b.Run(fmt.Sprint(size, " ", name), func(b *testing.B) { run(b, size) })
	}
}

func BenchmarkWideCatalog(b *testing.B) {
	for _, kind := range []struct {
		name  string
		size  int
		shape func(size int) shape
	}{
		{"tables in one namespace", 100_000, func(n int) shape { return shape{tables: n, share: n} }},
		{"namespaces", 10_000, func(n int) shape { return shape{tables: n, share: 1} }},
		{"levels", 4, func(n int) shape {
			return shape{tables: 10_000, share: 1000, parents: slices.Repeat([]string{"n"}, n)}
		}},
		{"long names and properties", 1000, func(n int) shape { return shape{tables: n, share: 1000, padding: 1000, blob: 4000} }},
	} {
		atTwoSizes(b, kind.name, kind.size, func(b *testing.B, size int) {
			b.Helper()
			s := kind.shape(size)
			root := s.seed(b)
			newPair(b, rowsOnly(copyFolder(b, root)), rowsOnly(root)).compareAll(b, s)
		})
	}

	atTwoSizes(b, "versions", 10_000, func(b *testing.B, versions int) {
		b.Helper()
		s := usual(1000)
		root := s.seed(b)
		age(b, filepath.Join(root, "__manifest"), versions)
		p := newPair(b, rowsOnly(copyFolder(b, root)), rowsOnly(root))
		p.compareAll(b, s)
		p.compareWrites(b, s.declare("first_", 1).first())
	})

	atTwoSizes(b, "root folders", 1000, func(b *testing.B, folders int) {
		b.Helper()
		s, root := shape{tables: folders}, scratch(b)
		for i := range folders {
			if err := storage.Local(root).Put(fsync.Volatile(b.Context()), s.id(i)[0]+".lance/"+table.ReservedMarker, []byte("reserved")); err != nil {
				b.Fatal(err)
			}
		}
		newPair(b, properties{"root": copyFolder(b, root)}, properties{"root": root}).compareAll(b, s)
	})
}

// age makes a dataset's latest manifest its version number n. The files of the
// versions between are empty, since neither side opens them.
func age(b *testing.B, folder string, n int) {
	b.Helper()
	ctx, d := b.Context(), table.Dataset{Store: storage.Local(folder)}
	v := expect.Call(d.Latest(ctx)).OK(b)
	m := expect.Call(d.Read(ctx, v)).OK(b)
	txn, indices := expect.Call(d.Transaction(ctx, m)).OK(b), expect.Call(m.Indices()).OK(b)
	var err error
	for v = v.Next(); v.Number < uint64(n) && err == nil; v = v.Next() {
		err = os.WriteFile(filepath.Join(folder, d.ManifestKey(v)), nil, 0o666)
	}
	if err := errors.Join(err, d.Commit(ctx, v, m.Manifest, indices, txn), d.WriteHint(ctx, v.Number)); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkWideCascade drops a namespace whose tables all have folders. Lance has no cascade.
func BenchmarkWideCascade(b *testing.B) {
	atTwoSizes(b, "tables", 1000, func(b *testing.B, tables int) {
		b.Helper()
		root, space := scratch(b), always(request{"id": []string{"doomed"}})
		ours := ourClient(b, rowsOnly(root))
		var operations []request
		for i := range tables {
			operations = append(operations, request{"declare_table": request{"id": []string{"doomed", fmt.Sprint("t", i)}}})
		}
		var took side
		for b.Loop() {
			step{op: lancens.OpCreateNamespace, request: space}.on(ours)(b, 1)
			step{op: lancens.OpBatchCommitTables, request: always(request{"operations": operations})}.on(ours)(b, 1)
			syscall.Sync()
			cascade := step{op: lancens.OpDropNamespace, request: always(request{"id": []string{"doomed"}, "behavior": "Cascade"})}
			took.samples = append(took.samples, float64(cascade.on(ours)(b, 1)))
			expect.Equal(b, len(expect.Call(os.ReadDir(root)).OK(b)), 1)
		}
		Record(b, Row{Name: lancens.OpDropNamespace, Unit: "ns", Ours: took.median()})
	})
}

// BenchmarkWideFollower times readers of one catalog, which has a new version before every few reads.
func BenchmarkWideFollower(b *testing.B) {
	for _, writer := range []struct {
		name    string
		connect func(*testing.B, properties) client
	}{{"we write", ourClient}, {"Lance writes", lanceClient}} {
		atTwoSizes(b, "tables, "+writer.name, 10_000, func(b *testing.B, tables int) {
			b.Helper()
			s := usual(tables)
			props := rowsOnly(s.seed(b))
			p, write, commits := newPair(b, props, props), writer.connect(b, props), 0
			declare := step{op: lancens.OpDeclareTable, request: func(i int) request { return request{"id": []string{"last", fmt.Sprint("new_", i)}} }}
			for _, reads := range []struct {
				step
				count int
			}{{s.describe(0), 1}, {s.describe(0), 2}, {s.describe(0), 20}, {s.list(0), 1}} {
				b.Run(fmt.Sprint(reads.count, " ", reads.op), func(b *testing.B) {
					var us, them side
					for b.Loop() {
						for range 3 * minTurns {
							commits++
							declare.run(b, write, commits, commits+1, 1)
							us.samples = append(us.samples, float64(reads.on(p.ours)(b, reads.count)))
							them.samples = append(them.samples, float64(reads.on(p.theirs)(b, reads.count)))
						}
					}
					Record(b, Row{Unit: "ns", Ours: us.median(), Peer: them.median(), Target: 1})
				})
			}
		})
	}
}
