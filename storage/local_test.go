package storage_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/storage"
)

func listKeys(t *testing.T, s storage.Store, opts storage.ListOptions) []string {
	t.Helper()
	var keys []string
	for object, err := range s.List(t.Context(), "", opts) {
		expect.NoError(t, err)
		keys = append(keys, object.Key)
	}
	return keys
}

func TestLocalNeverDeletesThroughALink(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	s := storage.Local(root)
	expect.NoError(t, os.WriteFile(filepath.Join(elsewhere, "precious"), nil, 0o600))
	expect.NoError(t, s.Put(t.Context(), "table/file", nil))
	expect.NoError(t, os.Symlink(elsewhere, filepath.Join(root, "table", "link")))
	expect.NoError(t, os.Symlink(elsewhere, filepath.Join(root, "linked")))

	if got := listKeys(t, s, storage.ListOptions{}); !slices.Equal(got, []string{"linked/", "table/"}) {
		t.Errorf("listing = %q, want a linked folder shown as a folder", got)
	}
	if got := listKeys(t, s, storage.ListOptions{Recursive: true}); !slices.Equal(got, []string{"table/file"}) {
		t.Errorf("recursive listing = %q, want no link entered", got)
	}
	expect.NoError(t, s.DeleteFolder(t.Context(), "table"))
	expect.NoError(t, storage.Sub(s, "linked").DeleteFolder(t.Context(), ""))
	if got := listKeys(t, s, storage.ListOptions{}); len(got) > 0 {
		t.Errorf("after the deletes, the root holds %q", got)
	}
	_, err := os.Stat(filepath.Join(elsewhere, "precious"))
	expect.NoError(t, err)
}

func TestLocalFailedWritesLeaveNoFile(t *testing.T) {
	root := t.TempDir()
	s := storage.Local(root)
	expect.NoError(t, s.Put(t.Context(), "folder/file", nil))
	for _, test := range []struct {
		name      string
		got, want error
	}{
		{"a lost race", s.Create(t.Context(), "folder/file", []byte("x")), fs.ErrExist},
		{"over a folder", s.Put(t.Context(), "folder", []byte("x")), fs.ErrInvalid},
		{"below a file", s.Create(t.Context(), "folder/file/x", nil), fs.ErrInvalid},
		{"a name that listings hide", s.Put(t.Context(), ".lancens-tmp#1", nil), fs.ErrInvalid},
	} {
		if !errors.Is(test.got, test.want) {
			t.Errorf("%s: error = %v, want %v", test.name, test.got, test.want)
		}
	}
	if leftovers, _ := filepath.Glob(filepath.Join(root, "*", ".*")); len(leftovers) > 0 {
		t.Errorf("left behind: %q", leftovers)
	}
	if entries, _ := os.ReadDir(root); len(entries) != 1 {
		t.Errorf("the root holds %v, want one folder", entries)
	}
}

func TestLocalShortcutsStillPut(t *testing.T) {
	for name, mode := range map[string]func(context.Context) context.Context{"Volatile": fsync.Volatile, "Staged": fsync.Staged} {
		root := t.TempDir()
		s := storage.Local(root)
		expect.NoError(t, s.Put(t.Context(), "target", []byte("kept")))
		expect.NoError(t, os.Symlink("target", filepath.Join(root, "link")))
		for _, content := range []string{"a long one", "short", "", "longer again"} {
			expect.NoError(t, s.Put(mode(t.Context()), "link", []byte(content)))
			expect.NoError(t, s.Put(mode(t.Context()), "new/k", []byte(content)))
			for key, want := range map[string]string{"link": content, "new/k": content, "target": "kept"} {
				if got, err := s.Get(t.Context(), key); string(got) != want || err != nil {
					t.Errorf("%s: %s holds %q, %v, want %q", name, key, got, err, want)
				}
			}
		}
	}
}

func TestLocalHidesACrashedWrite(t *testing.T) {
	root := t.TempDir()
	expect.NoError(t, os.WriteFile(filepath.Join(root, ".lancens-tmp#42"), nil, 0o600))
	if got := listKeys(t, storage.Local(root), storage.ListOptions{}); len(got) > 0 {
		t.Errorf("listing = %q, want none", got)
	}
}

func TestLocalWriteSurvivesAPruneOfItsFolder(t *testing.T) {
	s := storage.Local(t.TempDir())
	var wg sync.WaitGroup
	for i := range 2 {
		wg.Go(func() {
			key := "folder/" + strconv.Itoa(i)
			for range 100 {
				if err := errors.Join(s.Create(t.Context(), key, nil), s.Delete(t.Context(), key), s.Prune(t.Context(), "folder")); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
}

func BenchmarkLocalStatAbsent(b *testing.B) {
	s := storage.Sub(open(b, b.TempDir()), "__manifest")
	expect.NoError(b, s.Put(b.Context(), "_versions/1.manifest", nil))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := s.Stat(b.Context(), "_versions/18446744073709551613.manifest"); !errors.Is(err, fs.ErrNotExist) {
			b.Fatal(err)
		}
	}
}

func BenchmarkLocalCreate(b *testing.B) {
	s, data := open(b, b.TempDir()), make([]byte, 1024)
	for i := 0; b.Loop(); i++ {
		expect.NoError(b, s.Create(b.Context(), strconv.Itoa(i), data))
	}
}

// BenchmarkLocalListFirst is how a dataset's latest version is found.
func BenchmarkLocalListFirst(b *testing.B) {
	dir := b.TempDir()
	expect.NoError(b, os.Mkdir(filepath.Join(dir, "_versions"), 0o700))
	for i := range 10_000 {
		expect.NoError(b, os.WriteFile(filepath.Join(dir, "_versions", strconv.Itoa(1e9+i)+"0000000000.manifest"), nil, 0o600))
	}
	s := open(b, dir)
	b.ReportAllocs()
	for b.Loop() {
		for object, err := range s.List(b.Context(), "_versions", storage.ListOptions{Limit: 1}) {
			expect.NoError(b, err)
			expect.Equal(b, object.Key, "_versions/10000000000000000000.manifest")
		}
	}
}
