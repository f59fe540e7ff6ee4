package manifest

import (
	"context"
	"slices"
	"strings"
)

const (
	// maxFragments bounds what a version costs Lance to read, and the size of
	// the version's own file.
	maxFragments = 16

	// mergeRatio is how many times larger than the fragment being written
	// another may be and still be merged into it. So sizes grow geometrically,
	// and a row is copied a few times for each power of the ratio.
	mergeRatio = 6

	// tinyFragment is the weight up to which rewriting a fragment costs no more
	// than a deletion file for it, which every later version would have to name.
	tinyFragment = 4 << 10

	// lightFragment is the size up to which a commit merges a fragment as it
	// goes. Heavier ones take a [compaction].
	lightFragment = 64 << 10
)

// A plan is what a commit does with the fragments of the version before it.
type plan struct {
	kept    []fragment
	merged  []fragment // their live rows join the new fragment
	added   map[string]addition
	escaped bool
}

func newPlan(ctx context.Context, fragments []fragment, added map[string]addition, wasEscaped bool) (*plan, error) {
	p := &plan{added: added, escaped: wasEscaped}
	var size int64 // of the new fragment
	for key, a := range p.added {
		p.escaped = p.escaped || strings.Contains(key, "%")
		size += int64(len(key)+len(a.Location)+len(a.Metadata)) + rowOverhead
	}
	candidates := slices.DeleteFunc(bySize(fragments), func(f fragment) bool { return f.deletions() == f.count })
	for i, f := range candidates {
		worth := size * mergeRatio
		if f.unsaved {
			worth = max(worth, tinyFragment, f.deletionCost())
		}
		merge := len(p.kept)+len(candidates)-i >= maxFragments
		var err error
		if !merge && f.liveShare(f.size) <= lightFragment {
			merge, err = f.weighsAtMost(ctx, min(worth, maxInflation*lightFragment))
		}
		if !merge && err == nil && p.escaped != wasEscaped {
			merge, err = f.hasEscapes(ctx) // Those ids are stored in another way from now on.
		}
		if err != nil {
			return nil, err
		}
		if merge {
			p.merged, size = append(p.merged, f), size+f.liveShare(f.size)
		} else {
			p.kept = append(p.kept, f)
		}
	}
	// Rows stay roughly in the order of their age.
	slices.Reverse(p.kept)
	slices.Reverse(p.merged)
	return p, nil
}

func (f fragment) hasEscapes(ctx context.Context) (bool, error) {
	x, err := f.index(ctx)
	return err == nil && strings.Contains(x.keys, "%"), err
}
