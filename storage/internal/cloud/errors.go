package cloud

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/lancens/lancens/internal/redact"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/fault"
)

// A Refusal is an error that a service answered with.
type Refusal struct {
	Status  int
	Code    string
	Message string

	// Kind is the sentinel that the refusal means, where its status does not say.
	Kind error
}

// Error returns what the service said.
func (r *Refusal) Error() string {
	text := cmp.Or(r.Code, http.StatusText(r.Status))
	if r.Message != "" && r.Message != text {
		text = strings.TrimPrefix(text+": "+r.Message, ": ")
	}
	if r.Status == 0 {
		return text
	}
	return fmt.Sprintf("%s (HTTP %d)", text, r.Status)
}

// errPastEnd means that a range starts after the object's last byte.
var errPastEnd = errors.New("the range starts past the end")

// classify returns the sentinel that a request's failure means.
func classify(err error) error {
	r, answered := errors.AsType[*Refusal](err)
	switch {
	case !answered:
		return storage.ErrUnavailable
	case r.Kind != nil:
		return r.Kind
	}
	switch r.Status {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusPreconditionFailed:
		return fs.ErrExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fs.ErrPermission
	case http.StatusTooManyRequests:
		return storage.ErrThrottled
	case http.StatusNotImplemented, http.StatusMethodNotAllowed:
		return errors.ErrUnsupported
	case http.StatusRequestedRangeNotSatisfiable:
		return errPastEnd
	case http.StatusRequestTimeout:
		return storage.ErrUnavailable
	}
	if r.Status >= http.StatusMultipleChoices && r.Status < http.StatusInternalServerError {
		return fs.ErrInvalid
	}
	return storage.ErrUnavailable
}

// SignInFailure returns the sentinel for an identity provider's failure to give a
// token. The answer is nil if there was none.
func SignInFailure(answer *http.Response) error {
	switch {
	case answer == nil || answer.StatusCode == http.StatusRequestTimeout || answer.StatusCode >= http.StatusInternalServerError:
		return storage.ErrUnavailable
	case answer.StatusCode == http.StatusTooManyRequests:
		return storage.ErrThrottled
	}
	return fs.ErrPermission
}

// mayHaveApplied reports whether a failed request could have changed the store.
func mayHaveApplied(err error) bool {
	if r, answered := errors.AsType[*Refusal](err); answered {
		return r.Status >= http.StatusInternalServerError && !errors.Is(classify(r), errors.ErrUnsupported)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return false
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !untrusted
}

// Retry sends a request until it succeeds, fails in a way that would only
// repeat, or runs out of attempts. The error matches one sentinel, or the
// context's error. It holds no secret of the client's, nor any of those given.
func (c *Client) Retry(ctx context.Context, send func(context.Context) error, secrets ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = redact.Watch(ctx)
	redact.Note(ctx, slices.Concat(c.secrets, secrets)...)
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.Multiplier, pause.MaxInterval = 100*time.Millisecond, 2, 15*time.Second
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		attempt, cancel := context.WithTimeout(ctx, c.timeout)
		defer cancel()
		err := send(attempt)
		if err == nil {
			return struct{}{}, nil
		}
		err = fault.New(classify(err), "%s", describe(ctx, err))
		if !errors.Is(err, storage.ErrUnavailable) && !errors.Is(err, storage.ErrThrottled) {
			err = backoff.Permanent(err)
		}
		return struct{}{}, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(c.attempts), backoff.WithMaxElapsedTime(c.retryTimeout))
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return backoff.LastError(err)
}

// describe drops the request's URL, which may be signed, and any secret that
// the service echoed.
func describe(ctx context.Context, err error) string {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	return redact.Text(err.Error(), redact.Noted(ctx)...)
}
