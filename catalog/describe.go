package catalog

import (
	"context"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/dataset"
)

func (c *conn) describeTable(ctx context.Context, req *lancens.DescribeTableRequest) (*lancens.DescribeTableResponse, error) {
	id, load := c.fold(req.ID), loader(c.Driver.Table)
	if !isFalse(req.VendCredentials) || dataset.NeedsStorage(req) {
		load = c.vending(isTrue(req.VendCredentials))
	}
	t, err := c.lookup(ctx, id, load)
	if err != nil {
		return nil, err
	}
	l, err := locate(t)
	if err != nil {
		return nil, err
	}
	resp := &lancens.DescribeTableResponse{Location: l.String(), Properties: c.visible(t.Properties)}
	ask := access.Request{Location: l, VendCredentials: req.VendCredentials, Identity: req.Identity, Vended: t.StorageOptions}
	if resp.StorageOptions, err = c.access.Options(ctx, ask); err != nil {
		return nil, err
	}
	return resp, dataset.Describe(ctx, id, req, resp, func() (dataset.Table, error) { return c.open(ctx, t) })
}

func (c *conn) tableExists(ctx context.Context, req *lancens.TableExistsRequest) (*lancens.TableExistsResponse, error) {
	if req.Version == 0 {
		_, err := c.lookup(ctx, c.fold(req.ID), c.Driver.Table)
		return nil, err
	}
	files, err := c.resolve(ctx, req.ID)
	if err != nil {
		return nil, err
	}
	return nil, files.CheckVersion(ctx, req.Version)
}

// resolve is the [dataset.Resolver] of the connection.
func (c *conn) resolve(ctx context.Context, id []string) (dataset.Table, error) {
	t, err := c.lookup(ctx, c.fold(id), c.vending(false))
	if err != nil {
		return dataset.Table{}, err
	}
	return c.open(ctx, t)
}

// open returns a table's storage. It sends no request.
func (c *conn) open(ctx context.Context, t *Table) (dataset.Table, error) {
	l, err := locate(t)
	if err != nil {
		return dataset.Table{}, err
	}
	store, err := c.access.Open(ctx, l, t.StorageOptions)
	return dataset.Table{Location: l, Store: store}, err
}
