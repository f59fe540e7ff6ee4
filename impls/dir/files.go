package dir

import (
	"context"
	"slices"
	"strings"

	"github.com/lancens/lancens/internal/lance/table"
)

// removeFiles deletes a dropped table's files: the whole folder if the catalog
// made it, and otherwise only what belongs to a Lance dataset. A name proves
// nothing by itself: 20240101_events looks like a generated one.
func (c *catalog) removeFiles(ctx context.Context, folder string) error {
	d := c.dataset(folder)
	keys, err := c.contents(ctx, folder)
	if err != nil {
		return err
	}
	made := slices.Contains(keys, d.Key(table.ReservedMarker))
	switch {
	case len(keys) == 0:
		return c.store.Prune(ctx, folder)
	case isListable(folder):
		return c.removeListable(ctx, d, keys, made)
	case made && isGenerated(folder):
		return c.store.DeleteFolder(ctx, folder)
	}
	return d.Remove(ctx)
}

// removeListable empties a folder whose name the next table of that name will
// want. The mark keeps that table out until the end, and stays if anything else does.
func (c *catalog) removeListable(ctx context.Context, d table.Dataset, keys []string, made bool) error {
	mark := d.Key(table.DeregisteredMarker)
	if occupant, err := c.occupant(ctx, d.Folder); err != nil || occupant != nil || !slices.Contains(keys, mark) {
		return err // The folder has been registered or declared again.
	}
	if !made && len(keys) > 1 {
		if err := d.RemoveFiles(ctx); err != nil {
			return err
		}
		return c.unmarkIfEmpty(ctx, d.Folder)
	}
	var files []string
	for _, key := range keys {
		if strings.HasSuffix(key, "/") {
			if err := c.store.DeleteFolder(ctx, key); err != nil {
				return err
			}
		} else if key != mark {
			files = append(files, key)
		}
	}
	if err := c.store.Delete(ctx, files...); err != nil {
		return err
	}
	return c.unmark(ctx, d.Folder)
}
