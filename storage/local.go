package storage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/lancens/lancens/storage/internal/fault"
	"github.com/lancens/lancens/storage/internal/keys"
)

// Local returns the store whose root is a directory, which is made when it is
// first written to. [Store.Create] needs a file system with hard links.
func Local(dir string) Store {
	const separator = string(filepath.Separator)
	return local(strings.TrimSuffix(filepath.Clean(dir), separator) + separator)
}

func openLocal(_ context.Context, root Location, _ map[string]string) (Store, error) {
	dir, _ := root.FilePath()
	return Local(dir), nil
}

// A local is a directory's path, ending in a separator.
type local string

// path returns the name of a key's file.
func (l local) path(ctx context.Context, key string) (string, error) {
	if err := cmp.Or(ctx.Err(), keys.Check(key)); err != nil {
		return "", err
	}
	if filepath.Separator == '/' {
		return string(l) + key, nil
	}
	var volume string
	if l == `\` && hasDrive(key) {
		l, volume, key = "", key[:2]+`\`, key[3:] // the top of Windows holds its drives
	}
	name, err := filepath.Localize(key)
	if err != nil {
		return "", fault.Invalid("%q is not a valid file name on this system", key)
	}
	return string(l) + volume + name, nil
}

// dir returns the name of a folder's directory, and the prefix of its keys.
func (l local) dir(ctx context.Context, folder string) (dir, prefix string, err error) {
	prefix, err = keys.Prefix(folder)
	if prefix == "" {
		return filepath.Clean(string(l)), "", cmp.Or(ctx.Err(), err)
	}
	dir, err = l.path(ctx, prefix[:len(prefix)-1])
	return dir, prefix, err
}

// readError says what a failed read means for an object: a directory is none,
// and there is none below a file.
func readError(err error) error {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch errno {
	case syscall.ENOTDIR, syscall.EISDIR:
		return fault.New(fs.ErrNotExist, "%v", err)
	case syscall.ENAMETOOLONG:
		return fault.Invalid("%v", err)
	default:
		return err
	}
}

func (l local) Get(ctx context.Context, key string) ([]byte, error) {
	return l.GetRange(ctx, key, 0, math.MaxInt64)
}

func (l local) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	name, err := l.path(ctx, key)
	if err := cmp.Or(err, keys.CheckRange(offset, length)); err != nil {
		return nil, err
	}
	// O_NONBLOCK keeps a pipe from blocking the open, and spares package os the
	// system calls that set and clear the flag.
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, readError(err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		return nil, isDirectory(name)
	}
	data := make([]byte, max(0, min(length, info.Size()-offset)))
	n, err := f.ReadAt(data, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return data[:n], nil
}

func isDirectory(name string) error {
	return fault.New(fs.ErrNotExist, "%s is a directory, not a file", name)
}

func (l local) Stat(ctx context.Context, key string) (Object, error) {
	name, err := l.path(ctx, key)
	if err != nil {
		return Object{}, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return Object{}, readError(err)
	}
	if info.IsDir() {
		return Object{}, isDirectory(name)
	}
	etag := strconv.FormatInt(info.ModTime().UnixNano(), 16) + "-" + strconv.FormatInt(info.Size(), 16)
	return Object{Key: key, Size: info.Size(), Modified: info.ModTime(), ETag: etag}, nil
}

func (l local) List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		n := 0
		l.walk(ctx, folder, opts, func(object Object, err error) bool {
			n++
			return yield(object, err) && err == nil && n != opts.Limit
		})
	}
}

// walk yields one directory's share of a listing, and reports whether to go on.
func (l local) walk(ctx context.Context, folder string, opts ListOptions, yield func(Object, error) bool) bool {
	dir, prefix, err := l.dir(ctx, folder)
	if err != nil {
		return yield(Object{}, err)
	}
	names, err := children(dir, opts.Recursive)
	if err = readError(err); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return yield(Object{}, err)
	}
	if after, inside := strings.CutPrefix(opts.After, prefix); inside {
		names = slices.DeleteFunc(names, func(name string) bool {
			holdsMore := opts.Recursive && strings.HasSuffix(name, "/") && strings.HasPrefix(after, name)
			return name <= after && !holdsMore
		})
	} else if opts.After > prefix {
		return true
	}
	for name := range inOrder(names) {
		key, more := prefix+name, true
		switch isFolder := strings.HasSuffix(key, "/"); {
		case isFolder && opts.Recursive:
			more = l.walk(ctx, key, opts, yield)
		case isFolder || !opts.Attributes:
			more = yield(Object{Key: key}, nil)
		default:
			if object, err := l.Stat(ctx, key); !errors.Is(err, fs.ErrNotExist) {
				more = yield(object, err)
			}
		}
		if !more {
			return false
		}
	}
	return true
}

// children returns the names in a directory that a listing yields or enters, in
// no order. A folder's ends in a slash.
func children(dir string, recursive bool) (names []string, _ error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	names = make([]string, 0, len(entries))
	for _, entry := range entries {
		name, isFolder := entry.Name(), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			// A recursive listing enters no link: it could loop, or lead a
			// caller to delete files that lie elsewhere.
			target, err := os.Stat(filepath.Join(dir, name))
			if err != nil || target.IsDir() && recursive {
				continue
			}
			isFolder = target.IsDir()
		}
		if isFolder {
			names = append(names, name+"/")
		} else if !strings.HasPrefix(name, tempPrefix) {
			names = append(names, name)
		}
	}
	return names, err
}

// inOrder yields distinct names in order. Most listings of a large directory end
// early, so it sorts them all only once the first few have been taken.
func inOrder(names []string) iter.Seq[string] {
	const few = 64
	return func(yield func(string) bool) {
		first := make([]string, 0, min(few, len(names)))
		for _, name := range names {
			if len(first) < few || name < first[few-1] {
				i, _ := slices.BinarySearch(first, name)
				first = slices.Insert(first[:min(len(first), few-1)], i, name)
			}
		}
		for i := range names {
			if i == few {
				slices.Sort(names)
				first = names
			}
			if !yield(first[i]) {
				return
			}
		}
	}
}
