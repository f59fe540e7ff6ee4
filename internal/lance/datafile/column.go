package datafile

import (
	"context"
	"sort"
)

// A Value is a string or null.
type Value struct {
	Text  string
	Valid bool // false for null
}

// A Column holds rows of a column of strings in memory, as compact as the file
// has them. It is safe for concurrent use. A nil *Column is all null.
type Column struct {
	batches []batch // in order; rows that none covers are null
}

// Read fetches the rows from start up to end of a column of strings.
func (f *File) Read(ctx context.Context, column, start, end int) (*Column, error) {
	pages, err := f.pages(column, f.rows)
	if err != nil {
		return nil, err
	}
	c := new(Column)
	return c, scanPages(ctx, pages, start, end, c.add)
}

func (c *Column) add(b *batch) error {
	c.batches = append(c.batches, *b)
	return nil
}

// Value returns the value in a row, which must be one of those that were read.
func (c *Column) Value(row int) (Value, error) {
	if c == nil {
		return Value{}, nil
	}
	i := sort.Search(len(c.batches), func(i int) bool { return c.batches[i].first > row }) - 1
	if i < 0 {
		return Value{}, nil
	}
	b := &c.batches[i]
	if row -= b.first; row >= b.count || b.null(row) {
		return Value{}, nil
	}
	var scratch []byte
	if b.symbols != nil {
		scratch = make([]byte, 0, 96)
	}
	value, err := b.value(row, &scratch)
	return Value{Text: string(value), Valid: err == nil}, err
}

// Each calls visit for each value that is not null, in order, until it returns
// an error. The bytes are only valid during the call.
func (c *Column) Each(visit func(row int, value []byte) error) error {
	if c == nil {
		return nil
	}
	var scratch []byte
	for i := range c.batches {
		if err := c.batches[i].each(&scratch, visit); err != nil {
			return err
		}
	}
	return nil
}

// Each is [Column.Each] for a whole column, of which it keeps only a part in memory.
func (f *File) Each(ctx context.Context, column int, visit func(row int, value []byte) error) error {
	pages, err := f.pages(column, f.rows)
	if err != nil {
		return err
	}
	var scratch []byte
	return scanPages(ctx, pages, 0, f.rows, func(b *batch) error { return b.each(&scratch, visit) })
}

func (b *batch) each(scratch *[]byte, visit func(row int, value []byte) error) error {
	for slot := range b.count {
		if b.null(slot) {
			continue
		}
		value, err := b.value(slot, scratch)
		if err == nil {
			err = visit(b.first+slot, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scanPages visits batches that cover the rows from start to end of a column of
// strings, apart from pages that are all null.
func scanPages(ctx context.Context, pages []page, start, end int, visit func(*batch) error) error {
	for _, p := range pages {
		from, to := max(start-p.first, 0), min(end-p.first, p.rows)
		if from >= to {
			continue
		}
		err := p.decode(ctx, from, to, func(b *batch) error {
			if b.layers.list || b.def != nil && len(b.def) != b.count {
				return damaged("a column of strings has levels that do not match its rows")
			}
			b.first += p.first
			return visit(b)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
