package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/lancens/lancens"
)

func (c *conn) renameTable(ctx context.Context, req *lancens.RenameTableRequest) (*lancens.RenameTableResponse, error) {
	namespace := req.NewNamespaceID
	if namespace == nil {
		namespace = parent(req.ID)
	}
	from, to := c.fold(req.ID), c.fold(child(namespace, req.NewTableName))
	t, err := c.lookup(ctx, from, c.Driver.Table)
	if err != nil {
		return nil, err
	}
	if err := c.checkNew(to, true); err != nil {
		return nil, err
	}
	// With the new name seen to be free, a read-back that finds it taken by this
	// table has found this call's own work.
	if slices.Equal(from, to) {
		return nil, nameTaken(to)
	}
	switch _, err := c.Driver.Table(ctx, to); {
	case err == nil:
		return nil, nameTaken(to)
	case !isMissing(err):
		return nil, err
	}
	if c.Rename != nil {
		if err := c.renameInOneStep(ctx, from, to, t); !errors.Is(err, errors.ErrUnsupported) {
			return nil, err
		}
	}
	if c.NoRename != "" {
		return nil, lancens.Errorf(lancens.ErrUnsupported, "the catalog cannot rename it in one step, and %s", c.NoRename)
	}
	return nil, c.renameInTwoSteps(ctx, from, to, t)
}

func nameTaken(id []string) error {
	return lancens.Errorf(lancens.ErrTableAlreadyExists, "the name %s is taken", lancens.FormatID(id))
}

func (c *conn) renameInOneStep(ctx context.Context, from, to []string, t *Table) error {
	defer c.cursors.invalidate()
	err := c.Rename(ctx, from, to, t)
	switch {
	case err == nil:
		return nil
	case !isUnclear(err):
		return c.blameNamespace(ctx, parent(to), err)
	}
	if found, readErr := c.Driver.Table(ctx, to); readErr == nil && sameTable(found, t) {
		return nil
	}
	return err
}

// renameInTwoSteps creates before it removes, so that the table always has a name.
func (c *conn) renameInTwoSteps(ctx context.Context, from, to []string, t *Table) error {
	if t.Managed {
		return errManaged
	}
	if _, err := c.createEntry(ctx, to, c.copyEntry(t)); err != nil {
		return err
	}
	err := c.removeEntry(ctx, from, t)
	if err == nil {
		return nil
	}
	// If the old entry may yet go, the new one has to stay.
	if !isUnclear(err) {
		ctx, cancel := undoContext(ctx)
		defer cancel()
		if c.removeEntry(ctx, to, t) == nil {
			return err
		}
	}
	return halfDone(fmt.Errorf("%w; the table may have the name %s too, so deregister the one that you do not want", err, lancens.FormatID(to)))
}
