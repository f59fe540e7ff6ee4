package dir

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/lancens/lancens/impls/dir/internal/manifest"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// A folderState says what a listable folder is to the catalog.
type folderState int

const (
	folderTaken folderState = iota // a row's location overlaps it, it is marked as deregistered, or it is an alias
	folderFree                     // it holds nothing
	folderTable                    // it is a table by itself
)

// reservation is the content of the marker that is a table's only record, when
// there is no manifest. The marker of a table that has a row is empty. It is
// written after the commit, so that no crash leaves a table without a row, and
// it counts for nothing once the row is gone.
const reservation = "reserved"

func (c *catalog) inspect(ctx context.Context, v manifest.View, folder string) (folderState, error) {
	if !isListable(folder) {
		return folderTaken, nil
	}
	keys, err := c.contents(ctx, folder)
	if errors.Is(err, fs.ErrInvalid) {
		return folderTaken, nil // The store can't have a folder of that name.
	}
	d := c.dataset(folder)
	if err != nil || slices.Contains(keys, d.Key(table.DeregisteredMarker)) {
		return folderTaken, err
	}
	if c.rows != nil && slices.Equal(keys, []string{d.Key(table.ReservedMarker)}) {
		marker, err := c.store.Stat(ctx, keys[0])
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return folderTaken, err
		}
		if marker.Size == 0 {
			keys = nil
		}
	}
	if len(keys) == 0 {
		return folderFree, nil
	}
	if occupant, err := v.Occupant(ctx, folder); err != nil || occupant != nil || c.isAlias(folder) {
		return folderTaken, err
	}
	return folderTable, nil
}

// isFile reports whether a file is in a folder's way, as it can be on a disk.
func (c *catalog) isFile(ctx context.Context, folder string) bool {
	if _, local := c.root.FilePath(); !local {
		return false
	}
	_, err := c.store.Stat(ctx, folder)
	return err == nil
}

// contents returns the keys of a folder's files and subfolders.
func (c *catalog) contents(ctx context.Context, folder string) (keys []string, err error) {
	for object, err := range c.store.List(ctx, folder, storage.ListOptions{}) {
		if err != nil {
			return nil, err
		}
		keys = append(keys, object.Key)
	}
	return keys, nil
}
