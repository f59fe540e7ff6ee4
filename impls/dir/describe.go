package dir

import (
	"context"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/dataset"
	"github.com/lancens/lancens/storage"
)

func (c *catalog) describeTable(ctx context.Context, req *lancens.DescribeTableRequest) (*lancens.DescribeTableResponse, error) {
	e, err := c.lookup(ctx, req.ID)
	if err != nil {
		return nil, err
	}
	folder, err := e.folder()
	if err != nil {
		return nil, err
	}
	location := c.root.Join(folder)
	resp := &lancens.DescribeTableResponse{Location: location.String(), ManagedVersioning: c.tracking}
	if resp.Properties, err = decodeProperties(e.Row); err != nil {
		return nil, err
	}
	resp.StorageOptions, err = c.access.Options(ctx, access.Request{Location: location, VendCredentials: req.VendCredentials, Identity: req.Identity})
	if err != nil {
		return nil, err
	}
	return resp, dataset.Describe(ctx, req.ID, req, resp, func() (dataset.Table, error) { return c.tableAt(folder), nil })
}

func (c *catalog) tableExists(ctx context.Context, req *lancens.TableExistsRequest) (*lancens.TableExistsResponse, error) {
	if req.Version == 0 {
		_, err := c.lookup(ctx, req.ID)
		return &lancens.TableExistsResponse{}, err
	}
	t, err := c.resolve(ctx, req.ID)
	if err != nil {
		return nil, err
	}
	return &lancens.TableExistsResponse{}, t.CheckVersion(ctx, req.Version)
}

// resolve is the catalog's [dataset.Resolver].
func (c *catalog) resolve(ctx context.Context, id []string) (dataset.Table, error) {
	e, err := c.lookup(ctx, id)
	if err != nil {
		return dataset.Table{}, err
	}
	folder, err := e.folder()
	return c.tableAt(folder), err
}

func (c *catalog) tableAt(folder string) dataset.Table {
	return dataset.Table{Location: c.root.Join(folder), Store: storage.Sub(c.store, folder)}
}
