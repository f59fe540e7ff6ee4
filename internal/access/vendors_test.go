package access_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/expect"
)

var vendingOn = options{"credential_vendor.enabled": "true", "credential_vendor.permission": "write"}

func vend(ctx context.Context, a *access.Access, location string, id lancens.Identity) (options, error) {
	return a.Options(ctx, access.Request{Location: at(location), Identity: &id})
}

func TestCredentialsAreNeverAnotherCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		properties := maps.Clone(vendingOn)
		properties["credential_vendor.api_key_salt"] = "salt"
		properties[fmt.Sprintf("credential_vendor.api_key_hash.%X", sha256.Sum256([]byte("boss:salt")))] = "admin"
		a, header := connect(t, properties), strings.Repeat("h", 100)
		reader := lancens.WithReadOnly(t.Context())
		for range 2 {
			for want, ask := range map[string]func() (options, error){
				"t 1":  func() (options, error) { return vend(t.Context(), a, "fake://b/t", lancens.Identity{}) },
				"t2 1": func() (options, error) { return vend(t.Context(), a, "fake://b/t2", lancens.Identity{}) },
				"t 2":  func() (options, error) { return vend(t.Context(), a, "fake://b/t", lancens.Identity{APIKey: "boss"}) },
				"t 0":  func() (options, error) { return vend(reader, a, "fake://b/t", lancens.Identity{APIKey: "boss"}) },
				"t 1 " + header + "a": func() (options, error) {
					return vend(t.Context(), a, "fake://b/t", lancens.Identity{AuthToken: header + "a"})
				},
				"t 1 " + header + "b": func() (options, error) {
					return vend(t.Context(), a, "fake://b/t", lancens.Identity{AuthToken: header + "b"})
				},
			} {
				got, err := ask()
				if got["aws_access_key_id"] != want || err != nil {
					t.Errorf("got %v, %v, want the key %q", got, err, want)
				}
				clear(got) // which must not reach the cache
			}
		}
		if n := vendorCalls.Load(); n != 6 {
			t.Errorf("the vendor was called %d times, want once for each caller", n)
		}
		if _, err := vend(t.Context(), a, "fake://b/t", lancens.Identity{APIKey: "guess"}); !errors.Is(err, lancens.ErrUnauthenticated) {
			t.Errorf("an unknown API key gives %v, want %v", err, lancens.ErrUnauthenticated)
		}
	})
}

func TestCredentialsAreReusedForHalfTheirLife(t *testing.T) {
	for _, test := range []struct {
		life, cache string
		wait        time.Duration
		calls       int64
	}{
		{"20m", "true", 8 * time.Minute, 1},
		{"20m", "true", 11 * time.Minute, 2},
		{"12h", "true", 31 * time.Minute, 2},
		{"90s", "true", 0, 2},
		{"20m", "false", 0, 2},
	} {
		synctest.Test(t, func(t *testing.T) {
			a := connect(t, options{"credential_vendor.enabled": "true", "credential_vendor.aws_duration_millis": test.life, "credential_vendor.cache_enabled": test.cache})
			first, _ := vend(t.Context(), a, "fake://b/t", lancens.Identity{})
			time.Sleep(test.wait)
			second, _ := vend(t.Context(), a, "fake://b/t", lancens.Identity{})
			later := second["expires_at_millis"] > first["expires_at_millis"]
			if n := vendorCalls.Load(); n != test.calls || later != (n == 2) || second["expires_at_millis"] < millisFromNow(time.Minute) {
				t.Errorf("%+v: %d calls gave %v and then %v", test, n, first, second)
			}
		})
	}
}

func TestCredentialsInUseAreRenewedWithoutAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := connect(t, options{"credential_vendor.enabled": "true", "credential_vendor.aws_duration_millis": "20m"})
		expect.Call(vend(t.Context(), a, "fake://b/t", lancens.Identity{})).OK(t)
		for range 60 {
			time.Sleep(30 * time.Second)
			asked := time.Now()
			got := expect.Call(vend(t.Context(), a, "fake://b/t", lancens.Identity{})).OK(t)
			if time.Since(asked) > 0 || got["expires_at_millis"] < millisFromNow(10*time.Minute) {
				t.Errorf("at %s, a wait of %v gave %v", millisFromNow(0), time.Since(asked), got)
			}
		}
		time.Sleep(time.Second) // for the last renewal to end
	})
}

func TestConcurrentCallersShareOneVendorCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := connect(t, vendingOn)
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := vend(impatient, a, "fake://b/t", lancens.Identity{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the caller who gave up got %v", err)
		}
		var wg sync.WaitGroup
		for range 50 {
			wg.Go(func() {
				if got, err := vend(t.Context(), a, "fake://b/t", lancens.Identity{}); got["aws_access_key_id"] != "t 1" {
					t.Errorf("a caller who waited got %v, %v", got, err)
				}
			})
		}
		if wg.Wait(); vendorCalls.Load() != 1 {
			t.Errorf("the vendor was called %d times, want 1", vendorCalls.Load())
		}
	})
}

func TestTheCacheIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := connect(t, options{"credential_vendor.enabled": "true"})
		ask := func(i int) { _, _ = vend(t.Context(), a, "fake://b/"+strconv.Itoa(i), lancens.Identity{}) }
		ask(-1)
		var wg sync.WaitGroup
		for i := range 5000 {
			wg.Go(func() { ask(i) })
		}
		wg.Wait()
		if ask(-1); vendorCalls.Load() != 5002 {
			t.Errorf("the vendor was called %d times, want the oldest entry evicted", vendorCalls.Load())
		}
	})
}

func TestFailuresEvictNoCredentials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := connect(t, options{"credential_vendor.enabled": "true"})
		expect.Call(vend(t.Context(), a, "fake://b/good", lancens.Identity{})).OK(t)
		var wg sync.WaitGroup
		for i := range 5000 {
			wg.Go(func() {
				_, _ = vend(t.Context(), a, "fake://b/"+strconv.Itoa(i), lancens.Identity{AuthToken: "outage"})
			})
		}
		wg.Wait()
		expect.Call(vend(t.Context(), a, "fake://b/good", lancens.Identity{})).OK(t)
		expect.Equal(t, vendorCalls.Load(), 5001)
	})
}

func TestVendingFailsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := connect(t, options{"credential_vendor.enabled": "true", "vend_input_storage_options": "true"})
		for location, want := range map[string]lancens.Code{
			"fake://b/t": lancens.ErrServiceUnavailable, "fake://b": lancens.ErrInvalidInput, "gs://b/t": lancens.ErrUnsupported,
		} {
			if got, err := vend(t.Context(), a, location, lancens.Identity{AuthToken: "outage"}); got != nil || err == nil || lancens.CodeOf(err) != want {
				t.Errorf("%s gives %v, %v, want %v", location, got, err, want)
			}
		}
	})
	_, err := lancens.Connect(t.Context(), "access", options{"root": "s3://b/db", "credential_vendor.enabled": "true"})
	if err == nil || !strings.Contains(err.Error(), "storage/s3") {
		t.Errorf("Connect = %v, want it to name the missing import", err)
	}
}
