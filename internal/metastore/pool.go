package metastore

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/jackc/puddle/v2"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/sasl"
)

// A pool is the [Transport] over sockets.
type pool struct {
	dialer    Dialer
	addrs     []string
	retries   int
	conns     *puddle.Pool[*conn]
	preferred atomic.Int64 // the address to try first
}

// NewPool returns a [Transport] that keeps up to size connections, and opens
// them as calls need them. The addresses are replicas of one metastore: it stays
// with the first that answers, until that one fails.
func NewPool(dialer Dialer, addrs []string, size int32, retries int) (_ Transport, err error) {
	p := &pool{dialer: dialer, addrs: addrs, retries: retries}
	p.conns, err = puddle.NewPool(&puddle.Config[*conn]{
		Constructor: p.connect,
		Destructor:  func(c *conn) { c.socket.Close() },
		MaxSize:     size,
	})
	return p, err
}

// Close waits for the calls in flight.
func (p *pool) Close() error {
	p.conns.Close()
	return nil
}

func (p *pool) connect(ctx context.Context) (*conn, error) {
	var failures []error
	first := int(p.preferred.Load())
	for i := range p.addrs {
		server := (first + i) % len(p.addrs)
		c, err := p.dialer.dial(ctx, p.addrs[server])
		if err == nil {
			c.server = server
			p.preferred.Store(int64(server))
			return c, nil
		}
		failures = append(failures, fmt.Errorf("connect to %s: %w", p.addrs[server], err))
	}
	return nil, errors.Join(failures...)
}

// Do repeats a read that got no answer, and a write that was never sent.
func (p *pool) Do(ctx context.Context, call *Call) error {
	tries := 0
	try := func() attempt {
		if tries++; tries > 1 {
			if err := lancens.CallFrom(ctx).Refresh(ctx); err != nil {
				return attempt{err: err}
			}
		}
		return p.try(ctx, call)
	}
	delays := &backoff.ExponentialBackOff{InitialInterval: 100 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second}
	last, gaveUp := backoff.Retry(ctx, func() (attempt, error) {
		a := try()
		if a.stale {
			a = try()
		}
		if a.transient {
			return a, a.err
		}
		return a, nil
	}, backoff.WithBackOff(delays), backoff.WithMaxTries(uint(p.retries)+1), backoff.WithMaxElapsedTime(0))
	if gaveUp != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", last.err, ctx.Err())
	}
	return last.err
}

// An attempt is how one try of a call went.
type attempt struct {
	err       error // as the caller gets it
	transient bool  // another try is safe, and may do better

	// stale says that the server seems to have closed the connection while it
	// was idle. That is no outage, so it costs neither a retry nor the server its place.
	stale bool
}

func (p *pool) try(ctx context.Context, call *Call) attempt {
	resource, err := p.conns.Acquire(ctx)
	if err != nil {
		return failed(ctx, err, false)
	}
	c := resource.Value()
	reused := c.used
	c.used = true
	sent, err := c.send(ctx, call)
	if c.broken {
		defer resource.Destroy()
	} else {
		defer resource.Release()
	}
	if answered(err) {
		return attempt{err: err}
	}

	a := failed(ctx, fmt.Errorf("%s on %s: %w", call.method, p.addrs[c.server], err), sent && call.writes)
	if ctx.Err() != nil {
		return a
	}
	p.conns.Reset() // The other connections are likely to be dead too.
	if a.stale = a.transient && reused && !errors.Is(err, os.ErrDeadlineExceeded); !a.stale {
		p.preferred.CompareAndSwap(int64(c.server), int64((c.server+1)%len(p.addrs)))
	}
	return a
}

// failed judges an attempt that got no answer.
func failed(ctx context.Context, err error, mayHaveWritten bool) attempt {
	switch {
	case mayHaveWritten:
		return attempt{err: lancens.Errorf(lancens.ErrServiceUnavailable, "%w: %w", err, lancens.ErrUnknownOutcome)}
	case errors.Is(err, sasl.ErrRefused):
		return attempt{err: lancens.Errorf(lancens.ErrUnauthenticated, "%w", err)}
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return attempt{
		err:       lancens.Errorf(lancens.ErrServiceUnavailable, "%w", err),
		transient: ctx.Err() == nil && !untrusted && !errors.Is(err, puddle.ErrClosedPool),
	}
}
