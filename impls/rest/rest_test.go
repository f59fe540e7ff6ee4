package rest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/rest"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

type properties = map[string]string

var table = []string{"ml", "t"}

// A server records the requests that it hands to its handler.
type server struct {
	url string

	mu     sync.Mutex
	seen   []*http.Request
	bodies []string
}

func serve(t *testing.T, handler http.HandlerFunc) *server {
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		var body strings.Builder
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(io.TeeReader(r.Body, &body))
		handler(w, r)
		_, _ = io.Copy(io.Discard, r.Body)
		s.seen, s.bodies = append(s.seen, r), append(s.bodies, body.String())
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func (s *server) each(part func(*http.Request) string) (parts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.seen {
		parts = append(parts, part(r))
	}
	return parts
}

func target(r *http.Request) string { return r.Method + " " + r.RequestURI }

func (s *server) connect(t *testing.T, more properties, options ...lancens.Option) *lancens.Client {
	props := properties{"uri": s.url}
	maps.Copy(props, more)
	ns := expect.Call(lancens.Connect(t.Context(), "rest", props, options...)).OK(t)
	t.Cleanup(func() { ns.Close() })
	return ns
}

func TestBadPropertiesFailAtConnect(t *testing.T) {
	for says, props := range map[string]properties{
		"uri: a value is": {},
		"must have the":   {"uri": "localhost:2333"},
		"delimiter":       {"uri": "http://localhost", "delimiter": strings.Repeat("-", 17)},
		"absent.pem":      {"uri": "https://localhost", "tls.cert_file": "absent.pem", "tls.key_file": "absent.pem"},
	} {
		expect.Error(t, expect.ErrOf(lancens.Connect(t.Context(), "rest", props)), lancens.ErrInvalidInput, says)
	}
}

func TestNamesReachTheServerAsTheyAre(t *testing.T) {
	s := serve(t, reply(200, "{}"))
	ns := s.connect(t, properties{"uri": s.url + "/lance/"})
	for _, id := range [][]string{{"x", "y"}, {"x$y"}, {"a b+c"}} {
		expect.Call(ns.DropTable(t.Context(), &lancens.DropTableRequest{ID: id})).OK(t)
	}
	expect.Equal(t, s.each(target), []string{
		"POST /lance/v1/table/x%24y/drop?delimiter=%24",
		"POST /lance/v1/table/x%24y/drop?delimiter=~",
		"POST /lance/v1/table/a%20b%2Bc/drop?delimiter=%24",
	})
}

func TestProviderHeadersChangeOverOneConnectionAndEnterNoBody(t *testing.T) {
	s, calls := serve(t, reply(200, `{"tables":[]}`)), 0
	provider := lancens.ContextProviderFunc(func(_ context.Context, operation string, id []string) (properties, error) {
		if calls++; operation == lancens.OpDropTable {
			return nil, errors.New("no token for that")
		}
		return properties{"headers.x-call": fmt.Sprint(calls, " ", operation, " ", id), "private": "value"}, nil
	})
	ctx, ns := t.Context(), s.connect(t, properties{"header.x-api-key": "k"}, lancens.WithContextProvider(provider))
	expect.Call(ns.ListTables(ctx, nil)).OK(t)
	expect.Call(ns.DescribeTable(ctx, &lancens.DescribeTableRequest{ID: table})).OK(t)
	expect.Call(ns.InsertIntoTable(ctx, &lancens.InsertIntoTableRequest{ID: table, Data: strings.NewReader("rows")})).OK(t)
	expect.Call(ns.Capabilities(ctx)).OK(t)
	expect.Error(t, expect.ErrOf(ns.DropTable(ctx, &lancens.DropTableRequest{ID: table})), lancens.ErrUnauthenticated, "no token for that")

	expect.Equal(t, s.each(func(r *http.Request) string { return r.Header.Get("X-Api-Key") + " " + r.Header.Get("X-Call") }),
		[]string{"k 1 list_tables []", "k 2 describe_table [ml t]", "k 3 insert_into_table [ml t]", "k 4 capabilities []"})
	expect.Equal(t, s.bodies, []string{"", `{"id":["ml","t"]}`, "rows", ""})
	expect.Equal(t, len(slices.Compact(s.each(func(r *http.Request) string { return r.RemoteAddr }))), 1)
}

// Each side waits for the other to get its first part, so a buffer would hang.
func TestArrowDataIsStreamedBothWays(t *testing.T) {
	arrived := make(chan struct{})
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/insert") {
			_, _ = io.CopyN(io.Discard, r.Body, 1)
			arrived <- struct{}{}
			return
		}
		w.Header().Set("X-Request-Id", "r1")
		fmt.Fprint(w, "first")
		w.(http.Flusher).Flush()
		<-arrived
		fmt.Fprint(w, " second")
	})
	ns := s.connect(t, nil)

	data, producer := io.Pipe()
	go func() {
		fmt.Fprint(producer, "first")
		<-arrived
		fmt.Fprint(producer, " second")
		producer.Close()
	}()
	expect.Call(ns.InsertIntoTable(t.Context(), &lancens.InsertIntoTableRequest{ID: table, Data: data})).OK(t)
	expect.Equal(t, s.each(func(r *http.Request) string { return r.Header.Get("Content-Type") }), []string{"application/vnd.apache.arrow.stream"})
	expect.Equal(t, s.bodies, []string{"first second"})

	resp := expect.Call(ns.QueryTable(t.Context(), &lancens.QueryTableRequest{ID: table})).OK(t)
	defer resp.Data.Close()
	arrived <- struct{}{}
	expect.Equal(t, string(expect.Call(io.ReadAll(resp.Data)).OK(t)), "first second")
	expect.Equal(t, resp.Context["header.x-request-id"], "r1")
}

func TestErrorsKeepTheirMeaning(t *testing.T) {
	refuse := func(err error) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { wire.WriteError(w, err) }
	}
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		code    lancens.Code
		unknown bool
	}{
		"a missing table":          {reply(404, `{"code":4,"error":"t"}`), lancens.ErrTableNotFound, false},
		"a missing route":          {reply(404, "404 page not found"), lancens.ErrUnsupported, false},
		"a gateway's timeout":      {reply(504, `{"code":4}`), lancens.ErrServiceUnavailable, true},
		"another server's failure": {reply(500, `{"code":18}`), lancens.ErrInternal, true},
		"our server's failure":     {refuse(lancens.ErrServiceUnavailable), lancens.ErrServiceUnavailable, false},
		"our server's doubt":       {refuse(lancens.ErrUnknownOutcome), lancens.ErrServiceUnavailable, true},
	} {
		s := serve(t, test.handler)
		_, err := s.connect(t, nil).DropTable(t.Context(), &lancens.DropTableRequest{ID: table})
		if !errors.Is(err, test.code) || errors.Is(err, lancens.ErrUnknownOutcome) != test.unknown || len(s.each(target)) != 1 {
			t.Errorf("%s: got %v after %q", name, err, s.each(target))
		}
	}
}

func TestOldServerIsAskedByGETOnlyIfNothingIsLost(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		fmt.Fprint(w, `{"count":10}`)
	})
	ns := s.connect(t, nil)
	expect.Equal(t, expect.Call(ns.CountTableRows(t.Context(), &lancens.CountTableRowsRequest{ID: table})).OK(t).Count, 10)
	expect.Error(t, expect.ErrOf(ns.CountTableRows(t.Context(), &lancens.CountTableRowsRequest{ID: table, Predicate: "a > 1"})), lancens.ErrUnsupported, "405")
	expect.Error(t, expect.ErrOf(ns.DropTable(t.Context(), &lancens.DropTableRequest{ID: table})), lancens.ErrUnsupported, "405")
	expect.Equal(t, s.each(func(r *http.Request) string { return r.Method }), []string{"POST", "GET", "POST", "POST"})
}

func TestCapabilitiesAreTheServersOrUnknown(t *testing.T) {
	caps := expect.Call(serve(t, reply(200, `{"kind":"hive2","max_depth":2,"folds_case":true,"operations":{"describe_table":{"support":"native"}}}`)).connect(t, nil).Capabilities(t.Context())).OK(t)
	expect.Equal(t, []any{caps.Kind, caps.MaxDepth, caps.FoldsCase, len(caps.Operations)}, []any{"rest", 2, true, 54})
	expect.Equal(t, caps.Supports(lancens.OpDescribeTable), true)
	expect.Equal(t, caps.Operations[lancens.OpDropTable].Support, lancens.Unknown)

	for _, handler := range []http.HandlerFunc{reply(404, ""), reply(501, `{"code":0}`), reply(200, "<html>"), reply(200, `{"features":[]}`)} {
		caps := expect.Call(serve(t, handler).connect(t, nil).Capabilities(t.Context())).OK(t)
		expect.Equal(t, caps.Operations[lancens.OpDescribeTable].Support, lancens.Unknown)
	}
	expect.Error(t, expect.ErrOf(serve(t, reply(401, "")).connect(t, nil).Capabilities(t.Context())), lancens.ErrUnauthenticated, "401")
}

func TestReadOnlyCallerGetsNoCredentials(t *testing.T) {
	ns := serve(t, reply(200, `{"storage_options":{"aws_region":"eu-west-1","aws_secret_access_key":"s"}}`)).connect(t, nil)
	req := &lancens.DescribeTableRequest{ID: table}
	expect.Equal(t, len(expect.Call(ns.DescribeTable(t.Context(), req)).OK(t).StorageOptions), 2)
	expect.Equal(t, expect.Call(ns.DescribeTable(lancens.WithReadOnly(t.Context()), req)).OK(t).StorageOptions, properties{"aws_region": "eu-west-1"})
}

func TestCallersOwnClientIsUsedAndLeftAsItWas(t *testing.T) {
	s := httptest.NewTLSServer(reply(200, ""))
	defer s.Close()
	ns := expect.Call(rest.Connect(t.Context(), s.Client(), properties{"uri": s.URL})).OK(t)
	defer ns.Close()
	expect.Call(ns.TableExists(t.Context(), &lancens.TableExistsRequest{ID: table})).OK(t)
	expect.Equal(t, s.Client().CheckRedirect == nil, true)
}
