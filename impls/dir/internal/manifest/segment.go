package manifest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/internal/parallel"
)

// Up to so many rows and bytes, indexing a segment costs about as little as scanning it.
const (
	scanAbove      = 4096
	scanAboveBytes = 512 << 10
)

// A segment is what a fragment's data files hold, deleted rows included. It
// never changes, so every version that names those files shares it.
type segment struct {
	name    string // of its first file, for errors
	columns [basesField + 1]column
	count   int
	size    int64 // of its values, as stored
	escaped bool  // whether its ids are

	scanned atomic.Int64
	loading *semaphore.Weighted
	loaded  atomic.Pointer[index]
	lists   atomic.Pointer[map[int][]datafile.Value]
}

// A column is where a field's values are. Without a file, they are all null.
type column struct {
	file   *datafile.File
	number int
}

func (c column) read(ctx context.Context, start, end int) (*datafile.Column, error) {
	if c.file == nil {
		return nil, nil
	}
	return c.file.Read(ctx, c.number, start, end)
}

func (c column) each(ctx context.Context, visit func(row int, value []byte) error) error {
	if c.file == nil {
		return nil
	}
	return c.file.Each(ctx, c.number, visit)
}

func dataKey(d table.Dataset, file *tablepb.DataFile) string {
	return d.Key(table.DataFolder + "/" + file.Path)
}

func openFile(ctx context.Context, d table.Dataset, entry *tablepb.DataFile) (*datafile.File, error) {
	key, size := dataKey(d, entry), int64(entry.FileSizeBytes)
	if entry.BaseId != nil {
		return nil, fmt.Errorf("%s lies outside the catalog: %w", key, errors.ErrUnsupported)
	}
	if size == 0 {
		object, err := d.Store.Stat(ctx, key)
		if err != nil {
			return nil, required(key, err)
		}
		size = object.Size
	}
	file, err := datafile.Open(ctx, size, func(ctx context.Context, offset, length int64) ([]byte, error) {
		data, err := d.Store.GetRange(ctx, key, offset, length)
		return data, required(key, err)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return file, nil
}

// required turns the absence of a file that a version names into damage, so
// that no caller takes it for the absence of a table.
func required(key string, err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return damaged("%s is missing; if the call was stalled for over an hour, try it again", key)
	}
	return err
}

// newSegment finds the schema's columns in those of a fragment's files that have any.
func (s *snapshot) newSegment(entry *tablepb.Fragment, open func(*tablepb.DataFile) (*datafile.File, error)) (*segment, error) {
	seg := &segment{escaped: s.escaped, loading: semaphore.NewWeighted(1)}
	for _, stored := range entry.Files {
		var file *datafile.File
		for field := range seg.columns {
			number, ok := s.columnNumber(stored, field)
			if !ok {
				continue
			}
			if file == nil {
				var err error
				if file, err = open(stored); err != nil {
					return nil, err
				}
				seg.size += file.DataSize()
			}
			seg.columns[field] = column{file, number}
		}
	}
	if seg.columns[idField].file == nil {
		if table.IsLegacy(s.manifest) {
			return nil, fmt.Errorf("%s is in the legacy file format: %w", Name, errors.ErrUnsupported)
		}
		return nil, damaged("fragment %d has no ids", entry.Id)
	}
	seg.name, seg.count = Name+"/"+table.DataFolder+"/"+entry.Files[0].Path, seg.columns[idField].file.Rows()
	for _, c := range seg.columns {
		if c.file != nil && (c.file.Rows() != seg.count || uint64(seg.count) != entry.PhysicalRows) {
			return nil, damaged("fragment %d should have %d rows, and a file of it has %d", entry.Id, entry.PhysicalRows, c.file.Rows())
		}
	}
	return seg, nil
}

// columnNumber finds a field in a file. From format 2.1 on, a list is stored in
// the column of its items.
func (s *snapshot) columnNumber(file *tablepb.DataFile, field int) (int, bool) {
	if field == basesField && file.FileMajorVersion == 2 && file.FileMinorVersion > 0 {
		field = baseItemField
	}
	if s.schema[field] == nil {
		return 0, false
	}
	i := slices.Index(file.Fields, s.schema[field].Id)
	if i < 0 || i >= len(file.ColumnIndices) {
		return 0, false
	}
	return int(file.ColumnIndices[i]), true
}

// index returns the segment's rows in memory, and reads them on first use.
func (s *segment) index(ctx context.Context) (*index, error) {
	if x := s.loaded.Load(); x != nil {
		return x, nil
	}
	if err := s.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.loading.Release(1)
	if x := s.loaded.Load(); x != nil {
		return x, nil
	}
	x, err := loadIndex(ctx, s)
	s.loaded.Store(x)
	return x, s.named(err)
}

func (s *segment) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

func (s *segment) isLarge() bool { return s.count > scanAbove || s.size > scanAboveBytes }

// shouldScan reports whether to answer from the files, which it allows so many
// times. A process that asks one question shouldn't pay for an index; one that
// keeps asking should.
func (s *segment) shouldScan(scans int64) bool {
	return s.loaded.Load() == nil && s.isLarge() && s.scanned.Add(1) <= scans
}

// keyOf returns the key of a stored id.
func (s *segment) keyOf(id []byte) []byte {
	if bytes.IndexByte(id, '%') < 0 {
		return id
	}
	return []byte(keyFromStored(string(id), s.escaped))
}

// scanRow reads one row from the files.
func (s *segment) scanRow(ctx context.Context, number int) (Row, error) {
	var c columns
	err := parallel.Each(ctx, len(c), len(c)-typeField, func(ctx context.Context, i int) (err error) {
		c[typeField+i], err = s.columns[typeField+i].read(ctx, number, number+1)
		return err
	})
	if err != nil {
		return Row{}, err
	}
	kind, err := c[typeField].Value(number)
	if err != nil {
		return Row{}, err
	}
	return c.row(number, parseKind(kind.Text))
}

// bases returns the base_objects of the rows that have any. Nothing here uses
// them, but a row keeps them wherever it is copied.
func (s *segment) bases(ctx context.Context) (map[int][]datafile.Value, error) {
	c := s.columns[basesField]
	if c.file == nil {
		return nil, nil
	}
	if lists := s.lists.Load(); lists != nil {
		return *lists, nil
	}
	lists, err := c.file.Lists(ctx, c.number)
	if err == nil {
		s.lists.Store(&lists)
	}
	return lists, err
}
