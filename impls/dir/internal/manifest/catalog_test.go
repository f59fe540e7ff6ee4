package manifest

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
)

func put(t *testing.T, c *Catalog, keys ...string) error {
	return c.Update(t.Context(), func(tx *Tx) error {
		for _, key := range keys {
			tx.Put(ID(key), Row{Kind: Table, Location: key})
		}
		return nil
	})
}

// stored returns the tables that a new connection finds.
func stored(t *testing.T, c *Catalog) map[string]Row {
	t.Helper()
	v, err := New(c.dataset.Store, Options{}).View(t.Context())
	expect.NoError(t, err)
	keys, err := v.Tables(t.Context(), "", 0)
	expect.NoError(t, err)
	rows := map[string]Row{}
	for _, key := range keys {
		rows[key], err = v.Get(t.Context(), ID(key))
		expect.NoError(t, err)
	}
	expect.Alike(t, keys, slices.Sorted(maps.Keys(rows)))
	return rows
}

// edit commits the latest version again with a change, as another program might.
func edit(t *testing.T, c *Catalog, change func(*tablepb.Manifest)) {
	t.Helper()
	v, err := c.dataset.Latest(t.Context())
	expect.NoError(t, err)
	m, err := c.dataset.Read(t.Context(), v)
	expect.NoError(t, err)
	change(m.Manifest)
	expect.NoError(t, c.dataset.Commit(t.Context(), v.Next(), m.Manifest, nil, table.NewTransaction(v.Number)))
}

// plant appends a fragment with no checks. Each row is its stored id, a space and its type.
func plant(t *testing.T, c *Catalog, rows ...string) {
	t.Helper()
	w, err := datafile.NewWriter(newFormat)
	expect.NoError(t, err)
	for column := range 2 {
		for _, row := range rows {
			w.Add(datafile.Value{Text: strings.Fields(row)[column], Valid: true})
		}
		w.EndColumn()
	}
	edit(t, c, func(m *tablepb.Manifest) {
		file := &tablepb.DataFile{Path: fmt.Sprint(m.Version, ".lance"), Fields: []int32{0, 1}, ColumnIndices: []int32{0, 1}}
		expect.NoError(t, c.dataset.Store.Put(t.Context(), dataKey(c.dataset, file), w.Finish(len(rows), nil)))
		m.Fragments = append(m.Fragments, &tablepb.Fragment{Id: 1000 + m.Version, Files: []*tablepb.DataFile{file}, PhysicalRows: uint64(len(rows))})
	})
}

func TestAgreesWithAMap(t *testing.T) {
	for _, format := range []datafile.Format{datafile.V20, datafile.V21, datafile.V22} {
		t.Run(string(format), func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, uint64(format[2])))
			store := storage.Memory()
			writers := []*Catalog{New(store, Options{}), New(store, Options{})}
			expect.NoError(t, writers[0].Update(t.Context(), func(tx *Tx) error { tx.Touch(); return nil }))
			edit(t, writers[0], func(m *tablepb.Manifest) { m.DataFormat.Version = string(format) })

			model := map[string]Row{}
			for step := range 300 {
				c := writers[random.IntN(2)]
				expect.NoError(t, c.Update(t.Context(), func(tx *Tx) error {
					for range 1 << random.IntN(7) {
						id := []string{fmt.Sprint("ns", random.IntN(3)), fmt.Sprint("t", random.IntN(700))}
						if step > 200 && random.IntN(10) == 0 {
							id[1] += "$%"
						}
						row := Row{Table, fmt.Sprint("at/", Key(id)), strings.Repeat("m", random.IntN(3)*random.IntN(400))}
						if random.IntN(3) == 0 {
							tx.Delete(id)
							delete(model, Key(id))
						} else {
							tx.Put(id, row)
							model[Key(id)] = row
						}
						occupant, err := tx.Occupant(t.Context(), row.Location+"/data")
						if _, want := model[Key(id)]; err != nil || slices.Equal(occupant, id) != want {
							return fmt.Errorf("the occupant of %s is %v: %w", row.Location, occupant, err)
						}
					}
					return nil
				}))
				if step%25 == 24 && !maps.Equal(stored(t, c), model) {
					expect.Alike(t, stored(t, c), model)
				}
			}
		})
	}
}

func TestAFirstLookupBuildsNoIndex(t *testing.T) {
	c := New(storage.Memory(), Options{})
	expect.NoError(t, put(t, c, numbered("t", 2*scanAbove)...))
	expect.NoError(t, remove(t, c, "t8"))
	for name, want := range map[string]Row{"t7": {Kind: Table, Location: "t7"}, "t8": {}, "t": {}} {
		v, err := New(c.dataset.Store, Options{}).View(t.Context())
		expect.NoError(t, err)
		for _, indexed := range []bool{false, true} {
			row, err := v.Get(t.Context(), []string{name})
			expect.NoError(t, err)
			expect.Alike(t, row, want)
			expect.Alike(t, v.fragments[0].loaded.Load() != nil, indexed)
		}
	}
}

func TestAFirstListingBuildsNoIndexAndAgreesWithIt(t *testing.T) {
	c := New(storage.Memory(), Options{})
	expect.NoError(t, put(t, c, "a$new"))
	rows := []string{"a$z table", "a$z table", "a$50% table", "a$gone table", "a$b namespace", "a$b$deep table", "a$1 table_version", "ab$t table", "top table"}
	for _, key := range numbered("other$t", 2*scanAbove) {
		rows = append(rows, key+" table")
	}
	plant(t, c, rows...)
	expect.NoError(t, remove(t, c, "a$gone"))
	for _, tt := range []struct {
		namespace []string
		kind      Kind
		from      string
		limit     int
		want      []string
	}{
		{[]string{"a"}, Table, "", 0, []string{"50%", "new", "z"}},
		{[]string{"a"}, Table, "6", 1, []string{"new"}},
		{[]string{"a"}, Namespace, "", 0, []string{"b"}},
		{nil, Table, "", 0, []string{"top"}},
	} {
		v, err := New(c.dataset.Store, Options{}).View(t.Context())
		expect.NoError(t, err)
		large := bySize(v.fragments)[len(v.fragments)-1]
		for _, indexed := range []bool{false, true} {
			names, err := v.Children(t.Context(), tt.namespace, tt.kind, tt.from, tt.limit)
			expect.NoError(t, err)
			expect.Alike(t, names, tt.want)
			expect.Alike(t, large.loaded.Load() != nil, indexed)
		}
	}
}

func TestACommitBoundsTheFragmentsThatOthersLeft(t *testing.T) {
	c := New(storage.Memory(), Options{})
	expect.NoError(t, put(t, c, "first"))
	for i := range 40 {
		plant(t, c, fmt.Sprint(i, strings.Repeat("x", 5000), " table"))
	}
	expect.NoError(t, remove(t, c, "first"))
	if n := len(c.head.current.Load().fragments); n > maxFragments {
		t.Errorf("the version has %d fragments", n)
	}
	expect.Alike(t, len(stored(t, c)), 40)
}

func TestToleratesRowsThatOldWritersLeft(t *testing.T) {
	c := New(storage.Memory(), Options{})
	expect.NoError(t, put(t, c, "twice"))
	plant(t, c, "twice table", "twice table", "t$1 table_version", "50%25 table")
	expect.Alike(t, slices.Sorted(maps.Keys(stored(t, c))), []string{"50%2525", "twice"})

	expect.NoError(t, remove(t, c, "twice"))
	expect.Alike(t, slices.Sorted(maps.Keys(stored(t, c))), []string{"50%2525"})
	latest := c.head.current.Load()
	expect.Alike(t, latest.manifest.TableMetadata, nil)
	expect.Alike(t, latest.fragments[0].count, 2)

	expect.NoError(t, put(t, c, "a%24b"))
	expect.Alike(t, slices.Sorted(maps.Keys(stored(t, c))), []string{"50%2525", "a%24b"})
	expect.Alike(t, c.head.current.Load().manifest.TableMetadata, map[string]string{readerFlagsKey: "1", writerFlagsKey: "1"})
}

func TestRefusesFeaturesThatItLacks(t *testing.T) {
	for _, tt := range []struct {
		name     string
		change   func(*tablepb.Manifest)
		readable bool
	}{
		{"catalog reader flag", func(m *tablepb.Manifest) { m.TableMetadata = map[string]string{readerFlagsKey: "3"} }, false},
		{"unparsable flags", func(m *tablepb.Manifest) { m.TableMetadata = map[string]string{readerFlagsKey: "x"} }, false},
		{"catalog writer flag", func(m *tablepb.Manifest) { m.TableMetadata = map[string]string{writerFlagsKey: "2"} }, true},
		{"Lance reader flag", func(m *tablepb.Manifest) { m.ReaderFeatureFlags = 1 << 40 }, false},
		{"Lance writer flag", func(m *tablepb.Manifest) { m.WriterFeatureFlags = 1 << 40 }, true},
		{"later file format", func(m *tablepb.Manifest) { m.DataFormat.Version = "2.3" }, true},
		{"column of another type", func(m *tablepb.Manifest) { m.Fields[metadataField].LogicalType = "json" }, false},
		{"another required column", func(m *tablepb.Manifest) {
			m.Fields = append(m.Fields, &tablepb.Field{Id: 9, ParentId: -1, Name: "owner"})
		}, true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			c := New(storage.Memory(), Options{})
			expect.NoError(t, put(t, c, "t"))
			edit(t, c, tt.change)
			if _, err := c.View(t.Context()); tt.readable != (err == nil) || err != nil && !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("reading gave %v", err)
			}
			if err := put(t, c, "u"); !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("writing gave %v", err)
			}
		})
	}
}

func TestACommitKeepsSettingsButNotCleanUp(t *testing.T) {
	c := New(storage.Memory(), Options{})
	expect.NoError(t, put(t, c, "t"))
	edit(t, c, func(m *tablepb.Manifest) {
		m.Config = map[string]string{"lance.auto_cleanup.interval": "20", "kept": "1"}
		m.TableMetadata = map[string]string{"owner": "ml"}
	})
	expect.NoError(t, put(t, c, "u"))
	m, err := c.dataset.Read(t.Context(), table.Version{Number: 3})
	expect.NoError(t, err)
	expect.Alike(t, m.Config, map[string]string{"kept": "1"})
	expect.Alike(t, m.TableMetadata, map[string]string{"owner": "ml"})
	txn, err := c.dataset.Transaction(t.Context(), m)
	expect.NoError(t, err)
	expect.Alike(t, len(txn.GetOverwrite().GetFragments()), len(m.Fragments))
}

func FuzzKey(f *testing.F) {
	f.Add("a$b", "50%25")
	f.Add("%", "%24")
	f.Fuzz(func(t *testing.T, a, b string) {
		key := Key([]string{a, b})
		expect.Alike(t, ID(key), []string{a, b})
		expect.Alike(t, keyFromStored(key, true), key)
		expect.Alike(t, strings.Compare(escape(a), escape(b)), strings.Compare(a, b))
		expect.Alike(t, storedFromKey(keyFromStored(a, false), false), a)
	})
}
