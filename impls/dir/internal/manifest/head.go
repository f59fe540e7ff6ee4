package manifest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/lance/table"
)

// A head follows the latest version of the table. There are three ways to learn
// that it has moved, each dearer and surer than the one before:
//
//   - A check asks for the next version's file. Every read makes one.
//   - A search also finds a version beyond a gap, and notices a catalog that was
//     deleted and made again. Every commit makes one, and a read now and then.
//   - A listing finds a version beyond a gap of any width. On an object store every
//     search is one. Elsewhere a writer makes one when it has been idle for long.
type head struct {
	dataset table.Dataset
	local   bool // see [Options]

	current atomic.Pointer[snapshot]
	loading *semaphore.Weighted

	// witness is a version of the current catalog, as the last search saw it.
	witness atomic.Pointer[table.Entry]

	started   time.Time
	searchDue atomic.Int64 // the time from started at which a read next searches

	lastCommit time.Time // when one was last tried; it belongs to the goroutine that is writing

	hinting sync.Mutex
	hinted  table.Version
}

func newHead(dataset table.Dataset, local bool) *head {
	h := &head{dataset: dataset, local: local, loading: semaphore.NewWeighted(1), started: time.Now()}
	h.current.Store(emptySnapshot())
	return h
}

// searchInterval is how long reads rely on checks alone. Those mislead only if old
// versions have been deleted, which old Lance releases do to those that are days
// old, or if the catalog was replaced.
func (h *head) searchInterval() time.Duration {
	if h.local {
		return 20 * time.Millisecond
	}
	return time.Minute
}

// forRead returns the latest version.
func (h *head) forRead(ctx context.Context) (*snapshot, error) {
	s := h.current.Load()
	if s.version.Number > 0 && int64(time.Since(h.started)) <= h.searchDue.Load() {
		if moved, err := h.exists(ctx, s.version.Next()); !moved {
			return s, err
		}
	}
	return h.search(ctx, false)
}

// forCommit returns the version for a commit to replace.
func (h *head) forCommit(ctx context.Context) (*snapshot, error) {
	// A wide gap opens only where versions were committed and then cleaned up,
	// which takes a while. The wall clock also counts the machine's sleep.
	now := time.Now().Round(0)
	s, err := h.search(ctx, now.Sub(h.lastCommit) > retention)
	if err == nil {
		h.lastCommit = now
	}
	return s, err
}

// search finds the latest version, by a listing if list is set, and makes it current.
func (h *head) search(ctx context.Context, list bool) (*snapshot, error) {
	due, witness := time.Since(h.started)+h.searchInterval(), h.witness.Load()
	s := h.current.Load()
	newest, err := h.newest(ctx, s.version, list)
	switch {
	case err != nil:
		return nil, err
	case len(newest) == 0 && s.version.Number == 0:
		return s, nil
	case len(newest) == 0:
		return h.install(s, emptySnapshot()), nil
	}
	if newest[0].Version != s.version || !unchanged(witness, newest) {
		if s, err = h.load(ctx, s, newest[0].Version); err != nil {
			return nil, err
		}
	}
	h.witness.Store(&newest[0])
	h.searchDue.Store(int64(due))
	return s, nil
}

// unchanged reports whether the witness is among some entries. A version's file is
// never replaced, so that shows that the catalog has not been deleted and made again.
func unchanged(witness *table.Entry, entries []table.Entry) bool {
	return witness != nil && witness.ETag != "" && slices.ContainsFunc(entries, func(e table.Entry) bool {
		return e.Version == witness.Version && e.ETag == witness.ETag
	})
}

// load makes a version current, in place of the one that was before the search for it.
func (h *head) load(ctx context.Context, known *snapshot, v table.Version) (*snapshot, error) {
	// One caller reads the version's files, and the others wait for it.
	if err := h.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.loading.Release(1)
	if s := h.current.Load(); s != known {
		if s.version.Number >= v.Number {
			return s, nil
		}
		known = s
	}
	m, err := h.dataset.Read(ctx, v)
	if err != nil {
		return nil, required(h.dataset.ManifestKey(v), err)
	}
	// The time tells a catalog that was replaced by one with as many versions.
	if v == known.version && proto.Equal(m.Timestamp, known.manifest.Timestamp) {
		return known, nil
	}
	next, err := known.open(ctx, h.dataset, v, m.Manifest)
	if err != nil {
		return nil, err
	}
	return h.install(known, next), nil
}

// install makes next current in place of old, unless a later version already is.
func (h *head) install(old, next *snapshot) *snapshot {
	for !h.current.CompareAndSwap(old, next) {
		if old = h.current.Load(); old.version.Number >= next.version.Number {
			break
		}
	}
	return next
}
