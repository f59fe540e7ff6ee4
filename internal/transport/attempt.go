package transport

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/redact"
)

const maxErrorSize = 64 << 10

// An attempt sends a request once.
type attempt struct {
	client   *Client
	request  *Request
	streamed bool

	outgoing    *http.Request
	credentials http.Header
	secrets     []string

	started            bool
	dialing, connected atomic.Bool

	status     int // zero until the server answers
	retryAfter string
	response   *Response
	err        error
}

// mayHaveArrived is false only with proof, since a caller's own round tripper
// may report nothing of its connections.
func (a *attempt) mayHaveArrived() bool {
	return a.started && (a.connected.Load() || !a.dialing.Load())
}

// trace has a write's connections reported. A read may be repeated wherever it got to.
func (a *attempt) trace(ctx context.Context) context.Context {
	if a.request.isRead() {
		return ctx
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { a.dialing.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { a.connected.Store(true) },
	})
}

func (a *attempt) prepare(ctx context.Context) {
	c, r := a.client, a.request
	a.outgoing, a.err = http.NewRequestWithContext(ctx, r.Method, c.endpoint+r.Path, bytes.NewReader(r.Body))
	if a.err != nil {
		a.err = lancens.Errorf(lancens.ErrInvalidInput, "%s: %w", c.describe(r), withoutURL(a.err))
		return
	}
	if len(r.Query) > 0 {
		a.outgoing.URL.RawQuery = r.Query.Encode()
	}
	if a.credentials, a.err = c.credentials(a.outgoing); a.err != nil {
		return
	}
	applyHeaders(a.outgoing, r, a.credentials)
	if c.settings.Sign != nil {
		if err := c.settings.Sign(a.outgoing, r.Body); err != nil {
			a.err = unauthenticated("signing", err)
		}
	}
	a.noteSecrets(ctx)
}

// noteSecrets keeps the values of the credentials, without a scheme such as "Bearer".
func (a *attempt) noteSecrets(ctx context.Context) {
	// AWS answers a bad signature with all that was signed, the session token included.
	redact.Note(ctx, a.outgoing.Header.Get("X-Amz-Security-Token"))
	for _, values := range a.credentials {
		for _, value := range values {
			redact.Note(ctx, value[strings.IndexByte(value, ' ')+1:])
		}
	}
	a.secrets = redact.Noted(ctx)
}

func (a *attempt) run() {
	c, r, ctx := a.client, a.request, a.outgoing.Context()
	if a.err = ctx.Err(); a.err != nil {
		return
	}
	watch := newWatchdog(ctx, c.settings.ReadTimeout)
	req := a.outgoing.WithContext(a.trace(watch.ctx))
	if r.Stream != nil {
		body := &upload{source: r.Stream, watch: watch}
		defer body.Close()
		req.Body, req.GetBody = body, nil
		if sized, ok := r.Stream.(interface{ Len() int }); ok {
			req.ContentLength = int64(sized.Len())
		}
	}

	a.started = true
	resp, err := c.http.Do(req) //nolint:bodyclose // The download closes it.
	watch.answered()
	if err != nil {
		a.err = a.broken(watch, err)
		watch.stop()
		return
	}
	a.status, a.retryAfter = resp.StatusCode, resp.Header.Get("Retry-After")
	a.response = &Response{Status: resp.StatusCode, Header: resp.Header}
	body := &download{body: resp.Body, watch: watch, attempt: a}
	if a.status/100 == 2 && a.streamed {
		a.response.Stream = body
		return
	}
	defer body.Close()
	if a.status/100 == 2 {
		a.response.Body, a.err = a.readAll(body, resp.ContentLength)
	} else {
		a.err = a.refusal(ctx, body)
	}
}

func (a *attempt) readAll(body io.Reader, announced int64) (data []byte, err error) {
	limit := int64(a.client.settings.MaxResponseSize)
	if limit == 0 {
		return io.ReadAll(body)
	}
	if announced <= limit {
		if data, err = io.ReadAll(io.LimitReader(body, max(limit+1, limit))); int64(len(data)) <= limit {
			return data, err
		}
	}
	return nil, lancens.Errorf(lancens.ErrInternal, "%s: the answer is over the limit of %d bytes; ask for it in pages, or raise %s",
		a.client.describe(a.request), limit, KeyMaxResponseSize)
}

func (a *attempt) refusal(ctx context.Context, body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxErrorSize))
	if err != nil {
		return err // half a reason could pass for another
	}
	refusal := &StatusError{Status: a.status, Header: a.response.Header, Body: data, request: a.client.describe(a.request)}
	if decode := a.client.settings.DecodeError; decode != nil {
		if err := decode(ctx, refusal); err != nil {
			return err
		}
	}
	return &lancens.Error{Code: refusal.Code(), Err: refusal}
}

// broken returns the error of an exchange that did not come to its end.
func (a *attempt) broken(watch *watchdog, err error) error {
	if silence, ok := errors.AsType[silenceError](context.Cause(watch.ctx)); ok {
		err = silence
	}
	if source, ok := errors.AsType[sourceError](err); ok {
		return lancens.Errorf(lancens.ErrInvalidInput, "reading the data to send: %w", source.error)
	}
	return lancens.Errorf(lancens.ErrServiceUnavailable, "%s: %w", a.client.describe(a.request), withoutURL(err))
}
