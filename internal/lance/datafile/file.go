// Package datafile reads and writes Lance data files, in formats 2.0 to 2.2,
// as far as a catalog's own table needs: columns of strings and of lists of
// strings.
//
// A reader fetches only the byte ranges that a question needs, and keeps values
// in their stored form until they are asked for. A damaged file gives an error
// that matches [ErrDamaged]; a valid one that uses something this package does
// not know gives one that matches [errors.ErrUnsupported].
package datafile

import (
	"context"
	"errors"
	"fmt"
)

// ErrDamaged means that a file's bytes do not follow the format.
var ErrDamaged = errors.New("damaged Lance data file")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), errors.ErrUnsupported)
}

// A Format is a version of the file format, spelled as a manifest spells it.
type Format string

// The formats that this package reads and writes.
const (
	V20 Format = "2.0"
	V21 Format = "2.1"
	V22 Format = "2.2"
)

const (
	magic      = "LANC"
	footerSize = 40

	// tailSize is how much Open reads at once. It covers the metadata of a
	// file of millions of rows, and the whole of a small file.
	tailSize = 64 << 10

	// freeRows is how many more rows than bytes a file may claim. A column of
	// ids takes several bytes a row, so no real file comes near, and the limit
	// ties every allocation to the file's size.
	freeRows = 1 << 16

	maxRows = 1<<31 - 1
)

// A ReadFunc returns length bytes of a file from offset. It may be called from
// several goroutines at once.
type ReadFunc func(ctx context.Context, offset, length int64) ([]byte, error)

// A File is an open data file. It is safe for concurrent use.
type File struct {
	fetch   ReadFunc
	size    uint64
	tail    []byte
	format  Format
	rows    int
	columns [][]pageInfo
}

// A span is a range of the file's bytes.
type span struct{ offset, size uint64 }

type pageInfo struct {
	buffers  []span
	rows     int
	encoding []byte
}

// Open reads the metadata of a file of the given size.
func Open(ctx context.Context, size int64, read ReadFunc) (*File, error) {
	f := &File{fetch: read, size: uint64(max(size, 0))}
	n := min(f.size, tailSize)
	tail, err := f.read(ctx, span{f.size - n, n})
	if err != nil {
		return nil, err
	}
	f.tail = tail
	return f, f.readMetadata(ctx)
}

// Parse opens a file that is in memory. The file keeps data.
func Parse(data []byte) (*File, error) {
	f := &File{size: uint64(len(data)), tail: data}
	return f, f.readMetadata(context.Background())
}

// Format returns the file's format.
func (f *File) Format() Format { return f.format }

// Rows returns the number of rows.
func (f *File) Rows() int { return f.rows }

// DataSize returns the bytes that the values take, without padding or metadata.
func (f *File) DataSize() int64 {
	var size uint64
	for _, pages := range f.columns {
		for _, p := range pages {
			for _, b := range p.buffers {
				size += b.size
			}
		}
	}
	return int64(size)
}

func (f *File) readMetadata(ctx context.Context) error {
	if len(f.tail) < footerSize || string(f.tail[len(f.tail)-len(magic):]) != magic {
		return damaged("it does not end with a Lance footer")
	}
	footer := cursor{data: f.tail[len(f.tail)-footerSize:]}
	footer.uint(8) // where the first column's metadata starts, which the table repeats
	columnTable, globalTable := footer.uint(8), footer.uint(8)
	globalCount, columnCount := footer.uint(4), footer.uint(4)
	switch version := [2]uint64{footer.uint(2), footer.uint(2)}; version {
	case [2]uint64{0, 3}, [2]uint64{2, 0}:
		f.format = V20
	case [2]uint64{2, 1}:
		f.format = V21
	case [2]uint64{2, 2}:
		f.format = V22
	default:
		return unsupported("Lance file format %d.%d", version[0], version[1])
	}

	globals, err := f.readTable(ctx, globalTable, min(globalCount, 1))
	if err != nil {
		return err
	}
	if len(globals) == 0 {
		return damaged("it has no descriptor")
	}
	descriptor := parse(globals[0])
	rows := descriptor.uint(descriptorRows)
	if err := descriptor.err(); err != nil {
		return err
	}
	if rows > min(f.size+freeRows, maxRows) {
		return damaged("it claims %d rows in %d bytes", rows, f.size)
	}
	f.rows = int(rows)

	columns, err := f.readTable(ctx, columnTable, columnCount)
	if err != nil {
		return err
	}
	for _, metadata := range columns {
		pages, err := f.parseColumn(parse(metadata))
		if err != nil {
			return err
		}
		f.columns = append(f.columns, pages)
	}
	return nil
}

// readTable returns the buffers that a table of positions and sizes points at.
func (f *File) readTable(ctx context.Context, offset, count uint64) ([][]byte, error) {
	data, err := f.read(ctx, span{offset, 16 * count})
	if err != nil {
		return nil, err
	}
	table := cursor{data: data}
	buffers := make([][]byte, count)
	var total uint64
	for i := range buffers {
		s := span{table.uint(8), table.uint(8)}
		if total += s.size; total > f.size {
			return nil, damaged("its metadata is larger than the file")
		}
		if buffers[i], err = f.read(ctx, s); err != nil {
			return nil, err
		}
	}
	return buffers, nil
}

func (f *File) parseColumn(column message) ([]pageInfo, error) {
	var pages []pageInfo
	var rows, size uint64
	for page := range column.messages(columnPages) {
		offsets, sizes := page.uints(pageOffsets), page.uints(pageSizes)
		if len(offsets) != len(sizes) {
			return nil, damaged("a page has %d buffer positions and %d sizes", len(offsets), len(sizes))
		}
		n := page.uint(pageRows)
		if rows += n; max(n, rows) > min(f.size+freeRows, maxRows) {
			return nil, damaged("a page claims %d rows", n)
		}
		p := pageInfo{rows: int(n), encoding: page.message(pageEncoding).message(encodingDirect).bytes(directBytes)}
		for i := range offsets {
			s := span{offsets[i], sizes[i]}
			if size += s.size; !f.holds(s) || size > f.size {
				return nil, damaged("a page lies outside the file")
			}
			p.buffers = append(p.buffers, s)
		}
		pages = append(pages, p)
	}
	return pages, column.err()
}

func (f *File) holds(s span) bool { return s.offset <= f.size && s.size <= f.size-s.offset }

func (f *File) read(ctx context.Context, s span) ([]byte, error) {
	if !f.holds(s) {
		return nil, damaged("%d bytes at %d lie outside the file", s.size, s.offset)
	}
	if s.size == 0 {
		return nil, nil
	}
	if start := f.size - uint64(len(f.tail)); s.offset >= start {
		return f.tail[s.offset-start:][:s.size:s.size], nil
	}
	data, err := f.fetch(ctx, int64(s.offset), int64(s.size))
	if err == nil && uint64(len(data)) != s.size {
		return nil, damaged("it is shorter than its recorded size of %d bytes", f.size)
	}
	return data, err
}
