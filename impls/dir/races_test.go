package dir_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

// interrupted returns a connection that runs other just before its nth store call.
func interrupted(c *client, n int, other func(), extra ...properties) *client {
	var mu sync.Mutex
	return connect(c.tb, storagetest.Wrap(c.store, func(_ context.Context, _ storagetest.Call, apply func() error) error {
		mu.Lock()
		if n--; n == 0 {
			other()
		}
		mu.Unlock()
		return apply()
	}), extra...)
}

// atEachStep runs a race with the second party at each step of the first.
func atEachStep(t *testing.T, setUp, first, second func(*client) error, check func(c *client, first, second error)) {
	t.Helper()
	for n, ran := 1, true; ran; n++ {
		c := connect(t, storage.Memory())
		expect.NoError(t, setUp(c))
		ran = false
		var secondErr error
		firstErr := first(interrupted(c, n, func() { ran, secondErr = true, second(c) }))
		if ran {
			check(c, firstErr, secondErr)
		}
		if t.Failed() {
			t.Fatalf("before store call %d: the first call gave %v, and the second %v", n, firstErr, secondErr)
		}
	}
}

func wantOneWinner(tb testing.TB, first, firstLoses, second, secondLoses error) {
	tb.Helper()
	if first == nil {
		expect.Error(tb, second, secondLoses)
	} else {
		expect.Error(tb, first, firstLoses)
		expect.Error(tb, second, nil)
	}
}

func TestOneOfTwoDeclaresWinsAndTheOtherLeavesNothing(t *testing.T) {
	for _, name := range []string{"t", "ns.t"} {
		declare := func(c *client) error { return c.declare(name) }
		atEachStep(t, func(c *client) error { return c.create("ns") }, declare, declare, func(c *client, first, second error) {
			wantOneWinner(t, first, lancens.ErrTableAlreadyExists, second, lancens.ErrTableAlreadyExists)
			expect.Alike(t, c.files(), []string{c.folder(name) + "/.lance-reserved"})
			expect.Alike(t, len(c.objects("__manifest/data")), 2)
		})
	}
}

func TestNoTableIsLeftWithoutItsNamespace(t *testing.T) {
	create := func(c *client) error { return c.create("ns") }
	declare := func(c *client) error { return c.declare("ns.t") }
	drop := func(c *client) error { return c.dropNamespace("ns", "") }
	atEachStep(t, create, declare, drop, func(_ *client, declared, dropped error) {
		wantOneWinner(t, declared, lancens.ErrNamespaceNotFound, dropped, lancens.ErrNamespaceNotEmpty)
	})
	atEachStep(t, create, drop, declare, func(_ *client, dropped, declared error) {
		wantOneWinner(t, declared, lancens.ErrNamespaceNotFound, dropped, lancens.ErrNamespaceNotEmpty)
	})
}

func TestALateDropSparesTheTableThatTookTheName(t *testing.T) {
	for _, name := range []string{"t", "ns.t"} {
		for _, remove := range []func(*client, string) error{(*client).deregister, (*client).drop} {
			c := connect(t, storage.Memory())
			expect.NoError(t, c.create("ns"), c.declare(name))
			var files []string
			late := connect(t, storagetest.Wrap(c.store, func(_ context.Context, call storagetest.Call, apply func() error) error {
				if isCommit(call) && files == nil {
					if err := errors.Join(remove(c, name), c.declare(name)); err != nil {
						return err
					}
					files = c.putDataset(c.folder(name))
				}
				return apply()
			}))
			expect.Error(t, late.drop(name), lancens.ErrTableNotFound)
			expect.NoError(t, c.describe(name))
			c.wantKept(files...)
		}
	}
}

func TestADropNeverTakesTheFilesOfATableThatStays(t *testing.T) {
	row := func(c *client) error { defer c.putDataset("t.lance"); return c.declare("t") }
	folder := func(c *client) error { c.putDataset("t.lance"); return nil }
	drop := func(c *client) error { return c.drop("t") }
	for name, rival := range map[string]func(*client) error{
		"rename": func(c *client) error { return c.rename("t", "u") },
		"drop and declare": func(c *client) error {
			if err := c.drop("t"); err != nil && !errors.Is(err, lancens.ErrTableNotFound) {
				return err
			}
			expect.NoError(t, c.declare("t"))
			c.putDataset(c.folder("t"))
			return c.rename("t", "u")
		},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(c *client, _, _ error) {
				for _, name := range c.tables() {
					if expect.Alike(t, name, "u"); name == "u" {
						c.wantKept(c.folder(name) + "/data/rows.lance")
					}
				}
			}
			for _, setUp := range []func(*client) error{row, folder} {
				atEachStep(t, setUp, drop, rival, check)
			}
		})
	}
}

func TestATableThatTakesALocationFromADropKeepsItsFiles(t *testing.T) {
	for _, tt := range []struct{ dropped, taken string }{
		{"shared", "shared"}, {"t.lance", "t.lance"}, {"outer/inner", "outer"}, {"t.lance", "t.lance/inner"},
	} {
		setUp := func(c *client) error { defer c.putDataset(tt.dropped); return c.declareAt("t", tt.dropped) }
		for _, take := range []func(*client, string, string) error{(*client).register, (*client).declareAt} {
			var files []string
			rival := func(c *client) error {
				err := take(c, "u", tt.taken)
				if err == nil {
					files = c.putDataset(tt.taken)
				}
				return err
			}
			atEachStep(t, setUp, func(c *client) error { return c.drop("t") }, rival, func(c *client, dropped, taken error) {
				expect.NoError(t, dropped)
				if taken != nil {
					expect.NoError(t, rival(c))
				}
				c.wantKept(files...)
			})
		}
	}
}

func TestADropHoldsItsLocationForAsLongAsItLives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := connect(t, storage.Memory())
		expect.NoError(t, c.register("t", "shared"))
		c.putDataset("shared")
		var dead atomic.Bool
		slow := connect(t, storagetest.Wrap(c.store, func(_ context.Context, call storagetest.Call, apply func() error) error {
			if call.Method == "Delete" && !dead.Load() { //nolint:usestdlibvars // A store's method, not HTTP's.
				time.Sleep(time.Hour)
				expect.Error(t, c.register("u", "shared"), lancens.ErrConcurrentModification)
				dead.Store(true)
			}
			if dead.Load() {
				return storage.ErrUnavailable
			}
			return apply()
		}))
		expect.NoError(t, slow.drop("t"), c.register("elsewhere", "shared2"))
		expect.Error(t, c.register("u", "shared"), lancens.ErrConcurrentModification)
		time.Sleep(11 * time.Minute)
		expect.NoError(t, c.register("u", "shared"))
		expect.Alike(t, c.objects("__manifest/_drops"), nil)
	})
}

func TestADroppedTableDoesNotComeBackWithItsMarker(t *testing.T) {
	nothing := func(*client) error { return nil }
	declare := func(c *client) error { return c.declare("t") }
	drop := func(c *client) error { return c.drop("t") }
	atEachStep(t, nothing, declare, drop, func(c *client, declared, dropped error) {
		expect.NoError(t, declared)
		if dropped == nil {
			c.wantTables()
			expect.NoError(t, c.declare("t"))
		}
		expect.Alike(t, c.folder("t"), "t.lance")
	})
}

func TestRunningOutOfRetriesIsAConflict(t *testing.T) {
	c := connect(t, storage.Memory())
	n := 0
	loser := connect(t, storagetest.Wrap(c.store, func(_ context.Context, call storagetest.Call, apply func() error) error {
		if n++; isCommit(call) {
			return errors.Join(c.create(fmt.Sprint("ns", n)), apply())
		}
		return apply()
	}), properties{"commit_retries": "2"})
	expect.Error(t, loser.declare("t"), lancens.ErrConcurrentModification)
	c.wantTables()
	expect.Alike(t, len(c.objects("__manifest/_versions")), 3)
}

func TestCallsThatWaitShareACommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := make(chan struct{})
		c := connect(t, storagetest.Wrap(storage.Memory(), func(_ context.Context, _ storagetest.Call, apply func() error) error {
			<-gate
			return apply()
		}))
		errs := make([]error, 41)
		var calls sync.WaitGroup
		for i := range errs {
			calls.Go(func() { errs[i] = c.declare(fmt.Sprint("t", i%21)) })
			synctest.Wait()
		}

		impatient := *c
		var cancel context.CancelFunc
		impatient.ctx, cancel = context.WithTimeout(c.ctx, time.Second)
		defer cancel()
		if err := impatient.declare("never"); !errors.Is(err, context.DeadlineExceeded) || errors.Is(err, lancens.ErrUnknownOutcome) {
			t.Errorf("a call that gave up in the queue returned %v", err)
		}

		close(gate)
		calls.Wait()
		expect.NoError(t, errs[:21]...)
		for _, err := range errs[21:] {
			expect.Error(t, err, lancens.ErrTableAlreadyExists)
		}
		if tables := c.tables(); len(tables) != 21 || slices.Contains(tables, "never") {
			t.Errorf("got the tables %v", tables)
		}
		expect.Alike(t, len(c.objects("__manifest/_versions")), 2)
	})
}
