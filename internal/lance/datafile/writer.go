package datafile

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const (
	// alignment is what Lance expects of the position of each buffer.
	alignment = 64

	// pageSize is how many bytes of values end a page.
	pageSize = 1 << 20
)

// A Writer builds a data file in memory, one column after another.
type Writer struct {
	format  Format
	data    []byte
	columns [][]byte   // the metadata of each finished column
	pages   []byte     // that of the current column's finished pages
	rows    int        // in those pages
	pending pageValues // the values of its unfinished page
	chunks  []byte     // room to encode that page in
}

// pageValues are the strings of a page.
type pageValues struct {
	data  []byte
	ends  []int
	valid []bool
}

func (s *pageValues) add(v Value) {
	s.data = append(s.data, v.Text...)
	s.ends, s.valid = append(s.ends, len(s.data)), append(s.valid, v.Valid)
}

func (s *pageValues) start(i int) int {
	if i == 0 {
		return 0
	}
	return s.ends[i-1]
}

// NewWriter starts a file in one of the formats that this package names.
func NewWriter(format Format) (*Writer, error) {
	if format != V20 && format != V21 && format != V22 {
		return nil, unsupported("Lance file format %q", format)
	}
	return &Writer{format: format}, nil
}

// Grow makes room for about n more bytes, which spares a large file being copied
// as it grows. Unlike [slices.Grow] it leaves the room untouched, and so not resident.
func (w *Writer) Grow(n int) { w.data = append(make([]byte, 0, len(w.data)+n+n/8), w.data...) }

// Reset starts another file in the same memory, and so spoils the last one.
func (w *Writer) Reset() { w.data, w.columns = w.data[:0], nil }

// Add appends a row to the current column, which is one of strings.
func (w *Writer) Add(v Value) {
	w.pending.add(v)
	if len(w.pending.data)+4*len(w.pending.ends) >= pageSize {
		w.flush()
	}
}

// EndColumn finishes the current column.
func (w *Writer) EndColumn() {
	w.flush()
	plainValues := encoding("/lance.encodings.ColumnEncoding", nested(1))
	w.columns = append(w.columns, append(nested(columnEncoding, plainValues), w.pages...))
	w.pages, w.rows = nil, 0
}

// AddLists writes a whole column of lists of strings, in which the rows that
// are not in lists are null. In format 2.0 it takes up two columns of the file.
func (w *Writer) AddLists(rows int, lists map[int][]Value) {
	if w.format != V20 {
		w.zippedLists(rows, lists)
		w.EndColumn()
		return
	}
	w.listOffsets(rows, lists)
	w.EndColumn()
	for row := range rows {
		for _, item := range lists[row] {
			w.Add(item)
		}
	}
	w.EndColumn()
}

// Finish returns the file. Its schema is given as encoded Field messages.
func (w *Writer) Finish(rows int, fields [][]byte) []byte {
	var schema []byte
	for _, field := range fields {
		schema = append(schema, nested(schemaFields, field)...)
	}
	descriptor := append(nested(descriptorSchema, schema), uintField(descriptorRows, rows)...)
	globalTable := appendUints(nil, w.buffer(descriptor), len(descriptor))

	firstColumn := len(w.data)
	var columnTable []byte
	for _, column := range w.columns {
		columnTable = appendUints(columnTable, len(w.data), len(column))
		w.data = append(w.data, column...)
	}
	footer := appendUints(nil, firstColumn, len(w.data), len(w.data)+len(columnTable))
	footer = binary.LittleEndian.AppendUint32(footer, 1)
	footer = binary.LittleEndian.AppendUint32(footer, uint32(len(w.columns)))
	major, minor := w.format.Numbers()
	if w.format == V20 {
		major, minor = 0, 3
	}
	footer = append(footer, byte(major), 0, byte(minor), 0)
	return append(w.data, slices.Concat(columnTable, globalTable, footer, []byte(magic))...)
}

// Numbers returns the major and minor version of a format that this package names.
func (f Format) Numbers() (major, minor uint32) { return uint32(f[0] - '0'), uint32(f[2] - '0') }

func (w *Writer) flush() {
	switch s := &w.pending; {
	case len(s.ends) == 0:
		return
	case w.format == V20:
		w.binaryPage(s)
	case !slices.Contains(s.valid, true):
		w.page(len(s.ends), nested(layoutConstant, nested(constantLayers, []byte{layerNullableItem})))
	case !w.miniBlockPage(s):
		w.zippedStrings(s)
	}
	w.pending = pageValues{w.pending.data[:0], w.pending.ends[:0], w.pending.valid[:0]}
}

// buffer writes data and returns its position.
func (w *Writer) buffer(data []byte) int {
	w.data = append(pad(w.data, alignment), data...)
	return len(w.data) - len(data)
}

func (w *Writer) page(rows int, layout []byte, buffers ...[]byte) {
	var offsets, sizes []byte
	for _, data := range buffers {
		offsets = protowire.AppendVarint(offsets, uint64(w.buffer(data)))
		sizes = protowire.AppendVarint(sizes, uint64(len(data)))
	}
	name := pageLayoutType
	if w.format == V20 {
		name = arrayEncodingType
	}
	w.pages = append(w.pages, nested(columnPages,
		nested(pageOffsets, offsets), nested(pageSizes, sizes), uintField(pageRows, rows),
		nested(pageEncoding, encoding(name, layout)), uintField(pageFirstRow, w.rows))...)
	w.rows += rows
}

// encoding returns an Encoding message that holds a message of the named type.
func encoding(name string, value []byte) []byte {
	return nested(encodingDirect, nested(directBytes, nested(anyType, []byte(name)), nested(anyValue, value)))
}

func appendUints(data []byte, values ...int) []byte {
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(v))
	}
	return data
}

func pad(data []byte, to int) []byte { return append(data, make([]byte, (to-len(data)%to)%to)...) }
