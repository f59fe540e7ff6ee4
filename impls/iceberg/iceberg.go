// Package iceberg registers the kind "iceberg": Lance tables in an Iceberg REST
// catalog. A table's id is its warehouse, the levels of its namespace, and its
// name.
//
// Each table is an empty Iceberg table at the dataset's location, with the
// property table_type=lance. Iceberg knows nothing of the files there, so its
// orphan-file clean-up must skip these tables.
//
// For AWS's endpoints, also import [github.com/lancens/lancens/impls/iceberg/sigv4].
package iceberg

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog"
	"github.com/lancens/lancens/internal/catalogapi"
	"github.com/lancens/lancens/internal/icebergrest"
)

func init() { lancens.Register(kind(nil)) }

// Connect is [lancens.Connect] over the caller's own HTTP client, whose pool,
// proxy and TLS settings then apply. The tls.* properties must be unset. Closing
// the connection leaves the HTTP client open.
func Connect(ctx context.Context, client *http.Client, properties map[string]string, options ...lancens.Option) (*lancens.Client, error) {
	return kind(client).Connect(ctx, properties, options...)
}

func kind(client *http.Client) lancens.Kind {
	return icebergrest.Kind(lancens.Kind{
		Name:       "iceberg",
		Summary:    "An Iceberg REST catalog",
		Properties: properties,
		Example:    map[string]string{keyEndpoint: "http://localhost:8181", keyWarehouse: "lake"},
	}, func(ctx context.Context, cfg *lancens.Config) (*catalog.Catalog, error) {
		return open(ctx, cfg, client)
	})
}

type driver struct {
	*icebergrest.Client
	warehouses []string
}

func open(ctx context.Context, cfg *lancens.Config, own *http.Client) (*catalog.Catalog, error) {
	settings, err := readSettings(ctx, cfg)
	if err != nil {
		return nil, err
	}
	settings.HTTPClient = own
	warehouses := readWarehouses(cfg)
	client, err := icebergrest.New(cfg, settings, icebergrest.Options{Prefix: cfg.String(keyPrefix), Warehouses: warehouses})
	if err != nil {
		return nil, err
	}
	d := &driver{client, slices.Collect(maps.Keys(warehouses))}
	c := &catalog.Catalog{
		Driver:    d,
		MinDepth:  3,
		FixedTop:  "the Iceberg REST protocol cannot create or drop a warehouse; use the server's own tools",
		CheckName: icebergrest.CheckNewName,
		Reserved:  reserved,
		Rename:    d.rename,
		Close:     client.Close,
	}
	if !nests(cfg) {
		c.MaxDepth = c.MinDepth
	}
	if len(warehouses) == 0 {
		c.UnlistedTop = "the Iceberg REST protocol cannot list warehouses; name them in the property " + keyWarehouse
	}
	if cfg.Bool(catalogapi.KeyVending) {
		c.Vend = icebergrest.Loader(d.LoadTable).Vending("X-Iceberg-Access-Delegation")
	}
	return c, nil
}

func (d *driver) Namespaces(ctx context.Context, parent []string) iter.Seq2[string, error] {
	if len(parent) > 0 {
		return d.Client.Namespaces(ctx, parent)
	}
	return catalogapi.Pages(func(string) ([]string, string, error) { return d.warehouses, "", nil })
}
