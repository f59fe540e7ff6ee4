package lancens

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/lancens/lancens/internal/nonnull"
	"github.com/lancens/lancens/internal/redact"
)

// A Client is a connection to one catalog. It is safe for concurrent use.
//
// Every call takes one path: the interceptors, validation, the capability gate,
// the context provider, and then the backend's handler, once.
type Client struct {
	kind         string
	backend      *Backend
	provider     ContextProvider
	logger       *slog.Logger
	interceptors []Interceptor
	invoke       Invoker // dispatch, inside the interceptors
	secrets      []string
	closed       atomic.Bool
}

// Kind returns the name of the catalog's kind.
func (c *Client) Kind() string { return c.kind }

// String returns the kind alone, so that printing a client shows no secret.
func (c *Client) String() string { return "lancens.Client(" + c.kind + ")" }

// Root returns the location under which the catalog puts new tables, or "" if
// the connection has none.
func (c *Client) Root() string { return c.backend.Root }

// Close releases the connection's resources. Later calls fail.
func (c *Client) Close() error {
	if c.closed.Swap(true) || c.backend.Close == nil {
		return nil
	}
	return c.backend.Close()
}

// call is the body of every method of [Namespace]. A nil request is an empty one.
func (c *Client) call[Resp, Req any](ctx context.Context, name string, req *Req) (*Resp, error) {
	own := new(Req)
	if req != nil {
		*own = *req
	}
	call := &Call{Kind: c.kind, Operation: LookupOperation(name), Request: own, provider: c.provider}
	result, err := c.run(ctx, call)
	if err != nil {
		return nil, err
	}
	resp, _ := result.(*Resp)
	if resp == nil {
		resp = new(Resp)
	}
	nonnull.Fill(reflect.ValueOf(resp).Elem())
	return resp, nil
}

func (c *Client) run(ctx context.Context, call *Call) (result any, err error) {
	if c.logger.Enabled(ctx, slog.LevelDebug) {
		defer func(start time.Time) {
			attrs := []any{"kind", c.kind, "id", FormatID(call.ID()), "duration", time.Since(start)}
			if err != nil {
				attrs = append(attrs, "error", err.Error())
			}
			c.logger.DebugContext(ctx, call.Operation.Name, attrs...)
		}(time.Now())
	}
	if result, err = c.invoke(ctx, call); err != nil {
		return nil, failure(call.Operation.Name, call.ID(), err)
	}
	return result, nil
}

var errClosed = &Error{Code: ErrServiceUnavailable, Err: errors.New("the client is closed")}

func (c *Client) dispatch(ctx context.Context, call *Call) (any, error) {
	op := call.Operation
	if c.closed.Load() {
		return nil, errClosed
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if op.Writes && IsReadOnly(ctx) {
		return nil, Errorf(ErrPermissionDenied, "the caller may only read")
	}
	handler, err := c.backend.admit(call)
	if err != nil {
		return nil, err
	}
	if err := call.Refresh(ctx); err != nil {
		return nil, err
	}
	ctx = redact.Watch(context.WithValue(ctx, callKey{}, call))
	result, err := handler(ctx, call)
	if err != nil {
		return nil, withoutSecrets(err, append(redact.Noted(ctx), c.secrets...))
	}
	return result, nil
}

// withoutSecrets hides what a service has repeated of the secrets in a request.
func withoutSecrets(err error, secrets []string) error {
	if len(secrets) == 0 {
		return err
	}
	e := failure("", nil, err)
	e.Err = redact.Error(e.Err, secrets...)
	return e
}
