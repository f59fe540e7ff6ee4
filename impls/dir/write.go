package dir

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
)

const (
	// parallelism bounds the store requests that one call has in flight.
	parallelism = 16

	// undoTimeout bounds the clean-up after a failed write.
	undoTimeout = 10 * time.Second
)

// A write is one try at a change to the catalog: to its rows, which is atomic,
// and to its folders, which follows from that.
type write struct {
	*catalog
	*manifest.Tx

	// marked holds the tables whose folders the call has marked, in any of its
	// tries, by folder.
	marked map[string]entry

	// doomed are the folders whose files the follow-ups delete.
	doomed []string

	// followUps bring folders into line once the commit holds.
	followUps []func(context.Context) error
}

// update runs change until it commits or fails. The commit decides the result:
// a folder that can't be brought into line afterwards is only logged.
func (c *catalog) update(ctx context.Context, change func(*write) error) error {
	marked := map[string]entry{}
	drop := &notice{store: c.store}
	defer drop.withdraw(ctx)
	var w *write
	try := func(tx *manifest.Tx) error {
		w = &write{catalog: c, Tx: tx, marked: marked}
		if err := change(w); err != nil || c.rows == nil {
			return err
		}
		return drop.post(ctx, w.doomed)
	}
	var err error
	if c.rows == nil {
		err = try(manifest.Draft())
	} else {
		err = c.rows.Update(ctx, try)
	}

	switch {
	case errors.Is(err, lancens.ErrUnknownOutcome):
		return err
	case err != nil:
		c.undoMarks(ctx, marked)
		if errors.Is(err, manifest.ErrContended) {
			return lancens.Errorf(lancens.ErrConcurrentModification, "%w; try again, or raise %s", err, keyRetries)
		}
		return err
	}
	if c.rows != nil {
		w.then(c.rows.Announce)
	}
	var group errgroup.Group
	group.SetLimit(parallelism)
	for _, followUp := range w.followUps {
		group.Go(func() error { return followUp(ctx) })
	}
	if err := group.Wait(); err != nil {
		c.logger.WarnContext(ctx, "the catalog was changed, but what follows from that failed", "error", err)
	}
	return nil
}

func (w *write) then(followUp func(context.Context) error) {
	w.followUps = append(w.followUps, followUp)
}
