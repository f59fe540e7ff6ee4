// Package storagetest holds the suite that every [storage.Store] must pass, and
// wrappers that record, delay and fail a store's calls.
package storagetest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lancens/lancens/storage"
)

// Test checks the contract of [storage.Store] in folders of s, which must be empty.
func Test(t *testing.T, s storage.Store) {
	t.Helper()
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"PutReplaces", suite.putReplaces},
		{"WritesKeepNoBuffer", suite.writesKeepNoBuffer},
		{"AbsentObjects", suite.absentObjects},
		{"Ranges", suite.ranges},
		{"CreateKeepsTheFirst", suite.createKeepsTheFirst},
		{"CreateHasOneWinner", suite.createHasOneWinner},
		{"KeysAreUnchanged", suite.keysAreUnchanged},
		{"BadKeysAreRefused", suite.badKeysAreRefused},
		{"Listings", suite.listings},
		{"ManyObjects", suite.manyObjects},
		{"DeletesSpareNeighbours", suite.deletesSpareNeighbours},
		{"CancelledCallsDoNothing", suite.cancelledCallsDoNothing},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, storage.Sub(s, test.name)}) })
	}
}

type suite struct {
	*testing.T
	store storage.Store
}

// expect stops the test unless err matches want, which may be nil.
func (s suite) expect(call string, err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("%s: error = %v, want %v", call, err, want)
	}
}

// put stores each key with itself as the content.
func (s suite) put(keys ...string) {
	s.Helper()
	var g errgroup.Group
	g.SetLimit(16)
	for _, key := range keys {
		g.Go(func() error { return s.store.Put(s.Context(), key, []byte(key)) })
	}
	s.expect("Put", g.Wait(), nil)
}

func (s suite) holds(key, want string) {
	s.Helper()
	if got, err := s.store.Get(s.Context(), key); err != nil || string(got) != want {
		s.Errorf("Get(%q) = %q, %v, want %q", key, got, err, want)
	}
}

func (s suite) lists(folder string, opts storage.ListOptions, want ...string) {
	s.Helper()
	objects, err := collect(s.store.List(s.Context(), folder, opts))
	var got []string
	for _, object := range objects {
		got = append(got, object.Key)
	}
	if err != nil || !slices.Equal(got, want) {
		s.Errorf("List(%q, %+v) = %q, %v, want %q", folder, opts, got, err, want)
	}
}

var everything = storage.ListOptions{Recursive: true}

func (s suite) putReplaces() {
	var previous storage.Object
	for _, content := range []string{"first", "", "the third"} {
		s.expect("Put", s.store.Put(s.Context(), "a/b", []byte(content)), nil)
		s.holds("a/b", content)
		got, err := s.store.Stat(s.Context(), "a/b")
		s.expect("Stat", err, nil)
		if got.Key != "a/b" || got.Size != int64(len(content)) || got.ETag == previous.ETag || time.Since(got.Modified).Abs() > time.Hour {
			s.Errorf("after Put of %q, Stat = %+v; before, %+v", content, got, previous)
		}
		previous = got
	}
	listed, err := collect(s.store.List(s.Context(), "a", storage.ListOptions{Attributes: true}))
	if err != nil || len(listed) != 1 || listed[0].Size != previous.Size || listed[0].ETag != previous.ETag ||
		listed[0].Modified.Sub(previous.Modified).Abs() > time.Second {
		s.Errorf("List = %+v, %v, want only %+v", listed, err, previous)
	}
}

func (s suite) writesKeepNoBuffer() {
	data := []byte("before")
	s.expect("Put", s.store.Put(s.Context(), "put", data), nil)
	s.expect("Create", s.store.Create(s.Context(), "created", data), nil)
	clear(data)
	s.holds("put", "before")
	s.holds("created", "before")
}

func (s suite) absentObjects() {
	s.put("folder/file")
	for _, key := range []string{"missing", "missing/file", "folder", "folder/file/below"} {
		_, err := s.store.Get(s.Context(), key)
		s.expect("Get "+key, err, fs.ErrNotExist)
		_, err = s.store.GetRange(s.Context(), key, 0, 0)
		s.expect("GetRange "+key, err, fs.ErrNotExist)
		_, err = s.store.Stat(s.Context(), key)
		s.expect("Stat "+key, err, fs.ErrNotExist)
	}
	s.expect("Delete", s.store.Delete(s.Context(), "missing", "missing/file", "folder"), nil)
	s.expect("Delete of nothing", s.store.Delete(s.Context()), nil)
	for _, folder := range []string{"missing", "folder/file"} {
		s.lists(folder, everything)
		s.expect("DeleteFolder "+folder, s.store.DeleteFolder(s.Context(), folder), nil)
		s.expect("Prune "+folder, s.store.Prune(s.Context(), folder), nil)
	}
	s.holds("folder/file", "folder/file")
}

func (s suite) ranges() {
	s.put("0123456789")
	for _, r := range []struct {
		offset, length int64
		want           string
	}{
		{0, 10, "0123456789"}, {0, 1, "0"}, {3, 4, "3456"}, {8, 5, "89"}, {4, 0, ""},
		{10, 1, ""}, {99, 1, ""}, {7, math.MaxInt64, "789"},
	} {
		if got, err := s.store.GetRange(s.Context(), "0123456789", r.offset, r.length); err != nil || string(got) != r.want {
			s.Errorf("GetRange(%d, %d) = %q, %v, want %q", r.offset, r.length, got, err, r.want)
		}
	}
	_, err := s.store.GetRange(s.Context(), "0123456789", -1, 1)
	s.expect("negative offset", err, fs.ErrInvalid)
	_, err = s.store.GetRange(s.Context(), "0123456789", 0, -1)
	s.expect("negative length", err, fs.ErrInvalid)
}

func (s suite) createKeepsTheFirst() {
	s.expect("Create", s.store.Create(s.Context(), "a/k", []byte("first")), nil)
	s.expect("Create again", s.store.Create(s.Context(), "a/k", []byte("second")), fs.ErrExist)
	s.expect("Create with the same bytes", s.store.Create(s.Context(), "a/k", []byte("first")), fs.ErrExist)
	s.holds("a/k", "first")
	s.lists("", everything, "a/k")
	s.expect("Delete", s.store.Delete(s.Context(), "a/k"), nil)
	s.expect("Create after Delete", s.store.Create(s.Context(), "a/k", nil), nil)
	s.holds("a/k", "")
}

func (s suite) createHasOneWinner() {
	for round := range 10 {
		key := fmt.Sprint(round, "/key")
		outcomes := make([]error, racers)
		var wg sync.WaitGroup
		for i := range outcomes {
			wg.Go(func() { outcomes[i] = s.store.Create(s.Context(), key, entry(i)) })
		}
		wg.Wait()
		s.hasOneWinner(key, outcomes)
	}
}

func (s suite) keysAreUnchanged() {
	keys := []string{"a b", "a+b", "a%20b", "a%2Fb.json", "a#b", "a$b", "a&b=<c>", "a'b", "é/日本", ".hidden", "x..y", "UPPER"}
	s.put(keys...)
	slices.Sort(keys)
	s.lists("", everything, keys...)
	for i, key := range keys {
		s.holds(key, key)
		s.lists("", storage.ListOptions{Recursive: true, After: key}, keys[i+1:]...)
	}
	s.expect("Delete", s.store.Delete(s.Context(), keys...), nil)
	s.lists("", everything)
}

// calls uses every method with one key or folder.
func (s suite) calls(ctx context.Context, key string) map[string]error {
	errs := map[string]error{
		"Put":          s.store.Put(ctx, key, nil),
		"Create":       s.store.Create(ctx, key, nil),
		"Delete":       s.store.Delete(ctx, "kept/file", key),
		"DeleteFolder": s.store.DeleteFolder(ctx, key),
		"Prune":        s.store.Prune(ctx, key),
	}
	_, errs["Get"] = s.store.Get(ctx, key)
	_, errs["GetRange"] = s.store.GetRange(ctx, key, 0, 1)
	_, errs["Stat"] = s.store.Stat(ctx, key)
	_, errs["List"] = collect(s.store.List(ctx, key, everything))
	return errs
}

func (s suite) badKeysAreRefused() {
	s.put("kept/file")
	for _, key := range []string{".", "..", "../x", "kept/..", "/", "/kept", "a//b", "a\x00b", "\xff"} {
		for method, err := range s.calls(s.Context(), key) {
			s.expect(fmt.Sprintf("%s(%q)", method, key), err, fs.ErrInvalid)
		}
	}
	for _, key := range []string{"", "folder/", strings.Repeat("x", 2000)} {
		s.expect(fmt.Sprintf("Put(%.20q)", key), s.store.Put(s.Context(), key, nil), fs.ErrInvalid)
	}
	s.lists("", everything, "kept/file")
}

func (s suite) cancelledCallsDoNothing() {
	s.put("kept/file")
	ctx, cancel := context.WithCancel(s.Context())
	cancel()
	for method, err := range s.calls(ctx, "kept") {
		s.expect(method, err, context.Canceled)
	}
	s.lists("", everything, "kept/file")
}

func (s suite) listings() {
	// "-" and "." sort before "/", and "0" after it.
	all := []string{"t-1", "t.lance/x", "t/a", "t/b/c", "t/d", "t0"}
	s.put(all...)
	s.lists("", everything, all...)
	s.lists("", storage.ListOptions{}, "t-1", "t.lance/", "t/", "t0")
	s.lists("t", storage.ListOptions{}, "t/a", "t/b/", "t/d")
	s.lists("t/", everything, "t/a", "t/b/c", "t/d")
	s.lists("", storage.ListOptions{Limit: 2}, "t-1", "t.lance/")
	s.lists("", storage.ListOptions{After: "t.lance/", Limit: 1}, "t/")
	s.lists("", storage.ListOptions{After: "t/a"}, "t0")
	s.lists("", storage.ListOptions{After: "t/a", Recursive: true, Limit: 2}, "t/b/c", "t/d")
	s.lists("t", storage.ListOptions{After: "a"}, "t/a", "t/b/", "t/d")
	s.lists("t", storage.ListOptions{After: "z"})
	for _, err := range s.store.List(s.Context(), "", everything) {
		s.expect("List", err, nil)
		break // the runtime panics if the store goes on
	}
}

// manyObjects passes the 1,000 keys of one page and of one batch of deletes.
func (s suite) manyObjects() {
	keys := make([]string, 1010)
	for i := range keys {
		keys[i] = fmt.Sprintf("many/%04d", i)
	}
	s.put(keys...)
	s.lists("many", storage.ListOptions{}, keys...)
	s.lists("many", storage.ListOptions{After: keys[2], Limit: 1005}, keys[3:1008]...)
	s.expect("DeleteFolder", s.store.DeleteFolder(s.Context(), "many"), nil)
	s.lists("", storage.ListOptions{})
}

func (s suite) deletesSpareNeighbours() {
	s.put("t/a", "t/b/c", "t2/a", "t.lance/a", "u/a")
	s.expect("DeleteFolder", s.store.DeleteFolder(s.Context(), "t"), nil)
	s.expect("Delete", s.store.Delete(s.Context(), "u/a"), nil)
	s.expect("Prune of an empty folder", s.store.Prune(s.Context(), "u"), nil)
	s.expect("Prune of a full folder", s.store.Prune(s.Context(), "t2"), nil)
	s.lists("", storage.ListOptions{}, "t.lance/", "t2/")
	s.expect("DeleteFolder of the root", s.store.DeleteFolder(s.Context(), ""), nil)
	s.lists("", storage.ListOptions{})
}
