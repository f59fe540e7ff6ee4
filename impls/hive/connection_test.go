package hive_test

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

func TestWireForms(t *testing.T) {
	https := httptest.NewTLSServer(nil)
	https.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	expect.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: https.Certificate().Raw}), 0o600))

	for name, test := range map[string]struct {
		wire  wire
		given properties
		want  lancens.Code // of a connection that is not given those properties, but these:
		wrong properties
	}{
		"framed":   {wire{framed: true}, properties{"framed": "true"}, lancens.ErrServiceUnavailable, nil},
		"compact":  {wire{compact: true}, properties{"compact": "true"}, lancens.ErrServiceUnavailable, nil},
		"TLS":      {wire{tls: https.TLS}, properties{"tls.ssl_ca_cert": ca}, lancens.ErrServiceUnavailable, properties{"tls.enabled": "true"}},
		"password": {wire{password: "right"}, properties{"username": "ann", "password": "right"}, lancens.ErrUnauthenticated, properties{"username": "ann", "password": "wrong"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, test.wire)
			expect.NoError(t, declare(t, f.connect(t, "hive2", test.given), "default", "t"))
			expect.Error(t, exists(t, f.connect(t, "hive2", test.wrong), "default"), test.want, f.addr)
		})
	}
}

func TestAHangUpOnPlainThriftSuggestsSASL(t *testing.T) {
	f := newFake(t, wire{password: "secret"})
	expect.Error(t, exists(t, f.connect(t, "hive2", nil), "default"), lancens.ErrServiceUnavailable, "SASL")
}

func TestUGINamesAUserAndGroups(t *testing.T) {
	for ugi, want := range (properties{"bob:g1, g2": "bob|g1|g2", "bob": "bob"}) {
		f := newFake(t, wire{})
		expect.NoError(t, declare(t, f.connect(t, "hive2", properties{"ugi": ugi}), "default", "t"))
		f.with(func() {
			expect.Equal(t, f.users, []string{want})
			expect.Equal(t, f.store.tables["hive#default#t"].Owner, "bob")
		})
	}
}

func TestARefusedUGIIsNotTheAnswerToACall(t *testing.T) {
	f := newFake(t, wire{})
	f.with(func() { f.replies["set_ugi"] = throw(1, "not allowed") })
	expect.Error(t, exists(t, f.connect(t, "hive3", properties{"ugi": "bob"}), "hive"), lancens.ErrUnauthenticated, "not allowed")
}

func TestAClosedConnectionCostsNoCall(t *testing.T) {
	f := newFake(t, wire{password: "secret"})
	ns := f.connect(t, "hive2", properties{"username": "ann", "password": "secret"})
	expect.NoError(t, exists(t, ns, "default"))
	f.hangUp()
	expect.NoError(t, exists(t, ns, "default"))
	f.hangUp()
	// With a location given, the write is the first call.
	expect.NoError(t, expect.ErrOf(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"default", "t"}, Location: "t"})))
	f.with(func() { expect.Equal(t, f.users, []string{"ann", "ann", "ann"}) })
}

func TestAnIdleConnectionsEndIsNoReasonToLeaveAReplica(t *testing.T) {
	first, second := newFake(t, wire{}), newFake(t, wire{})
	ns := first.connect(t, "hive2", properties{"uri": first.addr + "," + second.addr})
	expect.NoError(t, exists(t, ns, "default"))
	first.hangUp()
	expect.NoError(t, exists(t, ns, "default"))
	first.hangUp()
	expect.Call(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"default", "t"}, Location: "t"})).OK(t)
	expect.Equal(t, second.takeCalls(), nil)
}

func TestAReplicaThatGreetsButStallsIsLeft(t *testing.T) {
	first, second := newFake(t, wire{}), newFake(t, wire{})
	ns := first.connect(t, "hive2", properties{"uri": first.addr + "," + second.addr, "read_timeout": "500", "max_retries": "1"})
	first.with(func() { first.stall = "get_all_databases" })
	expect.NoError(t, exists(t, ns, "default"))
	expect.Call(ns.ListNamespaces(t.Context(), &lancens.ListNamespacesRequest{})).OK(t)
	expect.Equal(t, second.takeCalls(), []string{"get_all_databases"})
}

func TestRetriesEndAtTheLimitOrWithTheContext(t *testing.T) {
	f := newFake(t, wire{})
	f.with(func() { f.down = true })
	ns := f.connect(t, "hive2", properties{"ugi": "bob", "max_retries": "2"})
	expect.Error(t, exists(t, ns, "default"), lancens.ErrServiceUnavailable, f.addr)
	expect.Equal(t, f.takeCalls(), []string{"set_ugi", "set_ugi", "set_ugi"})

	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := f.connect(t, "hive2", properties{"max_retries": "1000"}).NamespaceExists(ctx, &lancens.NamespaceExistsRequest{ID: []string{"default"}})
	expect.Error(t, err, lancens.ErrServiceUnavailable)
	expect.Error(t, err, context.DeadlineExceeded)
}

func TestFailover(t *testing.T) {
	for name, uriOf := range map[string]func(*fake) string{
		"thrift": func(f *fake) string { return f.addr },
		"http": func(f *fake) string {
			server := httptest.NewServer(f)
			t.Cleanup(server.Close)
			return server.URL + "/"
		},
	} {
		t.Run(name, func(t *testing.T) {
			first, second := newFake(t, wire{}), newFake(t, wire{})
			ns := first.connect(t, "hive2", properties{"uri": uriOf(first) + " , " + uriOf(second) + ","})
			setDown := func(f *fake, down bool) { f.with(func() { f.down, f.calls = down, nil }) }

			setDown(first, true)
			expect.NoError(t, exists(t, ns, "default"))
			setDown(first, false)
			expect.NoError(t, exists(t, ns, "default"))
			expect.Equal(t, first.takeCalls(), nil)

			second.with(func() { second.lose = true })
			err := declare(t, ns, "default", "t") // The fakes share no state, so the read-back settles nothing.
			expect.Equal(t, errors.Is(err, lancens.ErrUnknownOutcome), true)
			expect.Equal(t, slices.Contains(first.takeCalls(), "create_table"), false)

			setDown(first, true)
			setDown(second, true)
			expect.Error(t, exists(t, ns, "default"), lancens.ErrServiceUnavailable)
		})
	}
}

func TestARetryAsksTheProviderAgain(t *testing.T) {
	f := newFake(t, wire{})
	asked := 0
	ns := f.connect(t, "hive2", properties{"max_retries": "1"}, lancens.WithContextProvider(lancens.ContextProviderFunc(
		func(context.Context, string, []string) (map[string]string, error) {
			asked++
			f.with(func() { f.down = asked == 1 })
			return nil, nil
		})))
	expect.NoError(t, exists(t, ns, "default"))
	expect.Equal(t, asked, 2)
}

func TestAStalledCallEndsAndTheNextWorks(t *testing.T) {
	for name, test := range map[string]struct {
		readTimeout string
		deadline    time.Duration
		want        error
	}{
		"by its context":      {"0", 100 * time.Millisecond, context.DeadlineExceeded},
		"by the read timeout": {"500", time.Hour, os.ErrDeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, wire{})
			f.with(func() { f.stall = "get_all_databases" })
			ns := f.connect(t, "hive2", properties{"read_timeout": test.readTimeout, "client.pool-size": "1"})
			ctx, cancel := context.WithTimeout(t.Context(), test.deadline)
			defer cancel()
			_, err := ns.ListNamespaces(ctx, &lancens.ListNamespacesRequest{})
			if !errors.Is(err, lancens.ErrServiceUnavailable) || !errors.Is(err, test.want) {
				t.Errorf("got %v, want code 17 and %v", err, test.want)
			}
			expect.NoError(t, exists(t, ns, "default"))
		})
	}
}

func TestConcurrentCallersGetTheirOwnAnswers(t *testing.T) {
	f := newFake(t, wire{})
	ns := f.connect(t, "hive2", properties{"client.pool-size": "3"})
	var wg sync.WaitGroup
	for i := range 50 {
		name := fmt.Sprint("t", i)
		f.add("default", name, "s3a://b/"+name, lanceMarker)
		wg.Go(func() {
			for range 20 {
				resp, err := ns.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: []string{"default", name}})
				if err != nil || resp.Location != "s3://b/"+name {
					t.Errorf("%s: got %v, %v", name, resp, err)
				}
			}
		})
	}
	wg.Wait()
	f.with(func() {
		if len(f.conns) > 3 {
			t.Errorf("%d connections were opened", len(f.conns))
		}
	})
}

func TestHTTPModeSendsTheHeadersOfEachCall(t *testing.T) {
	f, headers := newFake(t, wire{}), make(chan []string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := r.Header
		headers <- []string{h.Get("X-Actor-Username"), h.Get("Authorization"), h.Get("X-Static"), h.Get("X-Operation")}
		f.ServeHTTP(w, r)
	}))
	defer server.Close()
	ns := f.connect(t, "hive2", properties{"uri": server.URL, "ugi": "bob", "auth_token": "jwt", "header.x-static": "s"},
		lancens.WithContextProvider(lancens.ContextProviderFunc(func(_ context.Context, op string, _ []string) (map[string]string, error) {
			return properties{"headers.x-operation": op}, nil
		})))
	expect.NoError(t, exists(t, ns, "default"))
	expect.Equal(t, <-headers, []string{"bob", "Bearer jwt", "s", "namespace_exists"})
}

func TestBadPropertiesFailAtConnect(t *testing.T) {
	const secret = "hunter2"
	conf, garbage := filepath.Join(t.TempDir(), "krb5.conf"), filepath.Join(t.TempDir(), "garbage")
	expect.NoError(t, os.WriteFile(conf, []byte("[libdefaults]\ndefault_realm = TEST.LOCAL\n"), 0o600))
	expect.NoError(t, os.WriteFile(garbage, []byte("\x05\x02\x00\x00\x01\x00"+secret), 0o600))
	for _, test := range []struct {
		mention string
		given   properties
	}{
		{"thrift://HOST:PORT", properties{"uri": "jdbc://127.0.0.1"}},
		{"thrift://HOST:PORT", properties{"uri": "127.0.0.1:99999"}},
		{"thrift://HOST:PORT", properties{"uri": "thrift://ann:" + secret + "@127.0.0.1"}},
		{"thrift://HOST:PORT", properties{"uri": ","}},
		{"mixes", properties{"uri": "thrift://127.0.0.1,http://127.0.0.1"}},
		{"https", properties{"uri": "http://127.0.0.1", "tls.enabled": "true"}},
		{"no SASL", properties{"uri": "http://127.0.0.1", "password": secret}},
		{"needs HTTP mode", properties{"auth_token": secret}},
		{"at least 1", properties{"client.pool-size": "0"}},
		{"names no user", properties{"ugi": ":group"}},
		{"username", properties{"password": secret}},
		{"excludes", properties{"username": "ann", "password": secret, "framed": "true"}},
		{"missing.pem", properties{"tls.ssl_ca_cert": "missing.pem"}},
		{"missing.conf", properties{"kerberos.config": "missing.conf"}},
		{"missing.keytab", properties{"kerberos.config": conf, "kerberos.keytab": "missing.keytab"}},
		{"not a Kerberos keytab", properties{"kerberos.config": conf, "kerberos.keytab": garbage}},
		{"not a Kerberos ticket cache", properties{"kerberos.config": conf, "kerberos.ticket_cache": garbage}},
		{"KEYRING", properties{"kerberos.config": conf, "kerberos.ticket_cache": "KEYRING:persistent:1000"}},
	} {
		_, err := lancens.Connect(t.Context(), "hive3", test.given, quiet)
		expect.Error(t, err, lancens.ErrInvalidInput, test.mention)
		if strings.Contains(fmt.Sprint(err), secret) {
			t.Errorf("the error holds a secret: %v", err)
		}
	}
}
