package wire

import (
	"net/http"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/contextkey"
)

// splitContext separates the entries of a context that are headers, by
// lower-case name, from those that travel in the body. Either may be nil.
func splitContext(context map[string]string) (headers, values map[string]string) {
	for key, value := range context {
		if name, ok := contextkey.HeaderName(key); ok {
			headers = with(headers, name, value)
		} else {
			values = with(values, key, value)
		}
	}
	return headers, values
}

func with(m map[string]string, key, value string) map[string]string {
	if m == nil {
		m = map[string]string{}
	}
	m[key] = value
	return m
}

// dropInnerCallers clears the identity and context of the requests inside a
// request. It changes only the outer struct, and copies what that points to.
func dropInnerCallers(request any) {
	switch outer := request.(type) {
	case *lancens.ExplainTableQueryPlanRequest:
		outer.Query.Identity, outer.Query.Context = nil, nil
	case *lancens.BatchCommitTablesRequest:
		outer.Operations = slices.Clone(outer.Operations)
		for i := range outer.Operations {
			for _, inner := range reflect.ValueOf(&outer.Operations[i]).Elem().Fields() {
				if !inner.IsNil() {
					own := shallowCopy(inner.Type().Elem(), inner.Interface())
					own.FieldByName("Identity").SetZero()
					own.FieldByName("Context").SetZero()
					inner.Set(own.Addr())
				}
			}
		}
	}
}

// addHeaders returns context with an entry for each header of a response.
func addHeaders(context map[string]string, header http.Header) map[string]string {
	for name, values := range header {
		context = with(context, contextkey.ForHeader(name), strings.Join(values, ", "))
	}
	return context
}

// A backend that is itself reached over HTTP returns all its response's headers.
// These belong to that one exchange, or to the backend's own session.
var (
	privateHeaders = []string{
		"alt-svc", "authorization", "connection", "date", "keep-alive", "location", "server", "set-cookie",
		"strict-transport-security", "trailer", "transfer-encoding", "upgrade", "vary", "www-authenticate", "x-api-key",
	}
	privatePrefixes = []string{"access-control-", "content-", "proxy-"}
)

// passHeaders adds a backend's headers to a response. The server's own win.
func passHeaders(to http.Header, headers map[string]string) {
	for name, value := range headers {
		private := slices.Contains(privateHeaders, name) ||
			slices.ContainsFunc(privatePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		if !private && to.Get(name) == "" && httpguts.ValidHeaderFieldName(name) {
			to.Set(name, value)
		}
	}
}
