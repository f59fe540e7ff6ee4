package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expiring"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage"
)

const (
	// maxCached bounds the cached credentials, which take up to 4 KB each.
	maxCached = 4096

	// Credentials are reused for half their life, if that is within these bounds.
	shortestReuse = time.Minute
	longestReuse  = 30 * time.Minute
)

// cloudSchemes are those that have a vendor once their package is imported.
var cloudSchemes = []string{"s3", "gs", "az", "abfss"}

// vendors picks the vendor of a location, and caches what it gives.
type vendors struct {
	config     vending.Config
	permission vending.Permission
	salt       string
	apiKeys    map[string]vending.Permission

	mu       sync.Mutex
	byScheme map[string]vending.Vendor

	// Credentials wait in pending until they have been vended, so that failures
	// push no good ones out of the cache.
	pending map[grantKey]*credentials
	cache   *lru.Cache[grantKey, *credentials] // nil if disabled
}

// credentials are vended storage options, which expire when they may no longer
// be handed out.
type credentials = expiring.Value[map[string]string]

// A grantKey is a [vending.Grant] without the caller's secret.
type grantKey struct {
	location   storage.Location
	permission vending.Permission
	token      [sha256.Size]byte
}

func newVendors(cfg *lancens.Config) (*vendors, error) {
	v := &vendors{
		config:     vendorConfig(cfg),
		permission: permissionNamed(cfg.String(keyPermission)),
		salt:       cfg.String(keyAPIKeySalt),
		apiKeys:    apiKeys(cfg),
		byScheme:   map[string]vending.Vendor{},
		pending:    map[grantKey]*credentials{},
	}
	var err error
	if cfg.Bool(keyCache) {
		if v.cache, err = lru.New[grantKey, *credentials](maxCached); err != nil {
			return nil, err
		}
	}
	// Where the kind has a root, a mistake in its cloud's properties shows at connect.
	if cfg.Has("root") {
		if root, parseErr := storage.ParseLocation(cfg.String("root")); parseErr == nil {
			_, err = v.vendor(context.Background(), root)
		}
	}
	return v, err
}

// vendor returns nil for a scheme that has none, as local files have not.
func (v *vendors) vendor(ctx context.Context, l storage.Location) (vending.Vendor, error) {
	scheme := l.Scheme()
	factory := vending.For(scheme)
	if factory == nil {
		if !slices.Contains(cloudSchemes, scheme) {
			return nil, nil
		}
		_, err := storage.Open(ctx, l, nil) // its error names the import to add
		return nil, err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if vendor, ok := v.byScheme[scheme]; ok {
		return vendor, nil
	}
	vendor, err := factory(ctx, v.config)
	if err == nil {
		v.byScheme[scheme] = vendor
	}
	return vendor, err
}

// vend returns credentials as storage options, which the caller must not change.
func (v *vendors) vend(ctx context.Context, r Request) (map[string]string, error) {
	vendor, err := v.vendor(ctx, r.Location)
	if vendor == nil || err != nil {
		return nil, err
	}
	grant, err := v.grant(ctx, r)
	if err != nil {
		return nil, err
	}
	fetch := func(ctx context.Context) (map[string]string, time.Time, error) {
		fresh, err := vendor.Vend(ctx, grant)
		if err != nil {
			return nil, time.Time{}, err
		}
		reuse := min(time.Until(fresh.Expires)/2, longestReuse)
		if reuse < shortestReuse {
			reuse = 0
		}
		return withExpiry(fresh.Options, fresh.Expires), time.Now().Add(reuse), nil
	}
	if v.cache == nil {
		options, _, err := fetch(ctx)
		return options, err
	}
	return v.cached(ctx, grantKey{grant.Location, grant.Permission, sha256.Sum256([]byte(grant.Token))}, fetch)
}

// cached returns the credentials that all callers with one grant share.
func (v *vendors) cached(ctx context.Context, key grantKey, fetch expiring.Fetch[map[string]string]) (map[string]string, error) {
	v.mu.Lock()
	shared, ok := v.cache.Get(key)
	if !ok {
		shared = cmp.Or(v.pending[key], new(credentials))
		v.pending[key] = shared
	}
	v.mu.Unlock()
	return shared.GetWith(ctx, func(ctx context.Context) (map[string]string, time.Time, error) {
		options, until, err := fetch(ctx)
		v.mu.Lock()
		defer v.mu.Unlock()
		delete(v.pending, key)
		if err == nil {
			v.cache.Add(key, shared)
		}
		return options, until, err
	})
}

// grant decides what a caller's credentials may do.
func (v *vendors) grant(ctx context.Context, r Request) (vending.Grant, error) {
	grant := vending.Grant{Location: r.Location, Permission: v.permission}
	if r.Location.Key() == "" {
		return grant, lancens.Errorf(lancens.ErrInvalidInput, "the table's location is a whole bucket, and its credentials would open every table there")
	}
	switch id := r.Identity; {
	case id == nil:
	case id.AuthToken != "":
		grant.Token = id.AuthToken
	case id.APIKey != "" && len(v.apiKeys) > 0:
		hash := sha256.Sum256([]byte(id.APIKey + ":" + v.salt))
		var known bool
		if grant.Permission, known = v.apiKeys[hex.EncodeToString(hash[:])]; !known {
			return grant, lancens.Errorf(lancens.ErrUnauthenticated, "the API key is not among those of %s*", apiKeyPrefix)
		}
	}
	if lancens.IsReadOnly(ctx) {
		grant.Permission = vending.Read
	}
	return grant, nil
}
