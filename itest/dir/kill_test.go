package dir_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/storage"
)

// A life is what is known of one table, whose name is never used again.
type life struct {
	id   []string
	file string // one that was written in its folder

	// The states that it may be in: two if a call was cut short.
	states []string
}

// The states of a life.
const (
	absent       = "absent"
	declared     = "declared"
	renamed      = "renamed"
	deregistered = "deregistered"
)

var outcomes = map[string]string{"declare": declared, "drop": absent, "rename": renamed, "deregister": deregistered}

func (l *life) call(write writer, verb string) error {
	err := write(verb, l.id)
	switch {
	case err == nil:
		l.states = []string{outcomes[verb]}
	case !errors.Is(err, lancens.ErrConcurrentModification):
		l.states = append(l.states, outcomes[verb])
	default:
		return l.call(write, verb)
	}
	return err
}

// A ledger records the lives of all tables.
type ledger struct {
	pair
	mu    sync.Mutex
	lives []*life
}

// live declares a table, writes a file in it, and may call one of the verbs on it.
func (g *ledger) live(write writer, verbs ...string) error {
	g.mu.Lock()
	n := len(g.lives)
	random := rand.New(rand.NewPCG(uint64(n), 0))
	l := &life{id: []string{"ns", fmt.Sprint("t", n)}[random.IntN(2):], states: []string{absent}}
	g.lives = append(g.lives, l)
	g.mu.Unlock()

	if err := l.call(write, "declare"); err != nil {
		return err
	}
	resp, err := g.DescribeTable(g.t.Context(), &lancens.DescribeTableRequest{ID: l.id})
	if err == nil {
		l.file, err = writeRows(resp.Location)
	}
	if err != nil {
		g.t.Errorf("after %v was declared: %v", l.id, err)
	}
	if i := random.IntN(len(verbs) + 1); i < len(verbs) {
		return l.call(write, verbs[i])
	}
	return nil
}

func writeRows(url string) (string, error) {
	location, err := storage.ParseLocation(url)
	if err != nil {
		return "", err
	}
	folder, _ := location.FilePath()
	file := filepath.Join(folder, "rows")
	return file, errors.Join(os.MkdirAll(folder, 0o755), os.WriteFile(file, nil, 0o644))
}

// kill keeps a victim writing, and kills it soon after its first success.
func (g *ledger) kill(v victim, delay time.Duration) {
	var killed atomic.Bool
	var callers sync.WaitGroup
	var once sync.Once
	started := make(chan struct{})
	for range v.callers {
		callers.Go(func() {
			var err error
			for err == nil {
				err = g.live(v.write, "drop", "rename", "deregister")
				once.Do(func() { close(started) })
			}
			if !killed.Load() {
				g.t.Errorf("before the kill: %v", err)
			}
		})
	}
	<-started
	time.Sleep(delay)
	killed.Store(true)
	v.kill()
	callers.Wait()
}

// audit checks every life against the catalog. It returns how many calls were
// cut short, and how many of those took effect.
func (g *ledger) audit() (cut, landed int) {
	listed := map[string]bool{}
	for _, name := range slices.Concat(g.tables(), g.tables("ns")) {
		listed[name] = true
	}
	for _, l := range g.lives {
		name := l.id[len(l.id)-1]
		_, missing := os.Stat(l.file)
		fits := map[string]bool{
			absent:       !listed[name] && !listed[name+renamed] && (missing != nil || len(l.states) > 1),
			declared:     listed[name] && !listed[name+renamed] && (missing == nil || l.file == ""),
			renamed:      !listed[name] && listed[name+renamed] && missing == nil,
			deregistered: !listed[name] && !listed[name+renamed] && missing == nil,
		}
		i := slices.IndexFunc(l.states, func(state string) bool { return fits[state] })
		if i < 0 {
			g.t.Errorf("%v should be one of %v; listed: %t, renamed: %t, its file: %v", l.id, l.states, listed[name], listed[name+renamed], missing)
		}
		cut, landed = cut+len(l.states)-1, landed+max(i, 0)
		delete(listed, name)
		delete(listed, name+renamed)
	}
	expect.Alike(g.t, listed, nil)
	return cut, landed
}

func TestKilledWritersAndServersLoseNothingBesideLance(t *testing.T) {
	t.Parallel()
	root, kills := t.TempDir(), expect.Size(16, 200)
	g := &ledger{pair: open(t, python.Pylance.Start(t, script), root, true)}
	expect.NoError(t, g.create("ns"))

	var done atomic.Bool
	var lance sync.WaitGroup
	theirs, write := 0, lanceWriter(t, root)
	expect.NoError(t, g.live(write))
	lance.Go(func() {
		for ; !done.Load(); theirs++ {
			if err := g.live(write, "drop"); err != nil {
				t.Errorf("Lance: %v", err)
				return
			}
		}
	})
	stopLance := func() { done.Store(true); lance.Wait() }
	defer stopLance()
	random := rand.New(rand.NewPCG(1, 2))
	for i := range kills {
		start := []func(*testing.T, string) victim{startLibrary, startServer}[i%2]
		g.kill(start(t, root), time.Duration(random.Int64N(int64(10*time.Millisecond))))
	}
	stopLance()

	g.pair = open(t, g.lance, root, true)
	cut, landed := g.audit()
	t.Logf("%d kills; %d tables, %d of them Lance's; %d calls cut short, of which %d took effect", kills, len(g.lives), theirs+1, cut, landed)
	g.wantTables([]string{"ns"}, g.tables("ns")...)
	expect.Alike(t, len(g.rows()), len(g.tables())+len(g.tables("ns"))+1)
	for _, parent := range [][]string{nil, {"ns"}} {
		for _, name := range g.tables(parent...) {
			id := append(slices.Clip(parent), name)
			g.describe(id...)
			expect.NoError(t, g.drop(id...))
		}
		expect.Alike(t, g.tables(parent...), nil)
	}
}
