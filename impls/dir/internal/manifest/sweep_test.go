package manifest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

// commitUpTo adds a table in each version up to a number, each from a
// connection that makes no other commit.
func commitUpTo(t *testing.T, store storage.Store, number uint64) *Catalog {
	t.Helper()
	for {
		c := New(store, Options{Logger: slog.New(slog.DiscardHandler)})
		_, err := c.View(t.Context())
		expect.NoError(t, err)
		next := c.head.current.Load().version.Number + 1
		if next > number {
			return c
		}
		expect.NoError(t, put(t, c, fmt.Sprint("t", next)))
		c.Close()
	}
}

// whole returns the versions up to a number whose files are all there.
func whole(t *testing.T, c *Catalog, last uint64) (numbers []uint64) {
	t.Helper()
	for number := uint64(1); number <= last; number++ {
		v := table.Version{Number: number}
		m, err := c.dataset.Read(t.Context(), v)
		expect.NoError(t, err)
		if _, err := emptySnapshot().open(t.Context(), c.dataset, v, m.Manifest); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func span(first, last uint64) (numbers []uint64) {
	for ; first <= last; first++ {
		numbers = append(numbers, first)
	}
	return numbers
}

func TestAnyWriterRemovesFilesSupersededLongAgo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := storage.Memory()
		c := commitUpTo(t, store, 30)
		inFlight := c.dataset.Key("data/in-flight.lance")
		expect.NoError(t, store.Put(t.Context(), inFlight, nil))
		expect.NoError(t, c.dataset.Tags().Create(t.Context(), "backup", &table.Tag{Version: 7}))

		time.Sleep(retention)
		commitUpTo(t, store, sweepEvery)
		expect.Alike(t, whole(t, c, sweepEvery), span(1, sweepEvery))

		// Version 30 is old, but was the latest until a second ago.
		time.Sleep(time.Second)
		commitUpTo(t, store, 2*sweepEvery)
		needed, _, err := c.named(t.Context(), table.V2, append(span(30, 2*sweepEvery), 7))
		expect.NoError(t, err)
		var left []string
		for object, err := range store.List(t.Context(), c.dataset.Key(table.DataFolder), storage.ListOptions{}) {
			expect.NoError(t, err)
			left = append(left, object.Key)
		}
		expect.Alike(t, left, append(needed, inFlight))
		expect.Alike(t, len(stored(t, c)), 2*sweepEvery)
	})
}

func TestASweepSparesARestoredVersion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New(storage.Memory(), Options{})
		keys := numbered("old", 2000)
		expect.NoError(t, put(t, c, keys...))
		first := c.head.current.Load().manifest
		expect.NoError(t, remove(t, c, keys...))
		commitUpTo(t, c.dataset.Store, sweepEvery-2)

		time.Sleep(2 * retention)
		expect.NoError(t, c.dataset.Commit(t.Context(), table.Version{Number: sweepEvery - 1}, first, nil, table.NewTransaction(0)))
		expect.Alike(t, len(stored(t, commitUpTo(t, c.dataset.Store, sweepEvery))), len(keys)+1)
	})
}

func TestAWriterThatStallsForHoursLosesNothingToASweep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := storage.Memory()
		for n, stalled := 1, true; stalled; n++ {
			expect.NoError(t, store.DeleteFolder(t.Context(), ""))
			commitUpTo(t, store, sweepEvery-3)
			var calls atomic.Int64
			stalled = false
			slow := New(storagetest.Wrap(store, func(_ context.Context, _ storagetest.Call, apply func() error) error {
				if calls.Add(1) == int64(n) {
					stalled = true
					commitUpTo(t, store, sweepEvery-1)
					time.Sleep(2 * retention)
					commitUpTo(t, store, sweepEvery)
				}
				return apply()
			}), Options{Retries: 1})
			err := put(t, slow, "slow")
			if errors.Is(err, ErrDamaged) { // It was reading the version that has been swept.
				expect.Alike(t, len(stored(t, slow)), sweepEvery)
				err = put(t, slow, "slow")
			}
			expect.NoError(t, err)
			if rows := stored(t, New(store, Options{})); !rows["slow"].Exists() || stalled && len(rows) != sweepEvery+1 {
				t.Fatalf("after a stall before store call %d there are %d tables", n, len(rows))
			}
		}
	})
}

func TestASweepThatFailsAnywhereHarmsNothingAndIsMadeUpFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := storage.Memory()
		c := commitUpTo(t, store, 5)
		time.Sleep(2 * retention)
		head := commitUpTo(t, store, 8).head.current.Load()
		var fault storagetest.Fault
		faulty := New(storagetest.Wrap(store, fault.Intercept), Options{})
		for n, struck := 1, true; struck; n++ {
			fault.Fail(n, storage.ErrUnavailable)
			err := faulty.sweep(t.Context(), head)
			struck = fault.Disarm()
			if left := whole(t, c, 8); struck != (err != nil) || !slices.Equal(left[len(left)-4:], span(5, 8)) {
				t.Fatalf("call %d: the error is %v, and the versions %v are whole", n, err, left)
			}
		}
		expect.Alike(t, whole(t, c, 8), span(5, 8))
	})
}
