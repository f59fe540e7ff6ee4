package manifest

import (
	"context"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

const (
	// compactionRatio is mergeRatio for heavy fragments.
	compactionRatio = 3

	// maxInflation is how many times its stored size a fragment may take when
	// written out, and still be merged. Lance stores repeated properties once.
	maxInflation = 16

	// compactionPause is how long commits go on without a compaction after one
	// has failed. It may need more time than callers give a commit.
	compactionPause = time.Minute
)

// A compaction is the live rows of some heavy fragments, copied to files that
// no version names yet. Writing them takes so long that other writers would always
// commit first, so it is written once and fitted to each version that a commit tries.
type compaction struct {
	sources []fragment
	result  fragment
}

// compact returns the compaction that a version is due for, or nil. A commit
// doesn't depend on it, so a failure is only logged.
func (c *Catalog) compact(ctx context.Context, base *snapshot) *compaction {
	if time.Now().Before(c.compactAfter) {
		return nil
	}
	sources, err := dueForCompaction(ctx, base.fragments)
	var done *compaction
	if err == nil && len(sources) > 0 {
		done, err = c.writeCompaction(ctx, base, sources)
	}
	if err != nil {
		c.compactAfter = time.Now().Add(compactionPause)
		c.options.Logger.WarnContext(ctx, "the catalog's fragments were not merged", "error", err)
	}
	return done
}

// writeCompaction leaves the result unread. Its index is built on first use,
// when the sources' own are no longer in memory.
func (c *Catalog) writeCompaction(ctx context.Context, base *snapshot, sources []fragment) (*compaction, error) {
	p := plan{merged: sources, escaped: base.escaped}
	entry, err := p.encode(ctx, base, func(file *tablepb.DataFile, data []byte) error { return c.putData(ctx, file, data) })
	if entry == nil {
		return nil, err
	}
	done := &compaction{sources: sources}
	if err == nil {
		done.result, err = base.openFragment(ctx, c.dataset, entry, nil)
	}
	if err != nil {
		c.remove(ctx, keysOf(c.dataset, entry))
		return nil, err
	}
	return done, nil
}

func (c *Catalog) discardCompaction(ctx context.Context) {
	c.remove(ctx, c.compaction.keys(c.dataset))
	c.compaction = nil
}

// dueForCompaction picks a run of heavy fragments of similar size, or else one
// whose deletion files have cost more than rewriting it would.
func dueForCompaction(ctx context.Context, fragments []fragment) ([]fragment, error) {
	heavy := slices.DeleteFunc(bySize(fragments), func(f fragment) bool { return f.liveShare(f.size) <= lightFragment })
	for i := range heavy {
		end, total := i+1, heavy[i].liveShare(heavy[i].size)
		for ; end < len(heavy) && heavy[end].liveShare(heavy[end].size) <= total*compactionRatio; end++ {
			total += heavy[end].liveShare(heavy[end].size)
		}
		if end == i+1 {
			continue
		}
		var run []fragment
		for _, f := range slices.Backward(heavy[i:end]) {
			if light, err := f.weighsAtMost(ctx, f.size*maxInflation); err != nil {
				return nil, err
			} else if light {
				run = append(run, f)
			}
		}
		if len(run) > 1 {
			return run, nil
		}
	}
	for _, f := range heavy {
		if due, err := f.weighsAtMost(ctx, f.deletionCost()); due || err != nil {
			return []fragment{f}, err
		}
	}
	return nil, nil
}

// fits reports whether a version still has all the sources, and none of the rows
// that the compaction left out, as it would after an old version was restored.
func (c *compaction) fits(base *snapshot) bool {
	return c != nil && c.result.escaped == base.escaped && !slices.ContainsFunc(c.sources, func(source fragment) bool {
		i := slices.IndexFunc(base.fragments, source.sameFiles)
		return i < 0 || !roaring.AndNot(source.deletedRows(), base.fragments[i].deletedRows()).IsEmpty()
	})
}

// apply returns the fragments of a version that the compaction fits, with the
// result in place of the sources. Rows deleted from those since are deleted from it.
func (c *compaction) apply(fragments []fragment) []fragment {
	if c == nil {
		return fragments
	}
	rest, deleted, offset := slices.Clone(fragments), roaring.New(), 0
	for _, source := range c.sources {
		i := slices.IndexFunc(rest, source.sameFiles)
		for row := range roaring.Values(roaring.AndNot(rest[i].deletedRows(), source.deletedRows())) {
			deleted.AddInt(offset + source.position(row))
		}
		rest, offset = slices.Delete(rest, i, i+1), offset+source.count-source.deletions()
	}
	result := fragment{segment: c.result.segment, entry: proto.CloneOf(c.result.entry), unnumbered: true}
	if !deleted.IsEmpty() {
		result.deleted, result.unsaved = deleted, true
	}
	return slices.Insert(rest, 0, result)
}

// keys returns the store's keys for the compaction's files, if there is one.
func (c *compaction) keys(d table.Dataset) []string {
	if c == nil {
		return nil
	}
	return keysOf(d, c.result.entry)
}
