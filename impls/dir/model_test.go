package dir_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

// A model is what a catalog should hold. It learns where a new table was put,
// and predicts everything else.
type model struct {
	rows       bool // whether the catalog has its table
	namespaces map[string]bool
	tables     map[string]string // their folders, by id
	datasets   map[string]bool   // the folders that hold one
}

func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

func within(inner, outer, separator string) bool {
	return strings.HasPrefix(inner+separator, outer+separator)
}

// vacant returns what creating something with an id should give.
func (m *model) vacant(name string, taken error) error {
	if !m.namespaces[parentOf(name)] {
		return lancens.ErrNamespaceNotFound
	}
	if m.namespaces[name] || m.tables[name] != "" {
		return taken
	}
	return nil
}

func (m *model) overlaps(folder string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.tables)), func(other string) bool {
		return within(folder, other, "/") || within(other, folder, "/")
	})
}

func (m *model) declare(c *client, name string) (got, want error) {
	want = m.vacant(name, lancens.ErrTableAlreadyExists)
	if !m.rows && c.describe(name) != nil && len(c.objects(name+".lance")) > 0 {
		want = lancens.ErrTableAlreadyExists // A deregistered table's folder keeps its name.
	}
	if got = c.declare(name); got == nil {
		folder := c.folder(name)
		if m.overlaps(folder) || m.datasets[folder] {
			c.tb.Errorf("%s was put in %s, which is not free", name, folder)
		}
		m.tables[name] = folder
	}
	return got, want
}

func (m *model) register(c *client, name, folder string) (got, want error) {
	if want = m.vacant(name, lancens.ErrTableAlreadyExists); want == nil && m.overlaps(folder) {
		want = lancens.ErrInvalidInput
	}
	if want == nil {
		m.tables[name] = folder
	}
	return c.register(name, folder), want
}

func (m *model) rename(c *client, name, to string) (got, want error) {
	if want = m.vacant(to, lancens.ErrTableAlreadyExists); m.tables[name] == "" {
		want = lancens.ErrTableNotFound
	}
	if want == nil {
		m.tables[to] = m.tables[name]
		delete(m.tables, name)
	}
	return c.rename(name, to), want
}

func (m *model) remove(name string, files bool) error {
	if m.tables[name] == "" {
		return lancens.ErrTableNotFound
	}
	if files {
		delete(m.datasets, m.tables[name])
	}
	delete(m.tables, name)
	return nil
}

func (m *model) create(c *client, name string) (got, want error) {
	if want = m.vacant(name, lancens.ErrNamespaceAlreadyExists); want == nil {
		m.namespaces[name] = true
	}
	return c.create(name), want
}

func (m *model) dropNamespace(c *client, name, behavior string) (got, want error) {
	got = c.dropNamespace(name, behavior)
	if !m.namespaces[name] {
		return got, lancens.ErrNamespaceNotFound
	}
	for _, inner := range slices.Concat(slices.Collect(maps.Keys(m.tables)), slices.Collect(maps.Keys(m.namespaces))) {
		if inner == name || !within(inner, name, ".") {
			continue
		}
		if behavior == lancens.BehaviorRestrict {
			return got, lancens.ErrNamespaceNotEmpty
		}
		_ = m.remove(inner, true) // It may be a namespace.
		delete(m.namespaces, inner)
	}
	delete(m.namespaces, name)
	return got, nil
}

// step takes one random step on the catalog and the model.
func (m *model) step(c *client, random *rand.Rand) (what string, got, want error) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	names, verbs := []string{"a", "b", "c"}, []string{"declare", "declare", "write", "write", "drop", "deregister"}
	if m.rows {
		names = append(names, "a.a", "a.b", "b.a", "a.a.a")
		verbs = append(verbs, "register", "rename", "rename", "create", pick(lancens.BehaviorRestrict, lancens.BehaviorCascade))
	}
	verb, name, other := pick(verbs...), pick(names...), pick(names...)
	switch verb {
	case "declare":
		got, want = m.declare(c, name)
	case "write":
		if folder := m.tables[name]; folder != "" {
			m.datasets[folder] = len(c.putDataset(folder)) > 0
		}
	case "drop":
		got, want = c.drop(name), m.remove(name, true)
	case "deregister":
		got, want = c.deregister(name), m.remove(name, false)
	case "register":
		other = pick(append(slices.Sorted(maps.Keys(m.datasets)), "a.lance", "b.lance", "x", "x/y", "x/y/z")...)
		got, want = m.register(c, name, other)
	case "rename":
		got, want = m.rename(c, name, other)
	case "create":
		got, want = m.create(c, name)
	default:
		got, want = m.dropNamespace(c, name, verb)
	}
	return strings.Join([]string{verb, name, other}, " "), got, want
}

// check compares the tables, their locations and the datasets on storage.
func (m *model) check(c *client) {
	tables, datasets := map[string]string{}, map[string]bool{}
	for _, joined := range c.tables() {
		name := lancens.FormatID(lancens.SplitID(joined))
		tables[name] = c.folder(name)
	}
	for _, key := range c.files() {
		if folder, ok := strings.CutSuffix(key, "/data/rows.lance"); ok {
			datasets[folder] = true
		}
	}
	expect.Alike(c.tb, tables, m.tables)
	expect.Alike(c.tb, datasets, m.datasets)
}

func TestRandomCallsAgreeWithAModel(t *testing.T) {
	t.Parallel()
	for place, open := range places {
		for name, mode := range map[string]properties{"default": {}, "rows only": rowsOnly, "folders only": foldersOnly} {
			t.Run(place+"/"+name, func(t *testing.T) {
				for seed := range expect.Size(1, map[string]uint64{"object store": 40, "disk": 4}[place]) {
					connect, random := open(t, mode), rand.New(rand.NewPCG(seed, uint64(len(place))))
					connections := []*client{connect(), connect(), connect()}
					m := &model{name != "folders only", map[string]bool{"": true}, map[string]string{}, map[string]bool{}}
					var steps []string
					for range expect.Size(100, 250) {
						connections[0] = connect()
						what, got, want := m.step(connections[random.IntN(3)], random)
						steps = append(steps, fmt.Sprint(what, ": ", got))
						if m.check(connections[random.IntN(3)]); t.Failed() || !errors.Is(got, want) {
							t.Fatalf("seed %d: want %v from the last of these:\n%s", seed, want, strings.Join(steps, "\n"))
						}
					}
				}
			})
		}
	}
}
