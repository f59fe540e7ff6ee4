package manifest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// ErrContended means that other writers won every race. Nothing was changed.
var ErrContended = errors.New("other writers kept committing first")

// maxBatch is how many calls share one commit.
const maxBatch = 256

// A request is one call of Update.
type request struct {
	ctx    context.Context
	change func(*Tx) error
	err    error
	done   chan struct{}
}

func (r *request) finish(err error) {
	r.err = err
	close(r.done)
}

// Update runs change on the latest version and commits what it did, durably.
// After each lost race it runs change again, so whatever change checked holds
// in the very version that the commit replaces. If change fails, its changes
// are dropped. Calls that wait at the same time share a commit.
//
// After an error that matches [storage.ErrUnknownOutcome], change may still be
// running and may yet be committed. After any other, nothing was changed.
func (c *Catalog) Update(ctx context.Context, change func(*Tx) error) error {
	r := &request{ctx: ctx, change: change, done: make(chan struct{})}
	c.mu.Lock()
	c.queue = append(c.queue, r)
	if !c.writing {
		c.writing = true
		c.writer.Go(c.drain)
	}
	c.mu.Unlock()

	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.Index(c.queue, r); i >= 0 {
		c.queue = slices.Delete(c.queue, i, i+1)
		return ctx.Err()
	}
	select {
	case <-r.done:
		return r.err
	default:
		return fmt.Errorf("%w: %w", storage.ErrUnknownOutcome, ctx.Err())
	}
}

// drain commits batches until no call is waiting.
func (c *Catalog) drain() {
	for {
		c.mu.Lock()
		n := min(len(c.queue), maxBatch)
		batch := slices.Clone(c.queue[:n])
		c.queue = slices.Delete(c.queue, 0, n)
		c.writing = n > 0
		c.mu.Unlock()
		if n == 0 {
			return
		}
		c.commitBatch(batch)
	}
}

// sharedContext returns a context that ends when those of all the requests have.
func sharedContext(batch []*request) (context.Context, func()) {
	if len(batch) == 1 {
		return batch[0].ctx, func() {}
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(batch[0].ctx))
	var gone atomic.Int64
	stops := make([]func() bool, len(batch))
	for i, r := range batch {
		stops[i] = context.AfterFunc(r.ctx, func() {
			if gone.Add(1) == int64(len(stops)) {
				cancel()
			}
		})
	}
	return ctx, func() {
		for _, stop := range stops {
			stop()
		}
		cancel()
	}
}

func (c *Catalog) commitBatch(batch []*request) {
	ctx, release := sharedContext(batch)
	defer release()
	var err error
	for lost := 0; ; lost++ {
		start := time.Now()
		if batch, err = c.attempt(ctx, batch); !errors.Is(err, table.ErrConflict) {
			break
		}
		if lost >= c.options.Retries {
			err = fmt.Errorf("%w, %d times in a row", ErrContended, lost+1)
			break
		}
		// Waiting a few attempts' time spreads writers out on any store.
		select {
		case <-time.After(rand.N(min(time.Since(start)<<min(lost, 4), time.Second) + 1)):
		case <-ctx.Done():
		}
	}
	c.discardCompaction(ctx)
	for _, r := range batch {
		if err != nil {
			r.finish(err)
		} else {
			r.finish(r.err)
		}
	}
}

// attempt makes one try at a commit. It returns the requests whose results
// depend on it, each with its own error if the commit holds.
func (c *Catalog) attempt(ctx context.Context, batch []*request) ([]*request, error) {
	base, err := c.head.forCommit(ctx)
	if err != nil {
		return batch, err
	}
	if err := base.checkWritable(); err != nil {
		return batch, err
	}
	tx := newTx(base.fragments)
	pending := batch[:0]
	for _, r := range batch {
		trial := tx.clone()
		if r.err = r.ctx.Err(); r.err == nil {
			r.err = r.change(trial)
		}
		if r.err == nil {
			tx = trial
		}
		if tx.dirty {
			pending = append(pending, r)
		} else {
			r.finish(r.err)
		}
	}
	if !tx.dirty {
		return nil, nil
	}
	return pending, c.commit(ctx, base, tx.View)
}
