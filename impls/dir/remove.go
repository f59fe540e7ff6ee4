package dir

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
)

func (c *catalog) deregisterTable(ctx context.Context, req *lancens.DeregisterTableRequest) (*lancens.DeregisterTableResponse, error) {
	return c.removeTable(ctx, req.ID, keepFiles)
}

func (c *catalog) dropTable(ctx context.Context, req *lancens.DropTableRequest) (*lancens.DropTableResponse, error) {
	resp, err := c.removeTable(ctx, req.ID, deleteFiles)
	return (*lancens.DropTableResponse)(resp), err
}

func (c *catalog) removeTable(ctx context.Context, id []string, files fate) (*lancens.DeregisterTableResponse, error) {
	var target entry
	err := c.update(ctx, func(w *write) (err error) {
		if target, err = w.sameTable(ctx, id, target); err != nil {
			return err
		}
		return w.remove(ctx, target, files)
	})
	if err != nil {
		return nil, err
	}
	return c.removed(target), nil
}

func (c *catalog) removed(e entry) *lancens.DeregisterTableResponse {
	return &lancens.DeregisterTableResponse{ID: slices.Clone(e.id), Location: c.url(e), Properties: formerProperties(e.Row)}
}

var errReplaced = lancens.Errorf(lancens.ErrTableNotFound, "it was removed during the call, and another table has its name now")

// sameTable returns the table with an id. Earlier is what the call's last try
// found, or zero. A call that has lost a race must not go on to remove another
// table, which has taken the name meanwhile. With an error it returns earlier.
func (w *write) sameTable(ctx context.Context, id []string, earlier entry) (entry, error) {
	marked, hasMarked := w.marked[earlier.Location]
	if hasMarked && !marked.hasRow {
		// This call's own mark hides the folder, so only a row can have claimed it.
		occupant, err := w.Occupant(ctx, earlier.Location)
		if err == nil && occupant != nil {
			err = lancens.Errorf(lancens.ErrTableNotFound, "it was registered or renamed during the call")
		}
		return earlier, err
	}
	found, err := w.require(ctx, w.View, id)
	if err != nil {
		return earlier, err
	}
	if earlier.id != nil && found.Location != earlier.Location {
		return earlier, errReplaced
	}
	if hasMarked {
		// The same folder again, but without the mark: it has been emptied and reused.
		if _, err := w.store.Stat(ctx, w.dataset(earlier.Location).Key(table.DeregisteredMarker)); errors.Is(err, fs.ErrNotExist) {
			return earlier, errReplaced
		} else if err != nil {
			return earlier, err
		}
	}
	return found, nil
}

// A fate is what becomes of a removed table's files.
type fate bool

const (
	keepFiles   fate = false
	deleteFiles fate = true
)

// remove takes a table out of the catalog.
func (w *write) remove(ctx context.Context, e entry, files fate) error {
	if e.hasRow {
		w.Delete(e.id)
	} else {
		w.Touch() // A call that is giving this folder a row must look again.
	}
	folder, unusable := e.folder()
	if unusable != nil {
		return nil //nolint:nilerr // Only the row is this table's.
	}
	if files == keepFiles && !isListable(folder) {
		return nil
	}
	if occupant, err := w.Occupant(ctx, folder); err != nil || occupant != nil {
		return err // A faulty writer gave another table the same files.
	}
	own, err := w.hide(ctx, e, folder)
	if err != nil {
		return err
	}
	if files == deleteFiles {
		w.doomed = append(w.doomed, folder)
	}
	w.then(func(ctx context.Context) error {
		if !own { // The call that made the mark may have failed, and taken it back.
			if _, err := w.mark(ctx, folder); err != nil {
				return err
			}
		}
		if files == keepFiles {
			return nil
		}
		return w.removeFiles(ctx, folder)
	})
	return nil
}
