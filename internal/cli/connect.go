package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/lancens/lancens"
)

// A target is what a CATALOG argument stands for.
type target struct {
	kind       string
	properties map[string]string
	profile    *profile // if it names one
}

// target resolves a CATALOG, and applies -p and then any further KEY=VALUE pairs.
func (a *app) target(catalog string, more ...string) (*target, error) {
	overrides, err := parsePairs(slices.Concat(a.properties, more))
	if err != nil {
		return nil, err
	}
	t, err := resolve(strings.TrimSpace(cmp.Or(catalog, os.Getenv("LANCENS_CATALOG"))))
	if err != nil {
		return nil, err
	}
	if t.profile != nil {
		dropOverridden(t.profile.settings, overrides) // so their secrets need not exist
		if t.properties, err = t.profile.properties(); err != nil {
			return nil, err
		}
	}
	dropOverridden(t.properties, overrides)
	maps.Copy(t.properties, overrides)
	return t, nil
}

// dropOverridden ignores letter case, as a connection does.
func dropOverridden[V any](settings map[string]V, overrides map[string]string) {
	for key := range overrides {
		maps.DeleteFunc(settings, func(old string, _ V) bool { return strings.EqualFold(old, key) })
	}
}

// resolve leaves the properties of a profile unread.
func resolve(catalog string) (*target, error) {
	scheme, _, isURL := strings.Cut(strings.ToLower(catalog), "://")
	switch {
	case isURL && (scheme == "http" || scheme == "https"):
		return &target{kind: "rest", properties: map[string]string{"uri": catalog}}, nil
	case isURL && scheme == "thrift":
		return &target{kind: "hive2", properties: map[string]string{"uri": catalog}}, nil
	case strings.ContainsAny(catalog, `/\`) || strings.HasPrefix(catalog, ".") || catalog == "~":
		return folder(catalog), nil
	}
	config, err := loadConfig()
	if err != nil {
		return nil, err
	}
	if p := config.profiles[cmp.Or(catalog, config.defaultName)]; p != nil {
		return p.target()
	}
	kind, err := lancens.LookupKind(cmp.Or(catalog, "dir"))
	switch info, statErr := os.Stat(catalog); {
	case err == nil && kind.Name == "dir":
		return folder("."), nil
	case err == nil:
		return &target{kind: kind.Name, properties: map[string]string{}}, nil
	case statErr == nil && info.IsDir():
		return folder(catalog), nil
	}
	return nil, hinted{
		lancens.Errorf(lancens.ErrInvalidInput, "%q is not a profile in %s, a kind or a folder", catalog, config.path),
		fmt.Sprintf(`Run "lancens profiles" or "lancens kinds" to see them, or write ./%s for a new folder.`, catalog),
	}
}

func folder(root string) *target {
	return &target{kind: "dir", properties: map[string]string{"root": root}}
}

// parsePairs reads KEY=VALUE arguments. Its error leaves the text out, since a
// secret may be in it.
func parsePairs(pairs []string) (map[string]string, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	parsed := map[string]string{}
	for i, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" {
			return nil, lancens.Errorf(lancens.ErrInvalidInput, "property %d is not of the form KEY=VALUE", i+1)
		}
		parsed[key] = strings.TrimSpace(value)
	}
	return parsed, nil
}

// isRemote reports whether a REST server's local paths are another machine's.
func (t *target) isRemote() bool {
	server, err := url.Parse(strings.TrimSpace(t.properties["uri"]))
	if t.kind != "rest" || err != nil {
		return false
	}
	address, _ := netip.ParseAddr(server.Hostname())
	return !address.IsLoopback() && !strings.EqualFold(server.Hostname(), "localhost")
}

func (t *target) storageOptions() map[string]string {
	options := map[string]string{}
	for key, value := range t.properties {
		if name, ok := strings.CutPrefix(key, "storage."); ok {
			options[name] = strings.TrimSpace(value)
		}
	}
	return options
}

// connect opens the catalog that the global flags name.
func (a *app) connect(ctx context.Context, options ...lancens.Option) (*lancens.Client, error) {
	t, err := a.target(a.catalog)
	if err != nil {
		return nil, err
	}
	return a.open(ctx, t, options...)
}

func (a *app) open(ctx context.Context, t *target, options ...lancens.Option) (*lancens.Client, error) {
	ns, err := lancens.Connect(ctx, t.kind, t.properties, append([]lancens.Option{lancens.WithLogger(a.logger())}, options...)...)
	if err != nil && t.profile != nil {
		err = fmt.Errorf("%s: %w", t.profile.blame(err), err)
	}
	if errors.Is(err, lancens.ErrInvalidInput) {
		err = hinted{err, fmt.Sprintf(`Run "lancens kinds %s" for its properties.`, t.kind)}
	}
	return ns, err
}
