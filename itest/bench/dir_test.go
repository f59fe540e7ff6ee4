package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/storage"
)

// BenchmarkDir runs through the library, on catalogs that Lance wrote last.
func BenchmarkDir(b *testing.B) {
	for _, size := range []struct {
		tables                int
		describe, list, write float64 // the targets
	}{{1000, 100, 20, 3}, {100_000, 200, 50, 50}, {1_000_000, 1000, 200, 500}} {
		b.Run(fmt.Sprint(size.tables), func(b *testing.B) {
			s := usual(size.tables)
			theirs := s.seed(b)
			ours := copyFolder(b, theirs)
			p := newPair(b, rowsOnly(ours), rowsOnly(theirs))
			p.compareReads(b, s.describe(2).first(), s.list(1).first(), s.describe(size.describe), s.list(size.list))
			taken := 2 * p.compareWrites(b, s.writes(size.write, size.write)...)
			b.Run("after many writes", func(b *testing.B) {
				recordBytes(b, s, taken, p, ours, theirs)
				compareLancesReads(b, s, ours)
			})
		})
	}
}

// compareLancesReads checks that Lance takes at most twice as long on a catalog
// that we wrote as on a copy that it has rewritten. Table 0 is the last of scattered.
func compareLancesReads(b *testing.B, s shape, root string) {
	b.Helper()
	rewritten := scratch(b)
	if err := os.CopyFS(filepath.Join(rewritten, "__manifest"), os.DirFS(filepath.Join(root, "__manifest"))); err != nil {
		b.Fatal(err)
	}
	onOurs, onTheirs := lanceClient(b, rowsOnly(root)), lanceClient(b, rowsOnly(rewritten))
	s.declare("rewriting_", 0).on(onTheirs)(b, 1)
	syscall.Sync()
	for _, read := range []step{
		{op: lancens.OpDescribeTable, request: always(request{"id": s.id(0)}), want: "table_0"},
		{op: lancens.OpListTables, request: always(request{"id": s.id(0)[:1]}), want: "table_0"},
	} {
		Compare(b, "Lance's "+read.op, 0.5, read.on(onOurs), read.on(onTheirs))
	}
}

// recordBytes measures how much a write adds to __manifest. The first tables of
// scattered have been taken.
func recordBytes(b *testing.B, s shape, taken int, p pair, ours, theirs string) {
	b.Helper()
	added := func(c client, root string, calls int, steps ...step) float64 {
		before := manifestKB(b, root)
		for _, write := range steps {
			write.run(b, c, 0, calls, 1)
		}
		return (manifestKB(b, root) - before) / float64(calls*len(steps))
	}
	// Each deletion file lists all the rows that its fragment has lost, so the average
	// holds only over a long run. In the largest catalog this one ends in a rewrite.
	each := min(s.tables/6, 3400)
	third := func(n int) func(int) int { return func(i int) int { return taken + n*each + i } }
	declare := s.declare("more_", 0)
	theirDeclare := added(p.theirs, theirs, 1, declare) // Each of its writes is a whole copy.
	Record(b, Row{
		Name: "added by a rename, deregister or drop", Unit: "KB", AtMost: 20, Peer: theirDeclare,
		Ours: added(p.ours, ours, each, s.rename(third(0), 0),
			s.remove(lancens.OpDeregisterTable, third(1), 0), s.remove(lancens.OpDropTable, third(2), 0)),
	})
	Record(b, Row{Name: "added by a declare", Unit: "KB", AtMost: 5, Ours: added(p.ours, ours, 2000, declare), Peer: theirDeclare})
}

func manifestKB(b *testing.B, root string) (size float64) {
	b.Helper()
	for file, err := range storage.Local(root).List(b.Context(), "__manifest", storage.ListOptions{Recursive: true, Attributes: true}) {
		if err != nil {
			b.Fatal(err)
		}
		size += float64(file.Size) / 1000
	}
	return size
}
