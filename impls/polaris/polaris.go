// Package polaris registers the kind "polaris": Lance tables as generic tables
// of Apache Polaris. A table's id is its catalog, the levels of its namespace,
// and its name.
package polaris

import (
	"context"
	"iter"
	"net/http"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog"
	"github.com/lancens/lancens/internal/catalogapi"
	"github.com/lancens/lancens/internal/icebergrest"
	"github.com/lancens/lancens/internal/transport"
)

const (
	keyEndpoint = "endpoint"
	keyRealm    = "realm"

	catalogAPI    = "/api/catalog"
	managementAPI = "/api/management"
	realmHeader   = "Polaris-Realm"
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
		Name:    "polaris",
		Summary: "Apache Polaris",
		Properties: transport.Properties(
			lancens.Property{Key: keyEndpoint, Aliases: []string{"uri"}, Required: true, Help: "The URL of the server, with or without " + catalogAPI + "."},
			lancens.Property{Key: keyRealm, Help: "The realm, if not the server's default."},
			catalogapi.VendingProperty,
			lancens.Property{Key: transport.KeyToken, Aliases: []string{"token"}},
			lancens.Property{
				Key: transport.KeyTokenURL, Default: catalogAPI + "/v1/oauth/tokens",
				Help: "The URL of the OAuth2 token endpoint, or its path on the server.",
			},
			lancens.Property{Key: transport.KeyScope, Default: "PRINCIPAL_ROLE:ALL"},
			lancens.Property{Key: transport.KeyReadTimeout, Default: "30000"},
		),
		Example: map[string]string{keyEndpoint: "http://localhost:8181", transport.KeyCredential: "id:secret"},
	}, func(_ context.Context, cfg *lancens.Config) (*catalog.Catalog, error) { return open(cfg, client) })
}

type driver struct{ *icebergrest.Client }

func open(cfg *lancens.Config, own *http.Client) (*catalog.Catalog, error) {
	settings := readSettings(cfg)
	settings.HTTPClient = own
	client, err := icebergrest.New(cfg, settings, icebergrest.Options{Base: catalogAPI})
	if err != nil {
		return nil, err
	}
	d := driver{client}
	c := &catalog.Catalog{
		Driver:         d,
		MinDepth:       3,
		FixedTop:       "a Polaris catalog comes with storage settings and roles; create or drop it with Polaris's own tools",
		CheckName:      icebergrest.CheckNewName,
		CheckNamespace: checkNamespace,
		Close:          client.Close,
	}
	if cfg.Bool(catalogapi.KeyVending) {
		c.Vend = icebergrest.Loader(d.load).Vending("Polaris-Generic-Table-Access-Delegation")
	}
	return c, nil
}

func readSettings(cfg *lancens.Config) transport.Settings {
	s := transport.Read(cfg)
	s.Endpoint = strings.TrimSuffix(strings.TrimRight(cfg.String(keyEndpoint), "/"), catalogAPI)
	if cfg.Has(keyRealm) {
		s.Headers[realmHeader] = cfg.String(keyRealm)
	}
	// The token endpoint needs the realm too, also where it was given as a header.
	for name, value := range s.Headers {
		if strings.EqualFold(name, realmHeader) {
			s.OAuth.Header = http.Header{realmHeader: {value}}
		}
	}
	return s
}

func checkNamespace(_ []string, ns *catalog.Namespace) error {
	for key := range ns.Properties {
		if strings.HasPrefix(key, "polaris.") {
			return lancens.Errorf(lancens.ErrInvalidInput, "the property %.100q has a prefix that Polaris reserves", key)
		}
	}
	return nil
}

// Namespaces lists the root through the management API, which takes a privilege
// that most principals lack.
func (d driver) Namespaces(ctx context.Context, parent []string) iter.Seq2[string, error] {
	if len(parent) > 0 {
		return d.Client.Namespaces(ctx, parent)
	}
	return catalogapi.Pages(func(string) (names []string, _ string, _ error) {
		var reply struct{ Catalogs []struct{ Name string } }
		err := d.Call(ctx, catalogapi.Namespace, transport.Request{Method: http.MethodGet, Path: managementAPI + "/v1/catalogs"}, nil, &reply)
		for _, c := range reply.Catalogs {
			names = append(names, c.Name)
		}
		return names, "", err
	})
}
