package dir_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

// workerRoot names the variable that makes the test binary a worker on a catalog.
const workerRoot = "LANCENS_DIR_TEST_WORKER"

func TestMain(m *testing.M) {
	if root := os.Getenv(workerRoot); root != "" {
		work(root)
		return
	}
	m.Run()
}

// work answers each line "declare ID" or "drop ID" with "ok" or an error's code.
func work(root string) {
	ns, err := lancens.Connect(context.Background(), "dir", properties{"root": root})
	if err != nil {
		log.Fatal(err)
	}
	c := &client{Client: ns, ctx: context.Background()}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		verb, name, _ := strings.Cut(lines.Text(), " ")
		if err := map[string]func(string) error{"declare": c.declare, "drop": c.drop}[verb](name); err != nil {
			fmt.Println(int(lancens.CodeOf(err)))
			log.Print(err)
		} else {
			fmt.Println("ok")
		}
	}
}

type worker struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Scanner
}

func startWorker(t *testing.T, root string) *worker {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), workerRoot+"="+root)
	in, err := cmd.StdinPipe()
	expect.NoError(t, err)
	out, err := cmd.StdoutPipe()
	expect.NoError(t, err, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // The end of the test kills it.
	return &worker{cmd, in, bufio.NewScanner(out)}
}

// do returns the answer to a line, which is empty if the worker has died.
func (w *worker) do(line string) string {
	if _, err := fmt.Fprintln(w.in, line); err != nil || !w.out.Scan() {
		return ""
	}
	return w.out.Text()
}

// together has each worker run its own lines, and counts the answers to each verb.
func together(workers []*worker, lines func(worker int) []string) map[string]int {
	var mu sync.Mutex
	var all sync.WaitGroup
	answers := map[string]int{}
	for i, w := range workers {
		all.Go(func() {
			for _, line := range lines(i) {
				answer := strings.Fields(line)[0] + " " + w.do(line)
				mu.Lock()
				answers[answer]++
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return answers
}

func TestProcessesShareACatalog(t *testing.T) {
	t.Parallel()
	path := t.TempDir()
	c := connectLocal(t, path)
	workers := make([]*worker, 8)
	for i := range workers {
		workers[i] = startWorker(t, path)
	}

	t.Run("all create it at once", func(t *testing.T) {
		answers := together(workers, func(i int) []string { return []string{fmt.Sprint("declare t", i)} })
		expect.Alike(t, answers, map[string]int{"declare ok": 8})
		expect.Alike(t, len(c.tables()), 8)
	})
	t.Run("one name has one winner and one folder", func(t *testing.T) {
		expect.NoError(t, c.create("ns"))
		answers := together(workers, func(int) []string { return []string{"declare same", "declare ns.same"} })
		expect.Alike(t, answers, map[string]int{"declare ok": 2, "declare 5": 14})
		folders, err := filepath.Glob(filepath.Join(path, "*same*"))
		expect.NoError(t, err)
		expect.Alike(t, len(folders), 2)
	})
	t.Run("declares and drops of one name alternate", func(t *testing.T) {
		for _, name := range []string{"loop", "ns.loop"} {
			answers := together(workers[:4], func(int) []string { return slices.Repeat([]string{"declare " + name, "drop " + name}, 15) })
			if answers["declare ok"]+answers["declare 5"] != 60 || answers["drop ok"]+answers["drop 4"] != 60 {
				t.Errorf("%s: got the answers %v", name, answers)
			}
			left := 0
			if c.describe(name) == nil {
				left = 1
			}
			expect.Alike(t, answers["declare ok"]-answers["drop ok"], left)
		}
	})
}

func TestAKilledWriterLosesNothingAndLeavesNoGhost(t *testing.T) {
	t.Parallel()
	path := t.TempDir()
	var acknowledged []string
	for round := range 8 {
		w := startWorker(t, path)
		for i := 0; ; i++ {
			name := fmt.Sprintf("t%d_%d", round, i)
			if w.do("declare "+name) != "ok" {
				break
			}
			if acknowledged = append(acknowledged, name); i == 0 {
				time.AfterFunc(time.Duration(round)*700*time.Microsecond, func() { _ = w.Process.Kill() })
			}
		}
	}
	c := connectLocal(t, path)
	listed := c.tables()
	for _, name := range acknowledged {
		if !slices.Contains(listed, name) {
			t.Errorf("%s was acknowledged, and is not listed", name)
		}
	}
	for _, name := range listed {
		expect.NoError(t, c.describe(name), c.drop(name), c.declare(name))
	}
}
