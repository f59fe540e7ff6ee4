package iceberg

import (
	"cmp"
	"context"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/iceberg/internal/signing"
	"github.com/lancens/lancens/internal/catalogapi"
	"github.com/lancens/lancens/internal/transport"
)

const (
	keyEndpoint  = "endpoint"
	keyWarehouse = "warehouse"
	keyPrefix    = "prefix"
	keyNested    = "nested_namespaces"
)

var properties = append(transport.Properties(
	lancens.Property{Key: keyEndpoint, Aliases: []string{"uri"}, Required: true, Help: "The URL of the catalog, up to /v1."},
	lancens.Property{Key: keyWarehouse, Help: "The names of the warehouses, separated by commas. Unset, any name is tried, and none is listed."},
	lancens.Property{Key: keyWarehouse + ".*", Help: "A warehouse that the server knows by an ARN or a URL, under a name of your own."},
	lancens.Property{Key: keyPrefix, Help: "The path between /v1 and the routes, unless the server overrides it."},
	lancens.Property{
		Key: keyNested, Type: lancens.TypeBool,
		Help: "Whether the server has namespaces within namespaces. Unset, all have except Unity Catalog.",
	},
	catalogapi.VendingProperty,
	lancens.Property{Key: transport.KeyToken, Aliases: []string{"token"}},
	lancens.Property{Key: transport.KeyTokenURL, Default: "/v1/oauth/tokens", Help: "The URL of the OAuth2 token endpoint, or its path below the catalog's."},
	lancens.Property{Key: transport.KeyScope, Default: "catalog"},
	lancens.Property{Key: transport.KeyReadTimeout, Default: "30000"},
), signing.Properties...)

func readSettings(ctx context.Context, cfg *lancens.Config) (s transport.Settings, err error) {
	s = transport.Read(cfg)
	s.Endpoint = strings.TrimSuffix(strings.TrimRight(cfg.String(keyEndpoint), "/"), "/v1")
	s.Sign, err = signing.Open(ctx, cfg)
	return s, err
}

// readWarehouses maps the first levels of ids to what the server calls them.
func readWarehouses(cfg *lancens.Config) map[string]string {
	warehouses := cfg.Prefixed(keyWarehouse + ".")
	for name := range strings.SplitSeq(cfg.String(keyWarehouse), ",") {
		if name = strings.TrimSpace(name); name != "" {
			warehouses[name] = cmp.Or(warehouses[name], name)
		}
	}
	return warehouses
}

// nests cannot ask the server, whose config does not say.
func nests(cfg *lancens.Config) bool {
	if cfg.Has(keyNested) {
		return cfg.Bool(keyNested)
	}
	return !strings.Contains(cfg.String(keyEndpoint), "/unity-catalog/iceberg")
}
