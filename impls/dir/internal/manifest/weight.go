package manifest

import (
	"cmp"
	"context"
	"slices"
)

// weights are about how many bytes each string field of some rows takes when
// written out. Their stored size can be far less, since Lance compresses.
type weights [basesField]int64

const (
	// valueOverhead is about what a value's offset and level take in a file.
	valueOverhead = 5

	// rowOverhead is about what a row takes beside its id, location and metadata.
	rowOverhead = int64(len("table") + len(weights{})*valueOverhead)
)

func sum(sizes []int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

func (x *index) weigh() (weights, error) {
	rows := int64(len(x.ends))
	w := weights{idField: int64(len(x.keys)), typeField: rows * int64(len(Table.String()))}
	for field, column := range x.columns {
		w[field] += rows * valueOverhead
		err := column.Each(func(_ int, value []byte) error {
			w[field] += int64(len(value))
			return nil
		})
		if err != nil {
			return w, err
		}
	}
	return w, nil
}

// liveWeights returns the weights of the live rows.
func (f fragment) liveWeights(ctx context.Context) (weights, error) {
	x, err := f.index(ctx)
	if err != nil {
		return weights{}, err
	}
	w, err := x.weights()
	for field := range w {
		w[field] = f.liveShare(w[field])
	}
	return w, err
}

// liveShare scales a size of the whole segment to the rows that are left.
func (f fragment) liveShare(size int64) int64 {
	return int64(float64(size) * float64(f.count-f.deletions()) / float64(max(f.count, 1)))
}

// deletionCost estimates the bytes in all the deletion files that the fragment
// has had. Each lists every row deleted so far, in two bytes.
func (f fragment) deletionCost() int64 {
	n := int64(f.deletions())
	return n * n
}

// weighsAtMost reports whether copying the live rows would write at most limit
// bytes. Their stored size is quicker to get, but may be far less.
func (f fragment) weighsAtMost(ctx context.Context, limit int64) (bool, error) {
	if f.liveShare(f.size) > 2*limit {
		return false, nil
	}
	live, err := f.liveWeights(ctx)
	return sum(live[:]) <= limit, err
}

// bySize returns a copy of fragments with the smallest first.
func bySize(fragments []fragment) []fragment {
	return slices.SortedStableFunc(slices.Values(fragments), func(a, b fragment) int {
		return cmp.Compare(a.liveShare(a.size), b.liveShare(b.size))
	})
}
