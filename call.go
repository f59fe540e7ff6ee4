package lancens

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/lancens/lancens/internal/contextkey"
)

// A Call is one invocation of an operation, as interceptors and backends see it.
type Call struct {
	Kind      string
	Operation *Operation

	// Request points to a shallow copy of the caller's request, so an
	// interceptor may set its fields.
	Request any

	provider ContextProvider
	provided atomic.Pointer[map[string]string]
}

// An Invoker carries out a call, and returns a pointer to its response.
type Invoker func(ctx context.Context, call *Call) (any, error)

// An Interceptor wraps every call of a [Client], before any check of it. It may
// change the context or the request, or answer without calling next.
type Interceptor func(ctx context.Context, call *Call, next Invoker) (any, error)

type callKey struct{}

// CallFrom returns the call that a handler's context belongs to. Outside a
// handler it returns nil, on which the methods of [Call] still work.
func CallFrom(ctx context.Context) *Call {
	call, _ := ctx.Value(callKey{}).(*Call)
	return call
}

// ID returns the id that the request names. A batch has none.
func (c *Call) ID() []string {
	if c == nil {
		return nil
	}
	return fieldAt[[]string](c.value(), c.Operation.request().id)
}

// Identity returns the request's identity, which is zero if it has none.
func (c *Call) Identity() Identity {
	if c != nil {
		if identity := fieldAt[*Identity](c.value(), c.Operation.request().identity); identity != nil {
			return *identity
		}
	}
	return Identity{}
}

// Values returns the entries that are not headers: the context provider's, then
// those of the request's Context. The last wins.
func (c *Call) Values() map[string]string {
	values := map[string]string{}
	maps.Copy(values, c.providerContext())
	maps.Copy(values, c.requestContext())
	maps.DeleteFunc(values, func(key, _ string) bool {
		_, isHeader := contextkey.HeaderName(key)
		return isHeader
	})
	return values
}

// Headers returns the HTTP headers of this call, by lower-case name: those of
// the context provider, then the request's Identity, then those of its Context.
// The last wins. A header is an entry whose key starts with "header." or
// "headers.".
//
// They override a connection's own token and static headers, and must be sent
// to the catalog's host alone.
func (c *Call) Headers() map[string]string {
	headers := map[string]string{}
	addHeaders(headers, c.providerContext())
	identity := c.Identity()
	if identity.APIKey != "" {
		headers["x-api-key"] = identity.APIKey
	}
	if identity.AuthToken != "" {
		headers["authorization"] = "Bearer " + identity.AuthToken
	}
	addHeaders(headers, c.requestContext())
	return headers
}

// Refresh asks the context provider again. The layer that retries a request
// calls it before each retry, and stops on its error.
func (c *Call) Refresh(ctx context.Context) error {
	if c == nil || c.provider == nil {
		return nil
	}
	// The provider may do I/O of its own, which must not pass for this call's.
	ctx = context.WithValue(ctx, callKey{}, (*Call)(nil))
	provided, err := c.provider.ProvideContext(ctx, c.Operation.Name, slices.Clone(c.ID()))
	if err != nil {
		return withDefault(ErrUnauthenticated, fmt.Errorf("context provider: %w", err))
	}
	c.provided.Store(&provided)
	return nil
}

func (c *Call) providerContext() map[string]string {
	if c != nil {
		if provided := c.provided.Load(); provided != nil {
			return *provided
		}
	}
	return nil
}

func (c *Call) requestContext() map[string]string {
	if c == nil {
		return nil
	}
	return fieldAt[map[string]string](c.value(), c.Operation.request().context)
}

func (c *Call) value() reflect.Value { return reflect.ValueOf(c.Request).Elem() }

// addHeaders goes in key order, so that two spellings of a name always have the
// same winner.
func addHeaders(headers, entries map[string]string) {
	if len(entries) == 0 {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if name, ok := contextkey.HeaderName(key); ok {
			headers[name] = entries[key]
		}
	}
}
