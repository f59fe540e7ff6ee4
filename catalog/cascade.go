package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/storage"
)

func (c *conn) dropNamespace(ctx context.Context, req *lancens.DropNamespaceRequest) (*lancens.DropNamespaceResponse, error) {
	id := c.fold(req.ID)
	if len(id) == 0 {
		return nil, errRoot
	}
	ns, err := c.namespace(ctx, id)
	if err == nil {
		err = c.removeNamespace(ctx, id, ns, req.Behavior == lancens.BehaviorCascade, &removal{})
	}
	switch {
	case err == nil:
		return &lancens.DropNamespaceResponse{Properties: ns.Properties}, nil
	case req.Mode == lancens.ModeSkip && errors.Is(err, lancens.ErrNamespaceNotFound):
		return nil, nil
	}
	return nil, err
}

func (c *conn) isPermanent(id []string) bool { return c.Permanent != nil && c.Permanent(id) }

func (c *conn) removeNamespace(ctx context.Context, id []string, ns *Namespace, cascade bool, r *removal) error {
	if err := c.checkChangeable(id); err != nil {
		return err
	}
	if c.isPermanent(id) {
		return lancens.Errorf(lancens.ErrInvalidInput, "the catalog does not let this namespace be dropped")
	}
	if !cascade {
		return c.removeIfEmpty(ctx, id, ns, r)
	}
	if err := c.emptyNamespace(ctx, id, ns, r); err != nil {
		return err
	}
	// A table may have come meanwhile, and some catalogs would take it along.
	err := c.removeIfEmpty(ctx, id, ns, r)
	if isMissing(err) {
		return err
	}
	return halfDone(err)
}

func (c *conn) removeIfEmpty(ctx context.Context, id []string, ns *Namespace, r *removal) error {
	if err := c.checkEmpty(ctx, id); err != nil {
		return err
	}
	if err := c.checkDeletes(ctx, ns, nil); err != nil {
		return err
	}
	defer c.cursors.invalidate()
	err := c.Driver.DropNamespace(ctx, id)
	if isUnclear(err) {
		if _, readErr := c.Driver.Namespace(ctx, id); isMissing(readErr) {
			err = nil
		}
	}
	if err == nil {
		r.namespaces = append(r.namespaces, removedNamespace{id, ns})
	}
	return err
}

// checkEmpty counts entries of every format, and stops at the first.
func (c *conn) checkEmpty(ctx context.Context, id []string) error {
	if c.holdsTables(id) {
		for t, err := range c.Driver.Tables(ctx, id, Everything) {
			if err != nil {
				return err
			}
			return notEmpty(child(id, t.Name), "")
		}
	}
	names, err := c.children(ctx, id)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !c.isPermanent(child(id, name)) {
			return notEmpty(child(id, name), "")
		}
		if err := c.checkEmpty(ctx, child(id, name)); err != nil {
			return err
		}
	}
	return nil
}

func notEmpty(content []string, why string) error {
	return lancens.Errorf(lancens.ErrNamespaceNotEmpty, "it holds %s%s", lancens.FormatID(content), why)
}

// emptyNamespace drops all that is in a namespace, once it has seen that all of
// it can go.
func (c *conn) emptyNamespace(ctx context.Context, id []string, ns *Namespace, r *removal) error {
	namespaces, err := c.descend(ctx, id, isMissing)
	if err != nil {
		return err
	}
	drops, err := c.planDrops(ctx, namespaces)
	if err != nil {
		return err
	}
	if err := c.checkDeletes(ctx, ns, drops); err != nil {
		return err
	}
	if err := c.dropAll(ctx, id, drops, r); err != nil {
		return err
	}
	for _, sub := range slices.Backward(namespaces[1:]) {
		if c.isPermanent(sub) {
			continue
		}
		subNS, err := c.Driver.Namespace(ctx, sub)
		if err == nil {
			err = c.removeNamespace(ctx, sub, subNS, false, r)
		}
		if err != nil && !isMissing(err) {
			return halfDone(about(sub, err))
		}
	}
	return nil
}

// planDrops is planDrop for all that is in some namespaces. It loads no entry twice.
func (c *conn) planDrops(ctx context.Context, namespaces [][]string) ([]*drop, error) {
	entries, err := c.listAll(ctx, namespaces, Everything, isMissing)
	if err != nil {
		return nil, err
	}
	// What the listing alone rules out spares the loads.
	if err := checkDroppable(slices.DeleteFunc(slices.Clone(entries), entry.isBareName)); err != nil {
		return nil, err
	}
	// No listing has a table's credentials.
	lacks := func(e entry) bool { return e.isBareName() || c.Vend != nil }
	if entries, err = c.complete(ctx, entries, lacks, c.vending(false), isMissing); err != nil {
		return nil, err
	}
	if err := checkDroppable(entries); err != nil {
		return nil, err
	}
	drops := make([]*drop, len(entries))
	return drops, c.each(ctx, len(entries), func(ctx context.Context, i int) (err error) {
		drops[i], err = c.planDrop(ctx, entries[i])
		return about(entries[i].id, err)
	})
}

func checkDroppable(entries []entry) error {
	for _, e := range entries {
		switch {
		case e.Format != Lance:
			return notEmpty(e.id, ", which is not known to be a Lance table; nothing was removed")
		case e.Managed:
			return notEmpty(e.id, ", whose files a catalog manages; nothing was removed")
		}
	}
	return nil
}

// checkDeletes refuses a drop that would make the catalog delete a file, other
// than those of the tables that are being dropped.
func (c *conn) checkDeletes(ctx context.Context, ns *Namespace, drops []*drop) error {
	if ns.Deletes == "" {
		return nil
	}
	refuse := func(code lancens.Code, why error) error {
		return lancens.Errorf(code, "the catalog would delete the folder %s, which %w", ns.Deletes, why)
	}
	folder, err := c.open(ctx, &Table{Location: ns.Deletes})
	if err != nil {
		return refuse(lancens.CodeOf(err), fmt.Errorf("cannot be seen to be empty: %w", err))
	}
	dropped := map[storage.Location]bool{}
	for _, d := range drops {
		dropped[d.files.Location] = true
	}
	// A local folder that is absent here is on the catalog's own disk.
	if path, local := folder.Location.FilePath(); local && !onThisDisk(path) {
		return refuse(lancens.ErrNamespaceNotEmpty, errors.New("is not on this machine, so it may hold files"))
	}
files:
	for object, err := range folder.Store.List(ctx, "", storage.ListOptions{Recursive: true}) {
		if err != nil {
			return refuse(lancens.CodeOf(err), fmt.Errorf("cannot be seen to be empty: %w", err))
		}
		for above := range ancestors(folder.Location.Join(object.Key)) {
			if dropped[above] {
				continue files
			}
		}
		return refuse(lancens.ErrNamespaceNotEmpty, fmt.Errorf("holds the file %q", object.Key))
	}
	return nil
}

func onThisDisk(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
