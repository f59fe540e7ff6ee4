package datafile

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"golang.org/x/sync/errgroup"
)

// parallelPages is how many pages one search reads at a time.
const parallelPages = 4

// Find returns the rows in which a column of strings holds want. It keeps no
// more than a part of the column in memory.
func (f *File) Find(ctx context.Context, column int, want string) ([]int, error) {
	return f.find(ctx, column, finder{want: []byte(want)})
}

// FindPrefix is like [File.Find] for the values that start with prefix.
func (f *File) FindPrefix(ctx context.Context, column int, prefix string) ([]int, error) {
	return f.find(ctx, column, finder{want: []byte(prefix), isPrefix: true})
}

func (f *File) find(ctx context.Context, column int, blank finder) ([]int, error) {
	pages, err := f.pages(column, f.rows)
	if err != nil {
		return nil, err
	}
	found := make([][]int, len(pages))
	var group errgroup.Group
	group.SetLimit(parallelPages)
	for i := range pages {
		group.Go(func() error {
			finder := blank
			err := scanPages(ctx, pages[i:i+1], 0, f.rows, finder.search)
			found[i] = finder.rows
			return err
		})
	}
	err = group.Wait()
	return slices.Concat(found...), err
}

// A finder collects the rows that hold one value, or that start with it.
type finder struct {
	want     []byte
	isPrefix bool
	rows     []int
	scratch  []byte

	// endings marks the bytes that the stored form of want can end with, under
	// symbols. Most rows are ruled out by that byte, without being decoded.
	endings *[256]bool
	symbols *symbolTable
}

func (f *finder) search(b *batch) error {
	direct := !b.constant && b.indices == nil && b.codec == 0 && len(f.want) > 0
	if direct && (f.endings == nil || f.symbols != b.symbols) {
		f.endings, f.symbols = b.symbols.endings(f.want), b.symbols
	}
	for slot := 0; slot < b.count; slot++ {
		if direct && f.isPrefix {
			if codes, err := b.stored(slot); err == nil && b.symbols.differ(codes, f.want) {
				continue
			}
		} else if direct {
			if slot += skip(b.ends[4*slot:], b.data, f.endings); slot >= b.count {
				break
			}
		}
		if b.null(slot) {
			continue
		}
		value, err := b.value(slot, &f.scratch)
		if err != nil {
			return err
		}
		if bytes.HasPrefix(value, f.want) && (f.isPrefix || len(value) == len(f.want)) {
			f.rows = append(f.rows, b.first+slot)
		}
	}
	return nil
}

// skip counts the leading values whose last byte is not one of endings.
func skip(ends, data []byte, endings *[256]bool) (n int) {
	for ; len(ends) >= 4; ends, n = ends[4:], n+1 {
		last := uint(binary.LittleEndian.Uint32(ends)) - 1
		if last >= uint(len(data)) || endings[data[last]] {
			break
		}
	}
	return n
}
