package access_test

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage"
)

type options = map[string]string

// The scheme fake:// has a store that keeps its options, and a vendor whose key
// spells out its grant. The tests share them, so none is parallel.
var (
	opened      *access.Access
	vendorCalls atomic.Int64
)

type fakeStore struct {
	storage.Store
	options options
	closed  bool
}

func (s *fakeStore) Close() error {
	s.closed = true
	return nil
}

type fakeVendor struct{ life time.Duration }

func (v fakeVendor) Vend(ctx context.Context, g vending.Grant) (vending.Credentials, error) {
	vendorCalls.Add(1)
	time.Sleep(time.Second)
	if g.Token == "outage" {
		return vending.Credentials{}, storage.ErrUnavailable
	}
	key := strings.TrimSpace(fmt.Sprint(g.Location.Key(), " ", g.Permission, " ", g.Token))
	return vending.Credentials{Options: options{"aws_access_key_id": key}, Expires: time.Now().Add(v.life)}, ctx.Err()
}

func init() {
	storage.Register("fake", func(_ context.Context, _ storage.Location, o options) (storage.Store, error) {
		return &fakeStore{options: o}, nil
	})
	vending.Register("fake", func(_ context.Context, c vending.Config) (vending.Vendor, error) {
		return fakeVendor{c.AWS.Duration}, nil
	})
	lancens.Register(lancens.Kind{
		Name:       "access",
		Properties: append([]lancens.Property{{Key: "root"}}, access.Properties...),
		Open: func(_ context.Context, cfg *lancens.Config) (_ *lancens.Backend, err error) {
			opened, err = access.New(cfg)
			return &lancens.Backend{}, err
		},
	})
}

// connect configures an endpoint, a key and another secret, and more.
func connect(t *testing.T, more options) *access.Access {
	t.Helper()
	properties := options{"storage.Endpoint": "https://s3", "storage.access_key_id": "own", "storage.custom": "hidden"}
	maps.Copy(properties, more)
	expect.Call(lancens.Connect(t.Context(), "access", properties)).OK(t)
	vendorCalls.Store(0)
	return opened
}

func at(location string) storage.Location {
	l, _ := storage.ParseLocation(location)
	return l
}

func millisFromNow(d time.Duration) string {
	return strconv.FormatInt(time.Now().Add(d).UnixMilli(), 10)
}

func TestWhoSeesWhat(t *testing.T) {
	var (
		input   = options{"vend_input_storage_options": "true"}
		refresh = options{"vend_input_storage_options": "true", "vend_input_storage_options_refresh_interval_millis": "5000"}
		vendor  = options{"credential_vendor.enabled": "true", "credential_vendor.permission": "Admin"}
		both    = options{"credential_vendor.enabled": "true", "vend_input_storage_options": "true"}
		vended  = options{"aws_secret_access_key": "theirs", "aws_endpoint": "https://theirs"}
		public  = options{"Endpoint": "https://s3"}
	)
	// A bubble's clock starts at the year 2000, and the vendor takes a second.
	const inAnHour, inFiveSeconds = "946688401000", "946684805000"
	for _, test := range []struct {
		name       string
		properties options
		readOnly   bool
		request    access.Request
		want       options
	}{
		{"by default, only public keys", nil, false, access.Request{VendCredentials: new(true)}, public},
		{"no endpoint that holds a password", options{"storage.Endpoint": "https://u:p@s3"}, false, access.Request{}, nil},
		{"the connection's secrets, when configured", input, false, access.Request{},
			options{"Endpoint": "https://s3", "access_key_id": "own", "custom": "hidden"}},
		{"with a time to ask again", refresh, false, access.Request{},
			options{"Endpoint": "https://s3", "access_key_id": "own", "custom": "hidden", "expires_at_millis": inFiveSeconds}},
		{"never when declined", both, false, access.Request{VendCredentials: new(false)}, public},
		{"never to a reader", refresh, true, access.Request{}, public},
		{"a vendor's key beside the endpoint", vendor, false, access.Request{},
			options{"Endpoint": "https://s3", "aws_access_key_id": "t 2", "expires_at_millis": inAnHour}},
		{"a read-only key for a reader", vendor, true, access.Request{},
			options{"Endpoint": "https://s3", "aws_access_key_id": "t 0", "expires_at_millis": inAnHour}},
		{"a vendor's key in place of the connection's", both, false, access.Request{},
			options{"Endpoint": "https://s3", "aws_access_key_id": "t 0", "expires_at_millis": inAnHour, "custom": "hidden"}},
		{"no vendor for local files", vendor, false, access.Request{Location: at("/t")}, public},
		{"the catalog's credentials before the vendor's", vendor, false, access.Request{Vended: vended}, vended},
		{"the catalog's endpoint alone, when declined", nil, false, access.Request{Vended: vended, VendCredentials: new(false)},
			options{"aws_endpoint": "https://theirs"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx := t.Context()
				if test.readOnly {
					ctx = lancens.WithReadOnly(ctx)
				}
				if test.request.Location.IsZero() {
					test.request.Location = at("fake://b/t")
				}
				got, err := connect(t, test.properties).Options(ctx, test.request)
				expect.NoError(t, err)
				expect.Equal(t, got, test.want)
			})
		})
	}
}

func TestClientsAreSharedAndBounded(t *testing.T) {
	a := connect(t, options{"storage.token": "own session"})
	open := func(vended options) *fakeStore {
		s, err := a.Open(t.Context(), at("fake://b"), vended)
		expect.NoError(t, err)
		return s.(*fakeStore)
	}
	vended := options{"aws_access_key_id": "theirs"}
	own, theirs := open(nil), open(vended)
	if own != open(nil) || theirs != open(vended) || own == theirs {
		t.Error("want one client for each set of credentials")
	}
	// Vended credentials replace all of the connection's.
	expect.Equal(t, theirs.options, options{"Endpoint": "https://s3", "custom": "hidden", "aws_access_key_id": "theirs"})
	var last *fakeStore
	for i := range 100 {
		last = open(options{"aws_access_key_id": strconv.Itoa(i)})
	}
	if !own.closed || last.closed {
		t.Error("want the oldest client closed, and the newest open")
	}
	if err := a.Close(); err != nil || !last.closed {
		t.Errorf("Close = %v, and left a client open", err)
	}
}
