package manifest

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// A fragment is a segment less the rows that a version has deleted.
type fragment struct {
	*segment
	entry   *tablepb.Fragment
	deleted *roaring.Bitmap // nil if there are none

	// In a commit that is being prepared, the entry may lack these.
	unnumbered bool // an id
	unsaved    bool // a deletion file with all of deleted
}

func (f fragment) sameFiles(g fragment) bool { return f.segment == g.segment }

func (f fragment) live(row uint32) bool { return f.deleted == nil || !f.deleted.Contains(row) }

func (f fragment) deletions() int {
	if f.deleted == nil {
		return 0
	}
	return int(f.deleted.GetCardinality())
}

// deletedRows returns a copy of the deleted rows.
func (f fragment) deletedRows() *roaring.Bitmap {
	if f.deleted == nil {
		return roaring.New()
	}
	return f.deleted.Clone()
}

// position returns the number of live rows before a live row.
func (f fragment) position(row uint32) int {
	if f.deleted == nil {
		return int(row)
	}
	return int(row) - int(f.deleted.Rank(row))
}

// without returns the fragment with the rows of some keys deleted.
func (f fragment) without(ctx context.Context, keys map[string]bool) (fragment, error) {
	var doomed []uint32
	for key := range keys {
		_, rows, err := f.find(ctx, key)
		if err != nil {
			return f, err
		}
		doomed = append(doomed, rows...)
	}
	if len(doomed) > 0 {
		f.deleted, f.unsaved = f.deletedRows(), true
		f.deleted.AddMany(doomed)
	}
	return f, nil
}

// find returns the live rows of a fragment that have a key. There is more than
// one only where a faulty writer doubled an id.
func (f fragment) find(ctx context.Context, key string) (*index, []uint32, error) {
	x, err := f.index(ctx)
	if err != nil {
		return nil, nil, err
	}
	var rows []uint32
	for row := range x.byKey().candidates(key) {
		if x.key(row) == key && x.kinds[row] != other && f.live(row) {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	return x, rows, nil
}

// get returns the first live row with a key, which is of kind other if there is none.
func (f fragment) get(ctx context.Context, key string, scans int64) (Row, error) {
	// A key with an escape has several stored forms, which only the index knows.
	if strings.Contains(key, "%") || !f.shouldScan(scans) {
		x, rows, err := f.find(ctx, key)
		if len(rows) == 0 {
			return Row{}, err
		}
		return x.columns.row(int(rows[0]), x.kinds[rows[0]])
	}
	row, err := f.scan(ctx, key)
	return row, f.named(err)
}

// scan is get without the index.
func (f fragment) scan(ctx context.Context, key string) (Row, error) {
	ids := f.columns[idField]
	rows, err := ids.file.Find(ctx, ids.number, key)
	if err != nil {
		return Row{}, err
	}
	for _, number := range rows {
		if !f.live(uint32(number)) {
			continue
		}
		if row, err := f.scanRow(ctx, number); err != nil || row.Kind != other {
			return row, err
		}
	}
	return Row{}, nil
}

// scanFamily returns, sorted, the keys of a family's live rows, without the
// index. Its prefix must have no escape.
func (f fragment) scanFamily(ctx context.Context, want family) (keys []string, err error) {
	column := f.columns[idField]
	rows, err := column.file.FindPrefix(ctx, column.number, want.prefix)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	start, end := rows[0], rows[len(rows)-1]+1
	ids, err := column.read(ctx, start, end)
	if err != nil {
		return nil, err
	}
	kinds, err := f.columns[typeField].read(ctx, start, end)
	if err != nil {
		return nil, err
	}
	prefix := []byte(want.prefix)
	err = ids.Each(func(row int, id []byte) error {
		key := f.keyOf(id)
		name, ok := bytes.CutPrefix(key, prefix)
		if !ok || bytes.IndexByte(name, separator[0]) >= 0 || !f.live(uint32(row)) {
			return nil
		}
		kind, err := kinds.Value(row)
		if parseKind(kind.Text) == want.kind {
			keys = append(keys, string(key))
		}
		return err
	})
	slices.Sort(keys)
	return slices.Compact(keys), err
}
