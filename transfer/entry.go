package transfer

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/namespaces"
	"github.com/lancens/lancens/internal/propkey"
	"github.com/lancens/lancens/storage"
)

func (c *copier) copyEntry(ctx context.Context, e *Entry) {
	copyOne := c.copyNamespace
	if e.IsTable {
		copyOne = c.copyTable
	}
	outcome, err := copyOne(ctx, e)
	switch err = cmp.Or(err, e.unlisted); {
	case err == nil:
		e.Outcome = outcome
	case ctx.Err() == nil: // an interrupted entry has not failed
		e.Outcome, e.Err = Failed, err
	}
}

func (c *copier) copyNamespace(ctx context.Context, e *Entry) (Outcome, error) {
	if exists, err := namespaces.Exists(ctx, c.to, e.To); exists || err != nil {
		return Present, err
	}
	source, err := c.from.DescribeNamespace(ctx, &lancens.DescribeNamespaceRequest{ID: e.From})
	if err != nil || c.DryRun {
		return Copied, err
	}
	_, err = c.to.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: e.To, Properties: portable(source.Properties, namespaceKeys)})
	if errors.Is(err, lancens.ErrNamespaceAlreadyExists) {
		return Present, nil
	}
	return Copied, err
}

func (c *copier) copyTable(ctx context.Context, e *Entry) (Outcome, error) {
	source, err := describe(ctx, c.from, e.From)
	if err != nil {
		return Failed, err
	}
	e.Location = source.Location
	if present, err := c.hasTable(ctx, e); present || err != nil {
		return Present, err
	}
	if c.DryRun {
		return Copied, nil
	}
	_, err = c.to.RegisterTable(ctx, &lancens.RegisterTableRequest{ID: e.To, Location: e.Location, Properties: portable(source.Properties, tableKeys)})
	if errors.Is(err, lancens.ErrTableAlreadyExists) { // another copy may be running
		if present, clash := c.hasTable(ctx, e); present || clash != nil {
			return Present, clash
		}
	}
	return Copied, err
}

// hasTable reports whether the target has the entry. Another table under its
// name is an error.
func (c *copier) hasTable(ctx context.Context, e *Entry) (bool, error) {
	existing, err := describe(ctx, c.to, e.To)
	switch {
	case errors.Is(err, lancens.ErrTableNotFound), errors.Is(err, lancens.ErrNamespaceNotFound):
		return false, nil
	case err != nil:
		return false, err
	case !sameLocation(existing.Location, e.Location):
		return false, lancens.Errorf(lancens.ErrTableAlreadyExists, "%s is a different table, at %s", lancens.FormatID(e.To), existing.Location)
	}
	return true, nil
}

func describe(ctx context.Context, ns lancens.Namespace, id []string) (*lancens.DescribeTableResponse, error) {
	return ns.DescribeTable(ctx, &lancens.DescribeTableRequest{ID: id, VendCredentials: new(false)})
}

func sameLocation(a, b string) bool {
	first, errA := storage.ParseLocation(a)
	second, errB := storage.ParseLocation(b)
	return a == b || errA == nil && errB == nil && first == second
}

// The properties that describe an entry's place in one catalog. The catalogs of
// this module hide their markers, but other REST servers need not.
var (
	tableKeys = slices.Concat(propkey.Markers, propkey.TableLocations, propkey.Set{"external", "transient_lastddltime"})
	// A namespace's folder must not carry over: some catalogs delete it along
	// with the namespace.
	namespaceKeys = slices.Concat(propkey.NamespaceLocations, propkey.Set{"database.owner-type", "owner_type"})
)

func portable(properties map[string]string, local propkey.Set) map[string]string {
	kept := maps.Clone(properties)
	maps.DeleteFunc(kept, func(key, _ string) bool { return local.Has(key) })
	return kept
}
