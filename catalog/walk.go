package catalog

import (
	"context"
	"slices"

	"github.com/lancens/lancens/internal/parallel"
)

// An entry is a table with its id.
type entry struct {
	id []string
	*Table
}

// each is [parallel.Each] within the catalog's bound on requests.
func (c *conn) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	return parallel.Each(ctx, c.Concurrency, n, do)
}

// gather concatenates, in order, what list returns for each of the inputs. One
// that fails with an error that skip accepts adds nothing.
func (c *conn) gather[In, Out any](ctx context.Context, inputs []In, skip func(error) bool, list func(context.Context, In) ([]Out, error)) ([]Out, error) {
	outputs := make([][]Out, len(inputs))
	err := c.each(ctx, len(inputs), func(ctx context.Context, i int) error {
		output, err := list(ctx, inputs[i])
		if err != nil && !skip(err) {
			return err
		}
		outputs[i] = output
		return nil
	})
	return slices.Concat(outputs...), err
}

// children returns the sorted names of a namespace's children.
func (c *conn) children(ctx context.Context, id []string) ([]string, error) {
	if !c.holdsNamespaces(id) {
		return nil, nil
	}
	var names []string
	for name, err := range c.Driver.Namespaces(ctx, id) {
		if err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// descend returns a namespace and all those below it, parents first.
func (c *conn) descend(ctx context.Context, top []string, skip func(error) bool) ([][]string, error) {
	var all [][]string
	for level := [][]string{top}; len(level) > 0; {
		all = append(all, level...)
		var err error
		level, err = c.gather(ctx, level, skip, func(ctx context.Context, id []string) (ids [][]string, _ error) {
			names, err := c.children(ctx, id)
			for _, name := range names {
				ids = append(ids, child(id, name))
			}
			return ids, err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// entries lists a namespace as the driver does.
func (c *conn) entries(ctx context.Context, namespace []string, scope Scope) ([]entry, error) {
	if !c.holdsTables(namespace) {
		return nil, nil
	}
	var entries []entry
	for t, err := range c.Driver.Tables(ctx, namespace, scope) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{child(namespace, t.Name), t})
	}
	return entries, nil
}

// listAll lists several namespaces.
func (c *conn) listAll(ctx context.Context, namespaces [][]string, scope Scope, skip func(error) bool) ([]entry, error) {
	return c.gather(ctx, namespaces, skip, func(ctx context.Context, namespace []string) ([]entry, error) {
		return c.entries(ctx, namespace, scope)
	})
}

func (e entry) isBareName() bool { return e.Format == Unknown }

// complete loads the listed entries that lack something, and keeps the others.
func (c *conn) complete(ctx context.Context, listed []entry, lacks func(entry) bool, load loader, skip func(error) bool) ([]entry, error) {
	return c.gather(ctx, listed, skip, func(ctx context.Context, e entry) (_ []entry, err error) {
		if lacks(e) {
			if e.Table, err = load(ctx, e.id); err != nil {
				return nil, about(e.id, err)
			}
		}
		return []entry{e}, nil
	})
}
