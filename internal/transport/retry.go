package transport

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/redact"
)

const (
	firstDelay = 100 * time.Millisecond
	maxDelay   = 5 * time.Second

	// maxRetryAfter is the longest wait that a server can ask for. Past it the
	// call fails at once, and the wait is the caller's to choose.
	maxRetryAfter = time.Minute
)

func (c *Client) send(ctx context.Context, r *Request, streamed bool) (*Response, error) {
	delays := backoff.ExponentialBackOff{InitialInterval: firstDelay, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: maxDelay}
	retries := c.settings.MaxRetries
	ctx = redact.Watch(ctx)
	var denied *attempt // the one whose credentials were refused
	for {
		a := &attempt{client: c, request: r, streamed: streamed}
		if a.prepare(ctx); a.err == nil && denied != nil && maps.EqualFunc(a.credentials, denied.credentials, slices.Equal) {
			return nil, denied.failure()
		}
		if a.err == nil {
			a.run()
		}
		if a.err == nil {
			return a.response, nil
		}
		if a.isDenied() && c.tokens != nil {
			c.tokens.Discard(func(token string) bool { return token == a.credentials.Get(authorization) })
		}

		refreshing := ctx
		switch {
		case r.Stream != nil || ctx.Err() != nil:
			return nil, a.failure()
		case a.isDenied() && denied == nil && !a.mayHaveRun():
			denied = a
			refreshing = context.WithValue(ctx, refusedKey{}, a.credentials)
		case retries > 0 && a.isTransient() && (r.isRead() || a.surelyDidNotRun()):
			retries--
			c.settings.Logger.DebugContext(ctx, "retrying", "error", a.failure().Error())
			if err := a.wait(ctx, delays.NextBackOff()); err != nil {
				return nil, err
			}
		default:
			return nil, a.failure()
		}
		if err := lancens.CallFrom(ctx).Refresh(refreshing); err != nil {
			return nil, err
		}
	}
}

type refusedKey struct{}

// Refused returns, to a context provider, the headers whose refusal is the reason
// that it runs again, so that it can drop what it has cached. Otherwise it is nil.
func Refused(ctx context.Context) http.Header {
	header, _ := ctx.Value(refusedKey{}).(http.Header)
	return header
}

func (a *attempt) isDenied() bool {
	return a.status == http.StatusUnauthorized || a.status == statusTokenExpired
}

func (a *attempt) isTransient() bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](a.err); untrusted {
		return false
	}
	code := lancens.CodeOf(a.err)
	return code == lancens.ErrServiceUnavailable || code == lancens.ErrThrottling
}

// isRefusal reports whether the server turned the request away unread. A 503
// alone does not say so: a proxy also gives it when the server hangs up.
func (a *attempt) isRefusal() bool {
	return a.status == http.StatusTooManyRequests || a.status == http.StatusServiceUnavailable && a.retryAfter != ""
}

func (a *attempt) surelyDidNotRun() bool { return !a.mayHaveRun() && (a.status == 0 || a.isRefusal()) }

// mayHaveRun reports whether a failed attempt leaves its outcome open.
func (a *attempt) mayHaveRun() bool {
	switch code := lancens.CodeOf(a.err); {
	case errors.Is(a.err, lancens.ErrUnknownOutcome):
		return true
	case a.status == 0:
		return a.mayHaveArrived()
	case a.status < http.StatusMultipleChoices, a.status == http.StatusSeeOther:
		return true
	case a.status == http.StatusRequestTimeout: // Polaris says this of a handler that is still running.
		return true
	case a.status < http.StatusInternalServerError, a.isRefusal(), isSettled(a.err):
		return false
	default:
		return code == lancens.ErrServiceUnavailable || code == lancens.ErrInternal
	}
}

// failure returns the attempt's error as the caller gets it.
func (a *attempt) failure() error {
	err := redact.Error(a.err, a.secrets...)
	if !a.request.isRead() && a.mayHaveRun() {
		return unclear(err)
	}
	return err
}

// wait sleeps before a retry. It returns the attempt's error if the retry would
// come too late.
func (a *attempt) wait(ctx context.Context, jittered time.Duration) error {
	var asked time.Duration
	if seconds, err := strconv.ParseUint(a.retryAfter, 10, 32); err == nil {
		asked = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(a.retryAfter); err == nil {
		asked = max(time.Until(at), 0)
	}
	if deadline, ok := ctx.Deadline(); asked > maxRetryAfter || ok && time.Until(deadline) <= asked+jittered {
		return a.failure()
	}
	select {
	case <-time.After(asked + jittered):
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%w: %w", a.failure(), ctx.Err())
	}
}
