package dir_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
)

func TestFourProcessesLoseNothing(t *testing.T) {
	t.Parallel()
	const rounds = 30
	root := t.TempDir()
	writers := []writer{startServer(t, root).write, lanceWriter(t, root), startServer(t, root).write, lanceWriter(t, root)}

	var mu sync.Mutex
	winners := map[string]int{}
	want := []string{}
	for round := range rounds {
		var all sync.WaitGroup
		for i, write := range writers {
			all.Go(func() {
				// Lance gives up sooner than we do, which must leave nothing behind.
				persist := func(verb, name string) (err error) {
					for err = lancens.ErrConcurrentModification; errors.Is(err, lancens.ErrConcurrentModification); {
						err = write(verb, []string{name})
					}
					return err
				}
				shared, kept, dropped := fmt.Sprint("shared_", round), fmt.Sprint("kept_", round, "_", i), fmt.Sprint("dropped_", round, "_", i)
				won := persist("declare", shared)
				if err := errors.Join(persist("declare", dropped), persist("declare", kept), persist("drop", dropped)); err != nil {
					t.Error(err)
				}
				mu.Lock()
				defer mu.Unlock()
				if want = append(want, kept); won == nil {
					winners[shared]++
					want = append(want, shared)
				} else if !errors.Is(won, lancens.ErrTableAlreadyExists) {
					t.Error(won)
				}
			})
		}
		all.Wait()
	}

	p := open(t, python.Pylance.Start(t, script), root, false)
	expect.Alike(t, len(winners), rounds)
	p.wantTables(nil, want...)
	expect.Alike(t, len(p.rows()), rounds*(len(writers)+1))
}
