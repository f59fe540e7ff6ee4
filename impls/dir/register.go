package dir

import (
	"context"
	"maps"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
)

func (c *catalog) registerTable(ctx context.Context, req *lancens.RegisterTableRequest) (*lancens.RegisterTableResponse, error) {
	folder, err := c.parseFolder(req.Location)
	if err != nil {
		return nil, err
	}
	row := manifest.Row{Kind: manifest.Table, Location: folder, Metadata: encodeProperties(req.Properties)}
	if err := c.update(ctx, func(w *write) error { return w.register(ctx, req.ID, row, req.Mode) }); err != nil {
		return nil, err
	}
	return &lancens.RegisterTableResponse{Location: c.root.Join(folder).String(), Properties: maps.Clone(req.Properties)}, nil
}

func (w *write) register(ctx context.Context, id []string, row manifest.Row, mode string) error {
	old, replaces, err := w.find(ctx, w.View, id)
	if err != nil {
		return err
	}
	oldFolder, _ := old.folder()
	// Registering a listed folder under its own name only gives it a row.
	if replaces && mode != lancens.ModeOverwrite && (old.hasRow || oldFolder != row.Location) {
		return lancens.ErrTableAlreadyExists
	}
	if old.hasRow {
		w.Delete(id)
	}
	if err := requireVacant(ctx, w.View, id, lancens.ErrTableAlreadyExists); err != nil {
		return err
	}
	if err := w.requireNoOverlap(ctx, row.Location); err != nil {
		return err
	}
	switch {
	case !replaces || oldFolder == row.Location:
	case !old.hasRow:
		w.markLater(oldFolder) // A mark now would remove the table even if the commit fails.
	default:
		if err := w.remove(ctx, old, keepFiles); err != nil {
			return err
		}
	}
	w.Put(id, row)
	w.showIfNamed(id, row.Location)
	return nil
}

func (c *catalog) renameTable(ctx context.Context, req *lancens.RenameTableRequest) (*lancens.RenameTableResponse, error) {
	namespace := req.NewNamespaceID
	if namespace == nil {
		namespace = req.ID[:len(req.ID)-1]
	}
	target := append(slices.Clone(namespace), req.NewTableName)
	if err := c.update(ctx, func(w *write) error { return w.rename(ctx, req.ID, target) }); err != nil {
		return nil, err
	}
	return &lancens.RenameTableResponse{}, nil
}

// rename gives a table another id. Its files stay where they are.
func (w *write) rename(ctx context.Context, from, to []string) error {
	e, err := w.require(ctx, w.View, from)
	if err != nil {
		return err
	}
	if err := requireVacant(ctx, w.View, to, lancens.ErrTableAlreadyExists); err != nil {
		return err
	}
	if _, err := w.requireUnlisted(ctx, to); err != nil {
		return err
	}
	if e.hasRow {
		w.Rename(from, to, e.Row)
	} else {
		w.Put(to, e.Row)
	}
	// The row hides the folder here, but Lance would go on listing the old name.
	if folder, _ := e.folder(); isListable(folder) && !w.showIfNamed(to, folder) {
		w.markLater(folder)
	}
	return nil
}
