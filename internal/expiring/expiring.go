// Package expiring keeps a short-lived credential, and renews it ahead of time.
package expiring

import (
	"context"
	"sync"
	"time"
)

// maxLead bounds how long before its expiry a value is renewed. A short-lived
// one is renewed for the last fifth of its life.
const maxLead = time.Minute

// A Fetch returns a value and the time of its expiry, or zero for none. Callers
// share it, so its context is never cancelled, and it must bound its own time.
type Fetch[T any] = func(context.Context) (T, time.Time, error)

// A Value is fetched on first use and again shortly before it expires. It is
// safe for concurrent use, and runs one fetch at a time. The zero Value is for
// [Value.GetWith].
type Value[T any] struct {
	fetch Fetch[T]

	mu            sync.Mutex
	value         T
	held          bool
	renew, expiry time.Time // zero if the value never expires
	flight        *flight[T]
}

type flight[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// New returns a Value that fetch fills.
func New[T any](fetch Fetch[T]) *Value[T] { return &Value[T]{fetch: fetch} }

// Get returns the value. While the old one is still good, a renewal runs behind
// the callers' backs, so neither its delay nor its failure reaches them.
func (v *Value[T]) Get(ctx context.Context) (T, error) { return v.GetWith(ctx, v.fetch) }

// GetWith is [Value.Get] with a fetch that the Value does not keep, for one that
// holds its caller's secret.
func (v *Value[T]) GetWith(ctx context.Context, fetch Fetch[T]) (value T, err error) {
	v.mu.Lock()
	now := time.Now()
	good := v.held && (v.expiry.IsZero() || now.Before(v.expiry))
	if due := !good || !v.renew.IsZero() && !now.Before(v.renew); due && v.flight == nil {
		v.flight = &flight[T]{done: make(chan struct{})}
		go v.run(context.WithoutCancel(ctx), fetch, v.flight)
	}
	held, f := v.value, v.flight
	v.mu.Unlock()
	if good {
		return held, nil
	}
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

func (v *Value[T]) run(ctx context.Context, fetch Fetch[T], f *flight[T]) {
	defer close(f.done)
	var expiry time.Time
	f.value, expiry, f.err = fetch(ctx)
	expiry = expiry.Round(0) // wall time, which runs on while a machine sleeps

	v.mu.Lock()
	defer v.mu.Unlock()
	v.flight = nil
	if f.err == nil {
		v.value, v.held, v.expiry, v.renew = f.value, true, expiry, time.Time{}
	}
	// After a failure this spaces out the next tries over what life is left.
	if !v.expiry.IsZero() {
		v.renew = v.expiry.Add(-min(time.Until(v.expiry)/5, maxLead))
	}
}

// Discard forgets the value if it is one that the server has refused. A newer
// one stays, so many refusals of one value cause one fetch.
func (v *Value[T]) Discard(refused func(T) bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.held && refused(v.value) {
		v.held = false
	}
}
