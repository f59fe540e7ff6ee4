package dir

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
)

func (c *catalog) createNamespace(ctx context.Context, req *lancens.CreateNamespaceRequest) (*lancens.CreateNamespaceResponse, error) {
	if len(req.ID) == 0 {
		if req.Mode == lancens.ModeExistOk {
			return &lancens.CreateNamespaceResponse{}, nil
		}
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "the root namespace always exists, and cannot be created or replaced")
	}
	row := manifest.Row{Kind: manifest.Namespace, Metadata: encodeProperties(req.Properties)}
	var properties map[string]string
	err := c.update(ctx, func(w *write) error {
		switch old, err := w.Get(ctx, req.ID); {
		case err != nil:
			return err
		case old.Kind == manifest.Namespace && req.Mode == lancens.ModeExistOk:
			properties, err = decodeProperties(old)
			return err
		case old.Kind == manifest.Namespace && req.Mode == lancens.ModeOverwrite:
			if err := w.cascade(ctx, req.ID); err != nil {
				return err
			}
		default:
			if err := requireVacant(ctx, w.View, req.ID, lancens.ErrNamespaceAlreadyExists); err != nil {
				return err
			}
		}
		w.Put(req.ID, row)
		properties = maps.Clone(req.Properties)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &lancens.CreateNamespaceResponse{Properties: properties}, nil
}

// namespace returns the latest view, and the row of a namespace that must be in it.
func (c *catalog) namespace(ctx context.Context, id []string) (manifest.View, manifest.Row, error) {
	v, err := c.view(ctx)
	if err != nil {
		return v, manifest.Row{}, err
	}
	row, err := requireNamespace(ctx, v, id)
	return v, row, err
}

func (c *catalog) describeNamespace(ctx context.Context, req *lancens.DescribeNamespaceRequest) (*lancens.DescribeNamespaceResponse, error) {
	_, row, err := c.namespace(ctx, req.ID)
	if err != nil {
		return nil, err
	}
	properties, err := decodeProperties(row)
	return &lancens.DescribeNamespaceResponse{Properties: properties}, err
}

func (c *catalog) namespaceExists(ctx context.Context, req *lancens.NamespaceExistsRequest) (*lancens.NamespaceExistsResponse, error) {
	_, _, err := c.namespace(ctx, req.ID)
	return &lancens.NamespaceExistsResponse{}, err
}

func (c *catalog) dropNamespace(ctx context.Context, req *lancens.DropNamespaceRequest) (*lancens.DropNamespaceResponse, error) {
	if len(req.ID) == 0 {
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "the root namespace cannot be dropped")
	}
	var row manifest.Row
	err := c.update(ctx, func(w *write) (err error) {
		if row, err = requireNamespace(ctx, w.View, req.ID); err != nil {
			return err
		}
		if req.Behavior != lancens.BehaviorCascade {
			if err := requireEmpty(ctx, w.View, req.ID); err != nil {
				return err
			}
		}
		return w.cascade(ctx, req.ID)
	})
	switch {
	case err == nil:
		return &lancens.DropNamespaceResponse{Properties: formerProperties(row)}, nil
	case req.Mode == lancens.ModeSkip && errors.Is(err, lancens.ErrNamespaceNotFound):
		return &lancens.DropNamespaceResponse{}, nil
	}
	return nil, err
}

func requireEmpty(ctx context.Context, v manifest.View, id []string) error {
	for _, kind := range []manifest.Kind{manifest.Table, manifest.Namespace} {
		names, err := v.Children(ctx, id, kind, "", 1)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			return lancens.Errorf(lancens.ErrNamespaceNotEmpty, "it holds the %s %.300q", kind, names[0])
		}
	}
	return nil
}

// cascade drops a namespace with all that it holds.
func (w *write) cascade(ctx context.Context, id []string) error {
	child := func(name string) []string { return append(slices.Clip(id), name) }
	tables, err := w.Children(ctx, id, manifest.Table, "", 0)
	if err != nil {
		return err
	}
	for _, name := range tables {
		e, err := w.require(ctx, w.View, child(name))
		if err != nil {
			return err
		}
		if err := w.remove(ctx, e, deleteFiles); err != nil {
			return err
		}
	}
	namespaces, err := w.Children(ctx, id, manifest.Namespace, "", 0)
	if err != nil {
		return err
	}
	for _, name := range namespaces {
		if err := w.cascade(ctx, child(name)); err != nil {
			return err
		}
	}
	w.Delete(id)
	return nil
}
