package datafile

import "context"

// A page is a run of one column's rows with one encoding.
type page struct {
	pageInfo
	file  *File
	first int // the number of its first row
}

// pages returns the pages of a column that must have the given number of rows.
func (f *File) pages(column, rows int) ([]page, error) {
	if column < 0 || column >= len(f.columns) {
		return nil, damaged("it lacks column %d", column)
	}
	pages := make([]page, len(f.columns[column]))
	total := 0
	for i, info := range f.columns[column] {
		pages[i] = page{info, f, total}
		total += info.rows
	}
	if total != rows {
		return nil, damaged("column %d has %d rows of %d", column, total, rows)
	}
	return pages, nil
}

// whole returns all of one of the page's buffers.
func (p page) whole(ctx context.Context, buffer int) ([]byte, error) {
	return p.part(ctx, buffer, 0, p.size(buffer))
}

// part returns the bytes from start to end of one of the page's buffers.
func (p page) part(ctx context.Context, buffer int, start, end uint64) ([]byte, error) {
	if buffer < 0 || buffer >= len(p.buffers) {
		return nil, damaged("a page lacks buffer %d", buffer)
	}
	if start > end || end > p.size(buffer) || end-start > maxRows {
		return nil, damaged("bytes %d to %d lie outside a buffer of %d", start, end, p.size(buffer))
	}
	return p.file.read(ctx, span{p.buffers[buffer].offset + start, end - start})
}

func (p page) size(buffer int) uint64 {
	if buffer < 0 || buffer >= len(p.buffers) {
		return 0
	}
	return p.buffers[buffer].size
}

// The protobuf types of a page's encoding.
const (
	arrayEncodingType = "/lance.encodings.ArrayEncoding"
	pageLayoutType    = "/lance.encodings21.PageLayout"
)

// Choices of PageLayout.
const (
	layoutMiniBlock = 1
	layoutConstant  = 2
	layoutFullZip   = 3
)

// layout returns the page's encoding, which must be of the format's type.
func (p page) layout() (message, error) {
	want := pageLayoutType
	if p.file.format == V20 {
		want = arrayEncodingType
	}
	encoding := parse(p.encoding)
	name := string(encoding.bytes(anyType))
	if err := encoding.err(); err != nil {
		return message{}, err
	}
	if name != want {
		return message{}, unsupported("page encoding %.80q in format %s", name, p.file.format)
	}
	return encoding.message(anyValue), nil
}

// decode visits batches that cover the page's rows from start to end. A batch
// is only valid during the visit, but may be copied.
func (p page) decode(ctx context.Context, start, end int, visit func(*batch) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	layout, err := p.layout()
	if err != nil {
		return err
	}
	switch kind, details := layout.choice(); {
	case p.file.format == V20:
		err = p.decodeArray(ctx, layout, start, end, visit)
	case kind == layoutMiniBlock:
		err = p.decodeMiniBlock(ctx, details, start, end, visit)
	case kind == layoutConstant:
		err = p.decodeConstant(ctx, details, visit)
	case kind == layoutFullZip:
		err = p.decodeFullZip(ctx, details, start, end, visit)
	default:
		err = unsupported("page layout %d", kind)
	}
	if malformed := layout.err(); malformed != nil {
		return malformed
	}
	return err
}
