package dir

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
)

// A folder NAME.lance is a table by itself, unless it holds a mark: the file
// .lance-deregistered. Rows change atomically and marks don't, so each write has
// its own order of the two:
//
//	write                        before the commit   after it               if it surely failed
//	deregister, drop             hide                mark, if not its own   undoMarks
//	overwrite of a row           the same
//	overwrite of a bare folder   -                   markLater              -
//	rename from NAME             -                   markLater              -
//	register or rename to NAME   -                   showIfNamed            -
//
// A drop then deletes the files, and the mark last. Creating a mark is atomic, so
// it also decides which of two calls has removed a table that has no row.

// mark keeps a folder from counting as a table, and reports whether it did until now.
func (c *catalog) mark(ctx context.Context, folder string) (bool, error) {
	err := c.store.Create(ctx, c.dataset(folder).Key(table.DeregisteredMarker), nil)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, err
}

// unmark lets a folder count again, or removes it if the mark was all that it held.
func (c *catalog) unmark(ctx context.Context, folder string) error {
	if err := c.store.Delete(ctx, c.dataset(folder).Key(table.DeregisteredMarker)); err != nil {
		return err
	}
	return c.store.Prune(ctx, folder)
}

// unmarkIfEmpty frees a folder that holds nothing but its mark.
func (c *catalog) unmarkIfEmpty(ctx context.Context, folder string) error {
	keys, err := c.contents(ctx, folder)
	if err != nil || !slices.Equal(keys, []string{c.dataset(folder).Key(table.DeregisteredMarker)}) {
		return err
	}
	return c.unmark(ctx, folder)
}

// hide marks a listable folder before its row goes, or it would be a table
// again at once. It reports false if another call's mark was there already.
func (w *write) hide(ctx context.Context, e entry, folder string) (bool, error) {
	if _, ok := w.marked[folder]; ok || !isListable(folder) {
		return true, nil
	}
	own, err := w.mark(ctx, folder)
	switch {
	case own:
		if w.marked[folder] = e; !e.hasRow {
			return true, w.requireFiles(ctx, folder)
		}
	case errors.Is(err, fs.ErrInvalid):
		return true, nil // A folder that the store can't hold is never listed.
	case err == nil && !e.hasRow:
		return false, lancens.ErrTableNotFound // The mark is what removes such a table.
	}
	return own, err
}

// requireFiles checks that a folder holds more than the mark just made. If not,
// another drop has come and gone since the folder was found to be a table.
func (w *write) requireFiles(ctx context.Context, folder string) error {
	keys, err := w.contents(ctx, folder)
	if err == nil && len(keys) < 2 {
		err = lancens.ErrTableNotFound
	}
	return err
}

// markLater marks a folder once the commit holds.
func (w *write) markLater(folder string) {
	w.then(func(ctx context.Context) error {
		_, err := w.mark(ctx, folder)
		return err
	})
}

// showIfNamed removes the mark from a folder that has become the root table of
// its name again, so that Lance's listing agrees. It reports whether it has.
func (w *write) showIfNamed(id []string, folder string) bool {
	if len(id) != 1 || folder != id[0]+listedSuffix {
		return false
	}
	w.then(func(ctx context.Context) error {
		if err := w.unmark(ctx, folder); err != nil {
			return err
		}
		// The table may have gone again since the commit, counting on that mark.
		if occupant, err := w.occupant(ctx, folder); err != nil || occupant != nil {
			return err
		}
		if _, err := w.mark(ctx, folder); err != nil {
			return err
		}
		return w.unmarkIfEmpty(ctx, folder)
	})
	return true
}

// undoMarks removes the marks of a write that failed. A mark stays if another
// call has removed its table meanwhile, and left files there.
func (c *catalog) undoMarks(ctx context.Context, marked map[string]entry) {
	if len(marked) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
	defer cancel()
	for folder, e := range marked {
		if err := c.undoMark(ctx, folder, e.hasRow); err != nil {
			c.logger.WarnContext(ctx, "a table's folder is still marked as deregistered", "folder", folder, "error", err)
		}
	}
}

func (c *catalog) undoMark(ctx context.Context, folder string, hadRow bool) error {
	occupant, err := c.occupant(ctx, folder)
	switch {
	case err != nil:
		return err
	case !hadRow && occupant == nil, len(occupant) == 1 && occupant[0]+listedSuffix == folder:
		return c.unmark(ctx, folder)
	}
	return c.unmarkIfEmpty(ctx, folder)
}
