package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
)

// An item is a name that a listing may show.
type item struct {
	name string
	entry
}

func (c *conn) listNamespaces(ctx context.Context, req *lancens.ListNamespacesRequest) (*lancens.ListNamespacesResponse, error) {
	id := c.fold(req.ID)
	if len(id) == 0 && c.UnlistedTop != "" {
		return nil, lancens.Errorf(lancens.ErrUnsupported, "%s", c.UnlistedTop)
	}
	names, next, err := c.page(ctx, pageRequest{token: req.PageToken, limit: req.Limit}, func() ([]item, error) {
		names, err := c.children(ctx, id)
		if err == nil && len(names) == 0 {
			_, err = c.namespace(ctx, id)
		}
		items := make([]item, len(names))
		for i, name := range names {
			items[i].name = name
		}
		return items, err
	})
	return &lancens.ListNamespacesResponse{Namespaces: names, PageToken: next}, err
}

func (c *conn) listTables(ctx context.Context, req *lancens.ListTablesRequest) (*lancens.ListTablesResponse, error) {
	id := c.fold(req.ID)
	return c.pageOfTables(ctx, req, func(scope Scope) ([]item, error) {
		entries, err := c.entries(ctx, id, scope)
		if err == nil && len(entries) == 0 {
			_, err = c.namespace(ctx, id)
		}
		return candidates(entries, func(e entry) string { return e.Name }), err
	})
}

func (c *conn) listAllTables(ctx context.Context, req *lancens.ListTablesRequest) (*lancens.ListTablesResponse, error) {
	return c.pageOfTables(ctx, req, func(scope Scope) ([]item, error) {
		namespaces, err := c.descend(ctx, nil, isMissing)
		if err != nil {
			return nil, err
		}
		entries, err := c.gather(ctx, namespaces, isMissing, func(ctx context.Context, id []string) ([]entry, error) {
			entries, err := c.entries(ctx, id, scope)
			return entries, about(id, err)
		})
		return candidates(entries, func(e entry) string { return lancens.JoinID(e.id) }), err
	})
}

// candidates returns the entries that may be Lance tables, with no more of each
// than a listing needs.
func candidates(entries []entry, name func(entry) string) []item {
	var items []item
	for _, e := range entries {
		if e.Format != Foreign {
			items = append(items, item{name(e), entry{e.id, &Table{Format: e.Format, Location: e.Location}}})
		}
	}
	return items
}

func (c *conn) pageOfTables(ctx context.Context, req *lancens.ListTablesRequest, fetch func(Scope) ([]item, error)) (*lancens.ListTablesResponse, error) {
	p, scope := pageRequest{token: req.PageToken, limit: req.Limit, writtenOnly: isFalse(req.IncludeDeclared)}, LanceNames
	if p.writtenOnly {
		scope = LanceTables
	}
	names, next, err := c.page(ctx, p, func() ([]item, error) { return fetch(scope) })
	return &lancens.ListTablesResponse{Tables: names, PageToken: next}, err
}

type pageRequest struct {
	token       string
	limit       int
	writtenOnly bool // leave out the tables that are only declared
}

// page returns the names after a token, and the next token, which is the last of
// them. It loads entries and looks at storage only as far as the page reaches.
func (c *conn) page(ctx context.Context, p pageRequest, fetch func() ([]item, error)) (names []string, next string, err error) {
	key := c.cursors.key(ctx, p)
	items, ok := c.cursors.take(key)
	if !ok {
		if items, err = fetch(); err != nil {
			return nil, "", err
		}
		items = slices.DeleteFunc(items, func(it item) bool { return it.name <= p.token })
		slices.SortFunc(items, func(a, b item) int { return strings.Compare(a.name, b.name) })
		items = slices.CompactFunc(items, func(a, b item) bool { return a.name == b.name })
	}
	// One name past the limit tells whether there is another page.
	for rest := items; len(rest) > 0 && (p.limit == 0 || len(names) <= p.limit); {
		n := len(rest)
		if p.limit > 0 && p.limit < n {
			n = min(n, max(p.limit+1-len(names), c.Concurrency))
		}
		shown, err := c.shown(ctx, rest[:n], p.writtenOnly)
		if err != nil {
			return nil, "", err
		}
		names, rest = append(names, shown...), rest[n:]
	}
	if p.limit == 0 || len(names) <= p.limit {
		return names, "", nil
	}
	key.token = names[p.limit-1]
	c.cursors.put(key, items[slices.IndexFunc(items, func(it item) bool { return it.name > key.token }):])
	return names[:p.limit], key.token, nil
}

// shown returns the names of the items that belong in a listing.
func (c *conn) shown(ctx context.Context, items []item, writtenOnly bool) ([]string, error) {
	needsIO := func(it item) bool { return it.Table != nil && (writtenOnly || it.Format == Unknown) }
	if !slices.ContainsFunc(items, needsIO) {
		names := make([]string, len(items))
		for i, it := range items {
			names[i] = it.name
		}
		return names, nil
	}
	return c.gather(ctx, items, isMissing, func(ctx context.Context, it item) ([]string, error) {
		if ok, err := c.isShown(ctx, it.entry, writtenOnly); !ok {
			return nil, about(it.id, err)
		}
		return []string{it.name}, nil
	})
}

func (c *conn) isShown(ctx context.Context, e entry, writtenOnly bool) (_ bool, err error) {
	t := e.Table
	switch {
	case writtenOnly && c.Vend != nil:
		t, err = c.vending(false)(ctx, e.id)
	case t.Format == Unknown:
		t, err = c.Driver.Table(ctx, e.id)
	}
	if err != nil || t.Format != Lance {
		return false, err
	}
	if !writtenOnly {
		return true, nil
	}
	if t.Location == "" {
		return false, nil
	}
	files, err := c.open(ctx, t)
	if err != nil {
		return false, err
	}
	return table.Dataset{Store: files.Store}.Exists(ctx)
}
