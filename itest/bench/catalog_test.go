package bench

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/proc"
	"github.com/lancens/lancens/itest/internal/python"
)

const catalogScript = "testdata/catalog.py"

// A shape is the contents of a directory catalog.
type shape struct {
	tables  int
	share   int      // tables in each namespace; with zero they lie in the root
	parents []string // the namespace that holds the namespaces
	padding int      // bytes added to each table's name
	blob    int      // bytes in each table's property
}

// usual is the shape for which the targets are set.
func usual(tables int) shape { return shape{tables: tables, share: 1000} }

// id returns that of table i.
func (s shape) id(i int) []string {
	name := fmt.Sprint("table_", i, strings.Repeat("x", s.padding))
	if s.share == 0 {
		return []string{name}
	}
	return append(slices.Clone(s.parents), fmt.Sprint("ns", i/s.share), name)
}

// middle returns the id of a name in the namespace of the middle table, or of
// that namespace.
func (s shape) middle(name ...string) []string {
	id := s.id(s.tables / 2)
	return append(id[:len(id)-1], name...)
}

// scattered returns the id of another table for each i, from all over the catalog.
func (s shape) scattered(i int) []string {
	const prime = 7919
	return s.id((i + 1) * prime % s.tables)
}

// scratch returns a folder that is removed only after the whole run. For minutes
// after a mass deletion, ext4 without a journal steps over each freed inode
// whenever it creates a file, and the next benchmark would time that.
func scratch(b *testing.B) string {
	b.Helper()
	return proc.TempDir(b)
}

// seed has Lance write a catalog, and returns its root.
func (s shape) seed(b *testing.B) string {
	b.Helper()
	root, lance := scratch(b), python.Pylance.Start(b, catalogScript)
	defer lance.Kill()
	lance.Call(b, "seed", python.Args{
		"root": root, "tables": s.tables, "share": s.share,
		"parents": append([]string{}, s.parents...), "padding": s.padding, "blob": s.blob,
	}, nil)
	return root
}

func copyFolder(b *testing.B, folder string) string {
	b.Helper()
	twin := scratch(b)
	if err := os.CopyFS(twin, os.DirFS(folder)); err != nil {
		b.Fatal(err)
	}
	syscall.Sync()
	return twin
}

// properties are those of a connection.
type properties map[string]string

func rowsOnly(root string) properties {
	return properties{"root": root, "dir_listing_enabled": "false"}
}

// A request is the spec's JSON.
type request = map[string]any

// A client sends requests, repeat times over, and returns how long the calls took
// and the JSON of the last answer. If fresh is set, each has a connection of its own.
type client func(op string, requests []request, repeat int, fresh bool) (time.Duration, []byte, error)

func ourClient(b *testing.B, props properties) client {
	b.Helper()
	return ourClientOf(b, "dir", props)
}

func ourClientOf(b *testing.B, kind string, props properties) client {
	b.Helper()
	kept := expect.Call(lancens.Connect(b.Context(), kind, props)).OK(b)
	b.Cleanup(func() { kept.Close() })
	call := func(op *lancens.Operation, req any, fresh bool) (_ any, err error) {
		ns := kept
		if fresh {
			if ns, err = lancens.Connect(b.Context(), kind, props); err != nil {
				return nil, err
			}
			defer ns.Close()
		}
		return op.Invoke(b.Context(), ns, req)
	}
	return func(name string, requests []request, repeat int, fresh bool) (_ time.Duration, _ []byte, err error) {
		op, parsed := lancens.LookupOperation(name), make([]any, len(requests))
		for i, req := range requests {
			text, err := json.Marshal(req)
			parsed[i] = op.NewRequest()
			if err := cmp.Or(err, json.Unmarshal(text, parsed[i])); err != nil {
				return 0, nil, err
			}
		}
		var answer any
		start := time.Now()
		for i := range repeat * len(parsed) {
			if answer, err = call(op, parsed[i%len(parsed)], fresh); err != nil {
				return 0, nil, err
			}
		}
		elapsed := time.Since(start)
		text, err := json.Marshal(answer)
		return elapsed, text, err
	}
}

func lanceClient(b *testing.B, props properties) client {
	b.Helper()
	return lanceClientOf(python.Pylance.Start(b, catalogScript), "dir", props)
}

func lanceClientOf(lance *python.Coprocess, kind string, props properties) client {
	return func(op string, requests []request, repeat int, fresh bool) (time.Duration, []byte, error) {
		var out struct {
			Elapsed time.Duration
			Answer  json.RawMessage
		}
		err := lance.Try("call", python.Args{"kind": kind, "properties": props, "fresh": fresh, "operation": op, "requests": requests, "repeat": repeat}, &out)
		if e, ok := errors.AsType[*python.Exception](err); ok && e.Code != nil {
			err = fmt.Errorf("%w: %s", lancens.Code(*e.Code), e.Message)
		}
		return out.Elapsed, out.Answer, err
	}
}

// A step is an operation that both sides are given alike.
type step struct {
	name    string // the operation's, if empty
	op      string
	request func(i int) request // of the i-th call
	fresh   bool                // see client
	alone   bool                // Lance can't do it in this catalog
	target  float64

	want    string // is in the answer
	entries int    // if set, how many the answer lists
}

func always(req request) func(int) request { return func(int) request { return req } }

func (s step) label() string { return cmp.Or(s.name, s.op) }

// run makes the calls from one number up to another, repeat times over, and checks the last answer.
func (s step) run(b *testing.B, c client, from, to, repeat int) time.Duration {
	b.Helper()
	var requests []request
	for i := from; i < to; i++ {
		requests = append(requests, s.request(i))
	}
	elapsed, answer, err := c(s.op, requests, repeat, s.fresh)
	var lists struct{ Tables, Namespaces, Versions []json.RawMessage }
	if err == nil && s.entries > 0 {
		err = json.Unmarshal(answer, &lists)
	}
	if err != nil {
		b.Fatalf("%s: %.1000v", s.label(), err)
	}
	text := strings.ReplaceAll(string(answer), `": `, `":`)
	if n := len(lists.Tables) + len(lists.Namespaces) + len(lists.Versions); n != s.entries || !strings.Contains(text, s.want) {
		b.Fatalf("%s: want %d entries and %q, got %d in %.300s", s.label(), s.entries, s.want, n, text)
	}
	return elapsed
}

// on returns the Work of a step that changes nothing.
func (s step) on(c client) Work {
	return func(b *testing.B, n int) time.Duration {
		b.Helper()
		return s.run(b, c, 0, 1, n)
	}
}

// A pair is both sides, each on its own copy of one catalog.
type pair struct{ ours, theirs client }

func newPair(b *testing.B, ours, theirs properties) pair {
	b.Helper()
	return pair{ourClient(b, ours), lanceClient(b, theirs)}
}

func (p pair) compareReads(b *testing.B, steps ...step) {
	b.Helper()
	for _, s := range steps {
		peer := s.on(p.theirs)
		if s.alone {
			peer = nil
		}
		Compare(b, s.label(), s.target, s.on(p.ours), peer)
	}
}

// compareWrites has the sides take turns, as [Compare] does. In a turn, a side
// makes some calls of each step in order, so a step can depend on the one before.
// It returns how many calls of each our side made.
func (p pair) compareWrites(b *testing.B, steps ...step) int {
	b.Helper()
	const maxBatch = 20
	var calls [2]int
	b.Run("writes", func(b *testing.B) {
		batch, sides := [2]int{1, 1}, make([][2]side, len(steps))
		turn := func(who int, c client) {
			syscall.Sync() // Lance doesn't sync, and we would wait for its bytes.
			var total time.Duration
			for i, s := range steps {
				if who == 0 || !s.alone {
					elapsed := s.run(b, c, calls[who], calls[who]+batch[who], 1) / time.Duration(batch[who])
					sides[i][who].samples = append(sides[i][who].samples, float64(elapsed))
					total += elapsed
				}
			}
			calls[who] += batch[who]
			batch[who] = min(1+int(batchTime*time.Duration(len(steps))/total), maxBatch)
		}
		for b.Loop() {
			for range minTurns {
				turn(0, p.ours)
				turn(0, p.ours)
				turn(1, p.theirs)
			}
		}
		for i, s := range steps {
			Record(b, Row{Name: "../" + s.label(), Unit: "ns", Ours: sides[i][0].median(), Peer: sides[i][1].median(), Target: s.target})
		}
	})
	return calls[0]
}

func (s shape) describe(target float64) step {
	return step{
		op: lancens.OpDescribeTable, request: always(request{"id": s.id(s.tables / 2)}),
		want: fmt.Sprint("table_", s.tables/2), target: target,
	}
}

func (s shape) list(target float64) step {
	return step{op: lancens.OpListTables, request: always(request{"id": s.middle()}), entries: cmp.Or(s.share, s.tables), target: target}
}

// first returns the step as the first call of a new connection.
func (s step) first() step {
	s.name, s.fresh = "connect and "+s.label(), true
	return s
}

// named returns requests whose i-th is for a name of its own in the middle namespace.
func (s shape) named(prefix string) func(int) request {
	return func(i int) request { return request{"id": s.middle(fmt.Sprint(prefix, i))} }
}

func (s shape) declare(prefix string, target float64) step {
	return step{op: lancens.OpDeclareTable, request: s.named(prefix), want: prefix, target: target}
}

func (s shape) rename(table func(int) int, target float64) step {
	return step{op: lancens.OpRenameTable, target: target, alone: s.share == 0, request: func(i int) request {
		return request{"id": s.scattered(table(i)), "new_table_name": fmt.Sprint("renamed_", table(i))}
	}}
}

func (s shape) remove(op string, table func(int) int, target float64) step {
	return step{op: op, want: "table_", target: target, alone: s.share == 0, request: func(i int) request { return request{"id": s.scattered(table(i))} }}
}

// writes returns the catalog's writes. Drop takes the tables that were just declared,
// which have folders; rename and deregister take old ones, two of scattered for each call.
func (s shape) writes(declareTarget, target float64) []step {
	return []step{
		s.declare("new_", declareTarget),
		{op: lancens.OpDropTable, request: s.named("new_"), want: "new_", target: target},
		s.rename(func(i int) int { return 2 * i }, target),
		s.remove(lancens.OpDeregisterTable, func(i int) int { return 2*i + 1 }, target),
		{op: lancens.OpRegisterTable, want: "imported_", target: target, request: func(i int) request {
			return request{"id": s.middle(fmt.Sprint("registered_", i)), "location": fmt.Sprint("imported_", i)}
		}},
		{op: lancens.OpCreateNamespace, request: s.named("space_"), target: target},
		{op: lancens.OpDropNamespace, request: s.named("space_"), target: target},
	}
}
