package cloud

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens/storage"
)

// An attempt is what happens to one request.
type attempt struct {
	applied bool
	reply   error
}

func TestCreateSettlesItsOutcome(t *testing.T) {
	var (
		lostReply   = attempt{true, io.ErrUnexpectedEOF}
		lostRequest = attempt{false, io.ErrUnexpectedEOF}
		refused     = attempt{false, errRefused}
		repeated    = attempt{true, &Refusal{Status: 412}}
		denied      = attempt{false, &Refusal{Status: 403}}
	)
	always := func(a attempt) []attempt { return slices.Repeat([]attempt{a}, 20) }
	for _, test := range []struct {
		name     string
		rival    bool // the key already holds the same bytes
		attempts []attempt
		want     []error
	}{
		{"a lost reply is our own write", false, []attempt{lostReply}, nil},
		{"a lost request is sent again", false, []attempt{lostRequest}, nil},
		{"a proxy's repeat is our own write", false, []attempt{repeated}, nil},
		{"every reply to a write is lost", false, always(lostReply)[:5], nil},
		{"a rival's equal bytes are not ours", true, []attempt{lostReply}, []error{fs.ErrExist}},
		{"a conflict that cannot be read back", true, []attempt{repeated, denied}, []error{fs.ErrExist}},
		{"a lost reply that cannot be read back", false, []attempt{lostReply, repeated, denied}, []error{storage.ErrUnknownOutcome}},
		{"an outage after sending", false, always(lostReply), []error{storage.ErrUnavailable, storage.ErrUnknownOutcome}},
		{"a request that may still arrive", false, always(lostRequest)[:5], []error{storage.ErrUnavailable, storage.ErrUnknownOutcome}},
		{"an outage before sending", false, always(refused), []error{storage.ErrUnavailable}},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s, bucket := newStore(t, false)
				if test.rival {
					matchesOnly(t, s.Create(t.Context(), "k", []byte("same")))
				}
				bucket.hook = func(_ string, apply func() error) error {
					if len(test.attempts) == 0 {
						return apply()
					}
					a := test.attempts[0]
					if test.attempts = test.attempts[1:]; a.applied {
						_ = apply()
					}
					return a.reply
				}
				matchesOnly(t, s.Create(t.Context(), "k", []byte("same")), test.want...)
			})
		})
	}
}

func TestAWriteCutOffByItsDeadlineHasAnUnknownOutcome(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, bucket := newStore(t, false)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		bucket.hook = func(string, func() error) error { <-ctx.Done(); return ctx.Err() }
		if err := s.Put(ctx, "k", nil); !errors.Is(err, storage.ErrUnknownOutcome) || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Put = %v, want an unknown outcome and its cause", err)
		}
	})
}

func TestNoCommitWithoutAConditionalPut(t *testing.T) {
	for name, spoil := range map[string]func(*fakeBucket){
		"ignores": func(b *fakeBucket) { b.ignoreIfAbsent = true },
		"refuses": func(b *fakeBucket) { b.hook = func(string, func() error) error { return &Refusal{Status: 501} } },
	} {
		s, bucket := newStore(t, true)
		spoil(bucket)
		err := s.Create(t.Context(), "_versions/1", nil)
		if matchesOnly(t, err, errors.ErrUnsupported); !strings.Contains(err.Error(), name+" put-if-absent") {
			t.Errorf("Create = %v, want it to say that the store %s the condition", err, name)
		}
		for object, err := range bucket.objects.List(t.Context(), "", storage.ListOptions{}) {
			t.Errorf("a store that %s the condition now holds %s, %v", name, object.Key, err)
		}
	}
}
