package hive

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/metastore"
	"github.com/lancens/lancens/internal/transport"
)

const (
	schemeThrift    = "thrift"
	defaultPort     = "9083"
	defaultHTTPPath = "/metastore"
)

// connect returns the transport that the properties describe, and the name of
// the user whom it acts as.
func connect(cfg *lancens.Config) (t metastore.Transport, owner string, err error) {
	uris, err := parseURIs(cfg.String(keyURI))
	if err != nil {
		return nil, "", err
	}
	shared := transport.Read(cfg)
	dialer := metastore.Dialer{ConnectTimeout: shared.ConnectTimeout, ReadTimeout: shared.ReadTimeout}
	if cfg.Bool(keyCompact) {
		dialer.Protocol = metastore.Compact
	}
	name, groups, _ := strings.Cut(cfg.String(keyUGI), ":")
	dialer.User, dialer.Groups = strings.TrimSpace(name), splitList(groups)
	if cfg.Has(keyUGI) && dialer.User == "" {
		return nil, "", fmt.Errorf("the property %s names no user", keyUGI)
	}
	if uris[0].Scheme == schemeThrift {
		return connectSockets(cfg, shared, dialer, uris)
	}

	if auth(cfg) != authNone || cfg.Bool(keyFramed) {
		return nil, "", errors.New("HTTP mode has no SASL login and no framing; use auth_token, OAuth2 or a header")
	}
	if cfg.Bool(keyTLS) && slices.ContainsFunc(uris, func(u *url.URL) bool { return u.Scheme == "http" }) {
		return nil, "", fmt.Errorf("%s is set, so the URI must start with https", keyTLS)
	}
	owner = cmp.Or(dialer.User, localUser())
	t, err = metastore.NewHTTP(shared, dialer.Protocol, uris, owner)
	return t, owner, err
}

func connectSockets(cfg *lancens.Config, shared transport.Settings, dialer metastore.Dialer, uris []*url.URL) (t metastore.Transport, owner string, err error) {
	if shared.Token != "" || shared.OAuth.IsSet() {
		return nil, "", errors.New("a token needs HTTP mode, but the URI starts with thrift")
	}
	if cfg.Bool(keyTLS) || !cfg.Has(keyTLS) && cmp.Or(shared.TLS.CAFile, shared.TLS.CertFile, shared.TLS.KeyFile) != "" {
		if dialer.TLS, err = shared.TLS.Load(cfg.Logger); err != nil {
			return nil, "", err
		}
	}
	if owner, err = addLayer(cfg, &dialer); err != nil {
		return nil, "", err
	}
	size := cfg.Int(keyPoolSize)
	if size == 0 {
		return nil, "", fmt.Errorf("the property %s must be at least 1", keyPoolSize)
	}
	addrs := make([]string, len(uris))
	for i, u := range uris {
		addrs[i] = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
	}
	t, err = metastore.NewPool(dialer, addrs, int32(min(size, math.MaxInt32)), shared.MaxRetries)
	return t, cmp.Or(owner, localUser()), err
}

func splitList(list string) []string {
	items := strings.Split(list, ",")
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// parseURIs returns at least one URI. Its errors quote none, as one may hold a password.
func parseURIs(list string) (uris []*url.URL, err error) {
	for _, text := range splitList(list) {
		if !strings.Contains(text, "://") {
			text = schemeThrift + "://" + text
		}
		u, err := url.Parse(text)
		if err != nil || u.Hostname() == "" || u.User != nil || u.RawQuery != "" || !slices.Contains([]string{schemeThrift, "http", "https"}, u.Scheme) {
			return nil, errURI
		}
		if _, err := strconv.ParseUint(cmp.Or(u.Port(), defaultPort), 10, 16); err != nil {
			return nil, errURI
		}
		if len(uris) > 0 && (u.Scheme == schemeThrift) != (uris[0].Scheme == schemeThrift) {
			return nil, fmt.Errorf("the property %s mixes thrift and HTTP", keyURI)
		}
		u.Path = cmp.Or(strings.TrimRight(u.Path, "/"), defaultHTTPPath)
		uris = append(uris, u)
	}
	if len(uris) == 0 {
		return nil, errURI
	}
	return uris, nil
}

var errURI = errors.New("the property uri is not a list of thrift://HOST:PORT, or of http(s)://HOST:PORT/PATH")
