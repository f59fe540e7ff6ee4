package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

func numbered(prefix string, n int) []string {
	keys := make([]string, n)
	for i := range keys {
		keys[i] = fmt.Sprint(prefix, i)
	}
	return keys
}

func remove(t *testing.T, c *Catalog, keys ...string) error {
	return c.Update(t.Context(), func(tx *Tx) error {
		for _, key := range keys {
			tx.Delete(ID(key))
		}
		return nil
	})
}

func isHeavy(call storagetest.Call) bool { return call.Bytes > lightFragment }

// dueCatalog returns a catalog whose next commit compacts, and the keys in it.
func dueCatalog(t *testing.T) (*Catalog, []string) {
	t.Helper()
	c := New(storage.Memory(), Options{})
	keys := slices.Concat(numbered("a", 4000), numbered("b", 4000))
	expect.NoError(t, errors.Join(put(t, c, keys[:4000]...), remove(t, c, "a0", "a7"), put(t, c, keys[4000:]...)))
	return c, without(keys, []string{"a0", "a7"})
}

func wantKeys(t *testing.T, c *Catalog, want []string) {
	t.Helper()
	expect.Alike(t, strings.Join(slices.Sorted(maps.Keys(stored(t, c))), "\n"), strings.Join(slices.Sorted(slices.Values(want)), "\n"))
}

func TestACompactionOutlastsLostRaces(t *testing.T) {
	rival, keys := dueCatalog(t)
	rival.compactAfter = time.Now().Add(retention)
	rivals, heavyWrites := []string{"a3", "a9", "b5"}, 0
	c := New(storagetest.Wrap(rival.dataset.Store, func(_ context.Context, call storagetest.Call, apply func() error) error {
		if isHeavy(call) {
			heavyWrites++
		}
		if call.Method == "Create" && len(rivals) > 0 {
			keys = append(without(keys, rivals[:1]), "new "+rivals[0])
			if err := errors.Join(remove(t, rival, rivals[0]), put(t, rival, "new "+rivals[0])); err != nil {
				return err
			}
			rivals = rivals[1:]
		}
		return apply()
	}), Options{Retries: 5})

	expect.NoError(t, remove(t, c, "b6"))
	wantKeys(t, c, without(keys, []string{"b6"}))
	expect.Alike(t, heavyWrites, 1)
	expect.Alike(t, c.head.current.Load().fragments[0].count, 7998)
}

func TestACompactionThatAnotherWriterBeatIsRemoved(t *testing.T) {
	rival, keys := dueCatalog(t)
	var staged string
	c := New(storagetest.Wrap(rival.dataset.Store, func(_ context.Context, call storagetest.Call, apply func() error) error {
		if isHeavy(call) {
			staged = call.Key
			return errors.Join(put(t, rival, "theirs"), apply())
		}
		return apply()
	}), Options{Retries: 1})

	expect.NoError(t, put(t, c, "ours"))
	wantKeys(t, c, append(keys, "theirs", "ours"))
	if _, err := c.dataset.Store.Stat(t.Context(), staged); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("looking for the unused file %q gave %v", staged, err)
	}
}

func TestCommitsGoOnWhenCompactionFails(t *testing.T) {
	rival, keys := dueCatalog(t)
	tries := 0
	c := New(storagetest.Wrap(rival.dataset.Store, func(_ context.Context, call storagetest.Call, apply func() error) error {
		if isHeavy(call) {
			tries++
			return storage.ErrUnavailable
		}
		return apply()
	}), Options{Logger: slog.New(slog.DiscardHandler)})

	expect.NoError(t, errors.Join(put(t, c, "x"), put(t, c, "y")))
	wantKeys(t, c, append(keys, "x", "y"))
	expect.Alike(t, tries, 1)
}

func TestManyDeletionsEndInARewrite(t *testing.T) {
	c := New(storage.Memory(), Options{})
	keys := numbered("t", 5000)
	expect.NoError(t, errors.Join(put(t, c, keys...), remove(t, c, keys[:1000]...), remove(t, c, keys[1000])))
	wantKeys(t, c, keys[1001:])
	expect.Alike(t, c.head.current.Load().fragments[0].deletions(), 1)
}

func TestAHeavyCompactionIsTwoFilesAndIsIndexedOnFirstUse(t *testing.T) {
	for _, format := range []datafile.Format{datafile.V20, datafile.V21} {
		c := New(storage.Memory(), Options{})
		expect.NoError(t, put(t, c, "first"))
		edit(t, c, func(m *tablepb.Manifest) { m.DataFormat.Version = string(format) })
		const rows = 3000
		keys := numbered(strings.Repeat("k", splitAbove/rows/2), rows)
		expect.NoError(t, put(t, c, keys[:rows/2]...), put(t, c, keys[rows/2:]...), remove(t, c, keys[7]))

		heavy := c.head.current.Load().fragments[0]
		expect.Equal(t, []int{len(heavy.entry.Files), heavy.count, heavy.deletions()}, []int{2, rows + 1, 1})
		expect.Equal(t, heavy.loaded.Load(), nil)
		want := map[string]Row{"first": {Kind: Table, Location: "first"}}
		for _, key := range without(keys, []string{keys[7]}) {
			want[key] = Row{Kind: Table, Location: key}
		}
		expect.Equal(t, maps.Equal(stored(t, c), want), true)
	}
}
