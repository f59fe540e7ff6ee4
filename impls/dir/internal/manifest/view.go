package manifest

import (
	"context"
	"slices"
	"strings"
)

// A View is the catalog at one version, with the changes of a commit in
// progress if it is part of a [Tx]. The zero View is an empty catalog.
type View struct {
	fragments []fragment
	removed   map[string]bool // the keys whose stored rows are gone
	added     map[string]addition

	// addedFolders holds the keys of added, and of additions since undone.
	addedFolders *folderIndex[string]

	// scans is how many questions a large segment answers before it is indexed.
	scans int64
}

// An addition is a row that is yet to be stored.
type addition struct {
	Row
	renamedFrom *string // the key of the stored row that it continues
}

// Get returns the row of an id that is not the root's. If there is none, it
// returns the zero Row.
func (v View) Get(ctx context.Context, id []string) (Row, error) {
	key := Key(id)
	if a, ok := v.added[key]; ok || v.removed[key] {
		return a.Row, nil
	}
	// The small, new fragments come last, and may spare reading a large one.
	for _, f := range slices.Backward(v.fragments) {
		if row, err := f.get(ctx, key, v.scans); err != nil || row.Kind != other {
			return row, err
		}
	}
	return Row{}, nil
}

// remaining returns the fragments with the removed keys' rows deleted.
func (v View) remaining(ctx context.Context) (fragments []fragment, err error) {
	fragments = make([]fragment, len(v.fragments))
	for i, f := range v.fragments {
		if fragments[i], err = f.without(ctx, v.removed); err != nil {
			return nil, err
		}
	}
	return fragments, nil
}

// Children returns the names of a namespace's children of one kind, in byte
// order from the name from on. It returns at most limit, unless that is 0.
func (v View) Children(ctx context.Context, namespace []string, kind Kind, from string, limit int) ([]string, error) {
	prefix := childPrefix(namespace)
	from = prefix + escape(from)
	names, err := v.list(from, limit,
		func(f fragment) ([]string, error) {
			if strings.Contains(prefix, "%") || !f.shouldScan(v.scans) {
				return v.indexed(ctx, f, from, limit, func(x *index) *sortedRows { return x.byParent()[family{prefix, kind}] })
			}
			keys, err := f.scanFamily(ctx, family{prefix, kind})
			return slices.DeleteFunc(keys, func(key string) bool { return key < from || v.removed[key] }), f.named(err)
		},
		func(key string, k Kind) bool {
			name, ok := strings.CutPrefix(key, prefix)
			return ok && k == kind && !strings.Contains(name, separator)
		})
	for i, key := range names {
		names[i] = unescape(key[len(prefix):])
	}
	return names, err
}

// Tables is like Children for the keys of all tables, at any depth.
func (v View) Tables(ctx context.Context, from string, limit int) ([]string, error) {
	return v.list(from, limit,
		func(f fragment) ([]string, error) {
			return v.indexed(ctx, f, from, limit, func(x *index) *sortedRows { return x.tables() })
		},
		func(_ string, k Kind) bool { return k == Table })
}

// list merges the keys that each fragment has stored with those of the added rows that match.
func (v View) list(from string, limit int, stored func(fragment) ([]string, error), match func(string, Kind) bool) ([]string, error) {
	var all []string
	for key, a := range v.added {
		if key >= from && match(key, a.Kind) {
			all = append(all, key)
		}
	}
	slices.Sort(all)
	for _, f := range slices.Backward(v.fragments) {
		keys, err := stored(f)
		if err != nil {
			return nil, err
		}
		all = Union(all, keys)
	}
	if limit > 0 && len(all) > limit {
		all = all[:limit]
	}
	return all, nil
}

// indexed returns the keys of the live rows that pick selects from a fragment's index.
func (v View) indexed(ctx context.Context, f fragment, from string, limit int, pick func(*index) *sortedRows) ([]string, error) {
	x, err := f.index(ctx)
	if err != nil {
		return nil, err
	}
	rows := x.from(pick(x), from)
	size := len(rows)
	if limit > 0 {
		size = min(size, limit)
	}
	keys := make([]string, 0, size)
	for _, row := range rows {
		if len(keys) == size {
			break
		}
		key := x.key(row)
		if f.live(row) && !v.removed[key] && (len(keys) == 0 || keys[len(keys)-1] != key) {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// Union merges two sorted sets. It may return one of them.
func Union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	if len(b) == 0 {
		return a
	}
	both := make([]string, 0, len(a)+len(b))
	for len(a) > 0 && len(b) > 0 {
		switch strings.Compare(a[0], b[0]) {
		case -1:
			both, a = append(both, a[0]), a[1:]
		case 0:
			a = a[1:]
		case 1:
			both, b = append(both, b[0]), b[1:]
		}
	}
	return append(append(both, a...), b...)
}
