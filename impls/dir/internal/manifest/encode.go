package manifest

import (
	"context"
	"maps"
	"slices"
	"uuid"

	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// splitAbove is the weight above which a fragment is written as two files, one
// after the other, so that a compaction has only a part of it in memory at a time.
const splitAbove = 16 << 20

// A draft is the new fragment of a plan, on its way into files.
type draft struct {
	*plan
	schema schema
	format datafile.Format
	keys   []string // of the added rows, sorted
	rows   int
	bases  map[int][]datafile.Value
	writer *datafile.Writer
}

// encode makes the data files of the plan's new fragment, and hands each to save
// before it makes the next in the same memory. The entry has no id, and is nil if
// there are no rows. After an error it names every file that save was given.
func (p *plan) encode(ctx context.Context, base *snapshot, save func(*tablepb.DataFile, []byte) error) (_ *tablepb.Fragment, err error) {
	d := &draft{plan: p, schema: base.schema, format: datafile.Format(base.manifest.DataFormat.GetVersion()), keys: slices.Sorted(maps.Keys(p.added))}
	if d.bases, d.rows, err = p.gatherBases(ctx, base, d.keys); err != nil || d.rows == 0 {
		return nil, err
	}
	if d.writer, err = datafile.NewWriter(d.format); err != nil {
		return nil, err
	}
	var weight weights
	for _, f := range p.merged {
		own, err := f.liveWeights(ctx)
		if err != nil {
			return nil, err
		}
		for field := range own {
			weight[field] += own[field]
		}
	}
	bounds, largest := []int{idField, basesField}, sum(weight[:])
	if largest > splitAbove {
		bounds, largest = []int{idField, locationField, basesField}, max(sum(weight[:locationField]), sum(weight[locationField:]))
	}
	d.writer.Grow(int(largest))

	entry := &tablepb.Fragment{PhysicalRows: uint64(d.rows)}
	for i := range len(bounds) - 1 {
		file, data, err := d.file(ctx, bounds[i], bounds[i+1])
		if err == nil {
			entry.Files = append(entry.Files, file)
			err = save(file, data)
		}
		if err != nil {
			return entry, err
		}
	}
	return entry, nil
}

// file encodes the string fields from one up to another. The last file also
// takes base_objects, if any row has some: a field that no file has reads as null.
func (d *draft) file(ctx context.Context, from, to int) (*tablepb.DataFile, []byte, error) {
	d.writer.Reset()
	for field := from; field < to; field++ {
		if err := d.column(ctx, field); err != nil {
			return nil, nil, err
		}
	}
	stringColumns := to - from
	if to == basesField && len(d.bases) > 0 {
		d.writer.AddLists(d.rows, d.bases)
		to = fieldCount
	}

	file := &tablepb.DataFile{Path: uuid.NewV4().String() + ".lance"}
	file.FileMajorVersion, file.FileMinorVersion = d.format.Numbers()
	fields := make([][]byte, to-from)
	for i, field := range d.schema[from:to] {
		var err error
		if fields[i], err = proto.Marshal(field); err != nil {
			return nil, nil, err
		}
		if from+i != basesField || d.format == datafile.V20 {
			file.Fields, file.ColumnIndices = append(file.Fields, field.Id), append(file.ColumnIndices, int32(len(file.Fields)))
		}
	}
	data := d.writer.Finish(d.rows, fields)
	file.FileSizeBytes = uint64(len(data))
	return file, data, checkReadable(ctx, data, stringColumns)
}

// checkReadable decodes a new file's columns of strings. A version that named a
// file which doesn't decode would take the whole catalog down.
func checkReadable(ctx context.Context, data []byte, columns int) error {
	file, err := datafile.Parse(data)
	for i := 0; i < columns && err == nil; i++ {
		err = file.Each(ctx, i, func(int, []byte) error { return nil })
	}
	return err
}

func (d *draft) column(ctx context.Context, field int) error {
	for _, f := range d.merged {
		if err := d.copyColumn(ctx, f, field); err != nil {
			return err
		}
	}
	for _, key := range d.keys {
		row := d.added[key]
		text := [...]string{storedFromKey(key, d.escaped), row.Kind.String(), row.Location, row.Metadata}[field]
		d.writer.Add(datafile.Value{Text: text, Valid: text != "" || field == idField})
	}
	d.writer.EndColumn()
	return nil
}

func (d *draft) copyColumn(ctx context.Context, f fragment, field int) error {
	x, err := f.index(ctx)
	if err != nil {
		return err
	}
	for row := range uint32(f.count) {
		if !f.live(row) {
			continue
		}
		value := datafile.Value{Valid: true}
		switch {
		case field == idField:
			value.Text = storedFromKey(x.key(row), d.escaped)
		case field == typeField && x.kinds[row] != other:
			value.Text = x.kinds[row].String()
		default:
			if value, err = x.columns[field].Value(int(row)); err != nil {
				return err
			}
		}
		d.writer.Add(value)
	}
	return nil
}

// gatherBases returns the base_objects of the new fragment's rows, and their number.
func (p *plan) gatherBases(ctx context.Context, base *snapshot, added []string) (map[int][]datafile.Value, int, error) {
	lists, rows := map[int][]datafile.Value{}, 0
	for _, f := range p.merged {
		own, err := f.bases(ctx)
		if err != nil {
			return nil, 0, err
		}
		for row, list := range own {
			if f.live(uint32(row)) {
				lists[rows+f.position(uint32(row))] = list
			}
		}
		rows += f.count - f.deletions()
	}
	for _, key := range added {
		if origin := p.added[key].renamedFrom; origin != nil {
			list, err := base.basesOf(ctx, *origin)
			if err != nil {
				return nil, 0, err
			}
			if list != nil {
				lists[rows] = list
			}
		}
		rows++
	}
	return lists, rows, nil
}

func (s *snapshot) basesOf(ctx context.Context, key string) ([]datafile.Value, error) {
	for _, f := range slices.Backward(s.fragments) {
		_, rows, err := f.find(ctx, key)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 {
			lists, err := f.bases(ctx)
			return lists[int(rows[0])], err
		}
	}
	return nil, nil
}
