package dir

import (
	"context"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
	"github.com/lancens/lancens/internal/lance/table"
)

// An entry is a table: a row of the manifest, or a listed folder that has none.
type entry struct {
	id []string
	manifest.Row
	hasRow bool
}

// view returns the latest rows.
func (c *catalog) view(ctx context.Context) (manifest.View, error) {
	if c.rows == nil {
		return manifest.View{}, nil
	}
	return c.rows.View(ctx)
}

// find returns the table with an id, and reports whether there is one. It is
// the one definition of that, so whatever is listed can be described and dropped.
func (c *catalog) find(ctx context.Context, v manifest.View, id []string) (entry, bool, error) {
	row, err := v.Get(ctx, id)
	if err != nil || row.Kind == manifest.Table {
		return entry{id, row, true}, err == nil, err
	}
	if !c.listing || len(id) != 1 {
		return entry{}, false, nil
	}
	folder := id[0] + listedSuffix
	state, err := c.inspect(ctx, v, folder)
	return entry{id: id, Kind: manifest.Table, Location: folder}, state == folderTable, err
}

// require is find for a table that must exist.
func (c *catalog) require(ctx context.Context, v manifest.View, id []string) (entry, error) {
	e, found, err := c.find(ctx, v, id)
	if err == nil && !found {
		err = lancens.ErrTableNotFound
	}
	return e, err
}

// lookup returns a table that must exist in the latest version.
func (c *catalog) lookup(ctx context.Context, id []string) (entry, error) {
	v, err := c.view(ctx)
	if err != nil {
		return entry{}, err
	}
	return c.require(ctx, v, id)
}

// occupant returns the table whose row overlaps a folder in the latest version, or nil.
func (c *catalog) occupant(ctx context.Context, folder string) ([]string, error) {
	v, err := c.view(ctx)
	if err != nil {
		return nil, err
	}
	return v.Occupant(ctx, folder)
}

// folder returns the table's folder below the root. A faulty writer can leave a
// row whose location no table may have; that gives an error.
func (e entry) folder() (string, error) {
	folder, ok := manifest.Folder(e.Location)
	if !ok || isReserved(folder) {
		return "", lancens.Errorf(lancens.ErrInvalidTableState,
			"its location %.200q is not a folder that a table may have; deregister it, or register it again", e.Location)
	}
	return folder, nil
}

// url returns where a table is, or "" if its location is of no use.
func (c *catalog) url(e entry) string {
	folder, err := e.folder()
	if err != nil {
		return ""
	}
	return c.root.Join(folder).String()
}

func (c *catalog) dataset(folder string) table.Dataset {
	return table.Dataset{Store: c.store, Folder: folder}
}

// requireNamespace returns the row of a namespace that must exist. The root's is empty.
func requireNamespace(ctx context.Context, v manifest.View, id []string) (manifest.Row, error) {
	if len(id) == 0 {
		return manifest.Row{Kind: manifest.Namespace}, nil
	}
	row, err := v.Get(ctx, id)
	if err == nil && row.Kind != manifest.Namespace {
		err = lancens.Errorf(lancens.ErrNamespaceNotFound, "there is no namespace %.300s", lancens.FormatID(id))
	}
	return row, err
}

// requireVacant checks that an id's parent exists, and that no row has the id.
// Namespaces and tables share one space of ids, so either kind gives taken.
func requireVacant(ctx context.Context, v manifest.View, id []string, taken lancens.Code) error {
	if _, err := requireNamespace(ctx, v, id[:len(id)-1]); err != nil {
		return err
	}
	row, err := v.Get(ctx, id)
	if err == nil && row.Exists() {
		err = lancens.Errorf(taken, "there is a %s %.300s", row.Kind, lancens.FormatID(id))
	}
	return err
}
