// Package expect lets a test state on one line what a call should have returned.
package expect

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lancens/lancens"
)

// A Result is what a call returned.
type Result[T any] struct {
	value T
	err   error
}

// Call wraps what a call returned, as in expect.Call(client.DropTable(ctx, req)).OK(t).
func Call[T any](value T, err error) Result[T] { return Result[T]{value, err} }

// OK returns the value, and ends the test if the call failed.
func (r Result[T]) OK(tb testing.TB) T {
	tb.Helper()
	if r.err != nil {
		tb.Fatal(r.err)
	}
	return r.value
}

// Fails ends the test unless the call failed with the code, and returns the message.
func (r Result[T]) Fails(tb testing.TB, code lancens.Code) string {
	tb.Helper()
	if !errors.Is(r.err, code) {
		tb.Fatalf("got the error %v, want %q", r.err, code)
	}
	return r.err.Error()
}

// Must returns the value, and panics if the call failed. It is for set-up that
// has no test at hand.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// ErrOf drops the value of a call, for [Error] and [NoError].
func ErrOf[T any](_ T, err error) error { return err }

// NoError ends the test if any of the errors is not nil.
func NoError(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}

// Error reports a failure unless err matches want, and its message holds each of
// the mentions.
func Error(tb testing.TB, err, want error, mentions ...string) {
	tb.Helper()
	if !errors.Is(err, want) {
		tb.Errorf("got the error %v, want %v", err, want)
		return
	}
	for _, mention := range mentions {
		if !strings.Contains(err.Error(), mention) {
			tb.Errorf("the error %q does not mention %q", err, mention)
		}
	}
}

// Equal reports a difference as a failure.
func Equal[T any](tb testing.TB, got, want T, options ...cmp.Option) {
	tb.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

// Alike is [Equal], and takes a nil slice or map for an empty one.
func Alike[T any](tb testing.TB, got, want T, options ...cmp.Option) {
	tb.Helper()
	Equal(tb, got, want, append(options, cmpopts.EquateEmpty())...)
}
