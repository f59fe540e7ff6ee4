// Package manifest keeps the rows of a directory catalog in __manifest, the
// Lance table that Lance's own catalog uses, so that both can share it.
//
// Lance scans that table for every read and rewrites it for every write. Here a
// read checks that no newer version exists and answers from memory, and a
// commit adds a small fragment or a deletion file.
//
// A read asks the head for the latest snapshot. That is a list of fragments, each
// a segment (data files, and their index in memory) less its deleted rows, and a
// [View] answers from them. A write runs its changes on a [Tx]. A plan then says
// which fragments to keep and which to merge, a compaction rewrites those that
// are too heavy for that, and a commit stages the files and publishes the version.
package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// Name is the table's folder, in the catalog's root.
const Name = "__manifest"

// ErrDamaged means that the table is not a catalog, or has lost a file.
var ErrDamaged = errors.New("the catalog's " + Name + " table is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// Options configure a [Catalog].
type Options struct {
	// Local says that the store is a file system, where looking a file up is
	// cheap and listing a folder takes time in proportion to its size.
	Local bool

	// Retries is how often a commit starts over after losing a race.
	Retries int

	// Logger is told of failures that fail no call. Nil means the default.
	Logger *slog.Logger
}

// A Catalog reads and writes the table of one root. It is safe for concurrent use.
type Catalog struct {
	options Options
	dataset table.Dataset
	head    *head

	mu      sync.Mutex
	queue   []*request
	writing bool
	writer  sync.WaitGroup

	sweeping atomic.Bool

	// These belong to the goroutine that is writing.
	compaction   *compaction // staged, and not yet committed
	compactAfter time.Time
}

// New returns the catalog at the root of a store. It does no I/O.
func New(store storage.Store, options Options) *Catalog {
	options.Logger = cmp.Or(options.Logger, slog.Default())
	dataset := table.Dataset{Store: store, Folder: Name}
	return &Catalog{options: options, dataset: dataset, head: newHead(dataset, options.Local)}
}

// Close waits for a sweep, and for a commit whose callers have given up on it.
func (c *Catalog) Close() { c.writer.Wait() }

// scans is [View.scans]. On a disk a few scans cost less than the index. From an
// object store each would fetch the ids again.
func (c *Catalog) scans() int64 {
	if c.options.Local {
		return 3
	}
	return 1
}

// View returns the catalog with every commit that finished before the call.
func (c *Catalog) View(ctx context.Context) (View, error) {
	s, err := c.head.forRead(ctx)
	if err != nil {
		return View{}, err
	}
	return View{fragments: s.fragments, scans: c.scans()}, nil
}

// Announce records the latest known version in the hint from which searches on
// a file system start. A writer calls it after [Catalog.Update], which leaves it
// out so that the next commit need not wait for it.
func (c *Catalog) Announce(ctx context.Context) error { return c.head.writeHint(ctx) }
