// Package transfer registers one catalog's namespaces and tables in another.
//
// It touches no file. Afterwards both catalogs name the same files, so dropping
// a table in either deletes them: tidy the source by deregistering its tables.
package transfer

import (
	"context"
	"slices"
	"sync"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/namespaces"
	"github.com/lancens/lancens/internal/parallel"
)

const defaultConcurrency = 16

// Options say what to copy. The zero value copies everything, under the same ids.
type Options struct {
	// From is the namespace whose contents are copied, and To the one that they
	// go in, which is created if it is missing. They may differ in depth.
	From, To []string

	// Concurrency is how many entries are copied at a time. Zero is 16.
	Concurrency int

	// DryRun changes nothing. What is not there yet is reported as copied.
	DryRun bool

	// Progress, if set, is called once the source has been listed, and after
	// each entry. The calls do not overlap.
	Progress func(done, total int)
}

// Copy registers the namespaces and tables of one catalog in another. It never
// replaces an entry, so it is safe to repeat, also after an interruption.
//
// An entry that cannot be copied is in the report, and stops no other. Copy itself
// fails if it cannot start, with no report, or if ctx ends, with the report so far.
func Copy(ctx context.Context, from, to lancens.Namespace, opts Options) (*Report, error) {
	if opts.Concurrency <= 0 {
		opts.Concurrency = defaultConcurrency
	}
	c := &copier{from: from, to: to, Options: opts}
	levels, err := c.survey(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	c.advance(0)
	for _, level := range levels {
		if ctx.Err() == nil {
			c.copyAll(ctx, level)
		}
	}
	return newReport(slices.Concat(levels...)), ctx.Err()
}

type copier struct {
	from, to lancens.Namespace
	Options

	mu          sync.Mutex
	done, total int
}

// survey lists the source before anything is written, so that a copy into the
// source's own tree ends. The entries are by depth, so parents come first.
func (c *copier) survey(ctx context.Context) ([][]Entry, error) {
	levels := [][]Entry{nil}
	if len(c.From) > 0 && len(c.To) > 0 {
		levels[0] = []Entry{{From: c.From, To: c.To}}
	}
	for object, err := range lancens.Walk(ctx, c.from, c.From) {
		below := object.ID[len(c.From):]
		if err != nil && (len(below) == 0 || ctx.Err() != nil) {
			return nil, err
		}
		if len(below) == len(levels) {
			levels = append(levels, nil)
		}
		level := &levels[len(below)]
		if err != nil { // the namespace that was met last at this depth cannot be listed
			(*level)[len(*level)-1].unlisted = err
			continue
		}
		*level = append(*level, Entry{From: object.ID, To: slices.Concat(c.To, below), IsTable: object.IsTable})
	}
	for _, level := range levels {
		c.total += len(level)
	}
	return levels, nil
}

// prepare creates the namespaces of the target that have no counterpart in the
// source. Its first call also finds out whether the target can be reached.
func (c *copier) prepare(ctx context.Context) error {
	parent := c.To
	if len(c.From) > 0 && len(parent) > 0 {
		parent = parent[:len(parent)-1]
	}
	if c.DryRun {
		_, err := namespaces.Exists(ctx, c.to, parent)
		return err
	}
	return namespaces.Ensure(ctx, c.to, parent)
}

func (c *copier) copyAll(ctx context.Context, entries []Entry) {
	// Each entry holds its own failure, and Copy reports the end of ctx.
	_ = parallel.Each(ctx, c.Concurrency, len(entries), func(ctx context.Context, i int) error {
		c.copyEntry(ctx, &entries[i])
		c.advance(1)
		return nil
	})
}

func (c *copier) advance(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.done += n; c.Progress != nil {
		c.Progress(c.done, c.total)
	}
}
