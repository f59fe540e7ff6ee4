// Package unity registers the kind "unity": Lance tables as external tables of
// Unity Catalog, open source or on Databricks. A table's id is its catalog, its
// schema and its name.
package unity

import (
	"context"
	"net/http"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog"
	"github.com/lancens/lancens/internal/catalogapi"
)

func init() { lancens.Register(kind(login{})) }

// A Workspace is a Databricks workspace and a way to log in to it. The Databricks
// SDK's Config has both, by these names, for every login that the SDK knows.
type Workspace struct {
	Host string

	// Authenticate adds the credentials to each request.
	Authenticate func(*http.Request) error
}

// Connect is [lancens.Connect] for a Databricks workspace with the caller's own
// login. The properties are those of the kind, except for endpoint.
func Connect(ctx context.Context, w Workspace, properties map[string]string, options ...lancens.Option) (*lancens.Client, error) {
	if strings.TrimSpace(w.Host) == "" || w.Authenticate == nil {
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "unity.Connect needs a workspace with both Host and Authenticate")
	}
	return kind(login{host: w.Host, authenticate: w.Authenticate}).Connect(ctx, properties, options...)
}

const noSharing = "with authorization on, Unity Catalog lets no two tables share a location; deregister the table, and register it under its new id"

func kind(given login) lancens.Kind {
	k := catalog.Kind(lancens.Kind{
		Name:       "unity",
		Summary:    "Unity Catalog, open source or on Databricks",
		Properties: properties,
		Example:    map[string]string{keyEndpoint: "http://localhost:8080", "root": "s3://bucket/lance"},
	}, func(_ context.Context, cfg *lancens.Config) (*catalog.Catalog, error) { return open(cfg, given) })
	openBackend := k.Open
	k.Open = func(ctx context.Context, cfg *lancens.Config) (*lancens.Backend, error) {
		b, err := openBackend(ctx, cfg)
		if err == nil && logsIn(cfg) {
			b.Refuse(lancens.OpRenameTable, noSharing, "new_namespace_id")
		}
		return b, err
	}
	return k
}

type driver struct {
	api        *catalogapi.Client
	apiPath    string
	catalog    string // the only one that the root lists, if set
	databricks bool
}

func open(cfg *lancens.Config, given login) (*catalog.Catalog, error) {
	d := &driver{apiPath: strings.TrimRight("/"+strings.Trim(cfg.String(keyAPIPath), "/"), "/"), catalog: cfg.String(keyCatalog)}
	settings, err := d.configure(cfg, given)
	if err != nil {
		return nil, err
	}
	if d.api, err = catalogapi.New(settings, classify); err != nil {
		return nil, err
	}
	c := &catalog.Catalog{
		Driver: d, MinDepth: 3, MaxDepth: 3, FoldsCase: d.databricks,
		CheckName: func(id []string, _ bool) error { return checkNames(id) },
		Close:     d.api.Close,
	}
	if d.databricks {
		c.NoRename = "Databricks' API has no rename, and lets no two tables share a location; use ALTER TABLE, or deregister and register"
	} else {
		c.Rename, c.RenameLimit = d.rename, "one step within a schema, on Unity Catalog 0.6 and 0.7"
		if logsIn(cfg) {
			c.NoRename = noSharing
		}
	}
	if cfg.Bool(catalogapi.KeyVending) {
		c.Vend = d.vend
	}
	return c, nil
}
