package transport_test

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/transport"
)

var (
	get   = transport.Request{Method: http.MethodGet, Path: "/x"}
	write = transport.Request{Method: http.MethodPost, Path: "/x", Body: []byte("{}")}
)

// A server records its requests, and answers each with the next of its handlers.
// The last one repeats.
type server struct {
	*httptest.Server

	mu   sync.Mutex
	seen []*http.Request
}

func newServer(t *testing.T, handlers ...http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		handler := handlers[min(len(s.seen), len(handlers)-1)]
		s.seen = append(s.seen, r.Clone(context.Background()))
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func serve(t *testing.T, handlers ...http.HandlerFunc) *server {
	s := newServer(t, handlers...)
	s.Start()
	return s
}

// each returns one header of each request so far.
func (s *server) each(header string) (values []string) {
	for _, r := range s.requests() {
		values = append(values, r.Header.Get(header))
	}
	return values
}

func (s *server) requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

// answer writes a status, a body, and headers given as name, value, name, value.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

var ok = answer(http.StatusOK, "{}")

type properties = map[string]string

// A connection is a kind whose one operation sends any request.
type connection struct {
	*transport.Client
	ns *lancens.Client
}

type jobKey struct{}

func open(t *testing.T, endpoint string, props properties, adjust func(*transport.Settings), options ...lancens.Option) (*connection, error) {
	c := &connection{}
	kind := lancens.Kind{Name: "test", Properties: transport.Properties(), Open: func(_ context.Context, cfg *lancens.Config) (_ *lancens.Backend, err error) {
		s := transport.Read(cfg)
		s.Endpoint = endpoint
		if adjust != nil {
			adjust(&s)
		}
		if c.Client, err = transport.New(s); err != nil {
			return nil, err
		}
		t.Cleanup(func() { c.Close() })
		b := &lancens.Backend{}
		b.Forward(func(ctx context.Context, _ *lancens.Call) (any, error) {
			_, err := c.Do(ctx, ctx.Value(jobKey{}).(transport.Request))
			return nil, err
		}, "")
		return b, nil
	}}
	var err error
	c.ns, err = kind.Connect(t.Context(), props, options...)
	return c, err
}

func connect(t *testing.T, endpoint string, props properties, adjust func(*transport.Settings), options ...lancens.Option) *connection {
	t.Helper()
	c, err := open(t, endpoint, props, adjust, options...)
	expect.NoError(t, err)
	return c
}

// call sends r from inside a call, so that the provider and the caller apply.
func (c *connection) call(t *testing.T, r transport.Request, caller *lancens.NamespaceExistsRequest) error {
	return expect.ErrOf(c.ns.NamespaceExists(context.WithValue(t.Context(), jobKey{}, r), caller))
}

func provide(f func() (properties, error)) lancens.Option {
	return lancens.WithContextProvider(lancens.ContextProviderFunc(func(context.Context, string, []string) (properties, error) { return f() }))
}

// secret stands for every value that must reach no error.
const secret = "hunter2-hunter2"

func wantError(t *testing.T, err error, code lancens.Code, says string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), secret) {
		t.Errorf("got %v, want %v that says %q and no secret", err, code, says)
	}
}

func TestBadSettingsFailAtConnect(t *testing.T) {
	for _, test := range []struct {
		endpoint string
		props    properties
		says     string
	}{
		{"localhost:2333", nil, "must have the form"},
		{"http://me:" + secret + "@localhost", nil, "password"},
		{"http://localhost/?key=" + secret, nil, "no query"},
		{"", properties{"header.a b": secret}, `"a b" is not a valid header name`},
		{"", properties{"header.x": secret + "\nx: y"}, "control character"},
		{"", properties{"header.X-Key": secret, "headers.x-key": "other"}, "set twice"},
		{"", properties{"auth_token": secret + "\nmore"}, "control character"},
		{"", properties{"client_id": "me"}, "client_secret"},
		{"", properties{"credential": "me:" + secret}, "token_url"},
		{"", properties{"credential": "me:" + secret, "client_id": "you"}, "set either"},
		{"", properties{"tls.cert_file": "absent.pem"}, "absent.pem"},
		{"", properties{"tls.key_file": "transport.go"}, "tls.cert_file is not"},
		{"", properties{"tls.ssl_ca_cert": "transport.go"}, "no PEM certificate"},
		{"", properties{"tls.cert_file": "-----BEGIN " + secret}, "must name a file"},
	} {
		wantError(t, expect.ErrOf(open(t, cmp.Or(test.endpoint, "http://localhost"), test.props, nil)), lancens.ErrInvalidInput, test.says)
	}
}

func TestOverridesAddSpellingsAndReplaceDefaults(t *testing.T) {
	declared := transport.Properties(
		lancens.Property{Key: transport.KeyReadTimeout, Aliases: []string{"patience"}, Default: "5"},
		lancens.Property{Key: "endpoint"},
	)
	expect.Equal(t, declared[0].Key, "endpoint")
	timeout := declared[slices.IndexFunc(declared, func(p lancens.Property) bool { return p.Key == transport.KeyReadTimeout })]
	expect.Equal(t, timeout.Aliases, []string{"read_timeout_millis", "patience"})
	expect.Equal(t, timeout.Default, "5")
	expect.Equal(t, timeout.Type, lancens.TypeMillis)
}

func TestPathIsSentAsItIs(t *testing.T) {
	s := serve(t, answer(http.StatusCreated, `{"n":1}`))
	var out struct{ N int }
	r := transport.Request{Method: http.MethodPost, Path: "/a%1Fb/%2E%2E/c%2Fd%2Be", Query: url.Values{"q": {"x&y"}}}
	expect.NoError(t, connect(t, s.URL+"/my base/", nil, nil).JSON(t.Context(), r, 1, &out))
	expect.Equal(t, s.requests()[0].RequestURI, "/my%20base/a%1Fb/%2E%2E/c%2Fd%2Be?q=x%26y")
	expect.Equal(t, s.each("Content-Type"), []string{"application/json"})
	expect.Equal(t, out.N, 1)
}

func TestWriteWithAnUnreadableAnswerHasAnUnknownOutcome(t *testing.T) {
	err := connect(t, serve(t, answer(http.StatusOK, "<html>")).URL, nil, nil).JSON(t.Context(), write, nil, new(int))
	wantError(t, err, lancens.ErrInternal, lancens.ErrUnknownOutcome.Error())
}

func TestAnswerOverTheLimitIsRefused(t *testing.T) {
	large := strings.Repeat(" ", 101)
	for name, handler := range map[string]http.HandlerFunc{
		"announced": answer(http.StatusOK, large),
		"compressed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			fmt.Fprint(zipped, large)
			zipped.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, handler)
			wantError(t, expect.ErrOf(connect(t, s.URL, properties{"max_response_bytes": "100"}, nil).Do(t.Context(), get)), lancens.ErrInternal, "over the limit of 100")
			resp, err := connect(t, s.URL, properties{"max_response_bytes": "101"}, nil).Do(t.Context(), get)
			expect.NoError(t, err)
			expect.Equal(t, string(resp.Body), large)
		})
	}
}

func TestStatusAloneIsNeverNotFound(t *testing.T) {
	for status, code := range map[int]lancens.Code{
		400: lancens.ErrInvalidInput, 401: lancens.ErrUnauthenticated, 403: lancens.ErrPermissionDenied,
		404: lancens.ErrUnsupported, 409: lancens.ErrInternal, 419: lancens.ErrUnauthenticated,
		429: lancens.ErrThrottling, 500: lancens.ErrInternal, 502: lancens.ErrServiceUnavailable,
	} {
		c := connect(t, serve(t, answer(status, "some\n\x1btext")).URL, properties{"max_retries": "0"}, nil)
		wantError(t, expect.ErrOf(c.Do(t.Context(), get)), code, ": some text")
	}
}

func TestSecretsReachNoError(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, strings.Repeat(".", 290)+strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")+r.Header.Get("X-Key"), http.StatusForbidden)
	}
	for _, key := range []string{"auth_token", "header.x-key"} {
		err := expect.ErrOf(connect(t, serve(t, echo).URL, properties{key: secret}, nil).Do(t.Context(), get))
		if !errors.Is(err, lancens.ErrPermissionDenied) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%s: got %v", key, err)
		}
	}
	signed := connect(t, serve(t, answer(403, "x-amz-security-token:"+secret)).URL, nil, func(s *transport.Settings) {
		s.Sign = func(r *http.Request, _ []byte) error {
			r.Header.Set("X-Amz-Security-Token", secret)
			return nil
		}
	})
	wantError(t, expect.ErrOf(signed.Do(t.Context(), get)), lancens.ErrPermissionDenied, "token:[redacted]")

	r := write
	r.Query = url.Values{"storage_options": {secret}}
	wantError(t, expect.ErrOf(connect(t, serve(t, hangUp).URL, nil, nil).Do(t.Context(), r)), lancens.ErrServiceUnavailable, "POST http://")
}
