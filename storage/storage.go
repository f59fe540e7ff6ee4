// Package storage is the small object store interface that catalogs and
// datasets are read and written through.
//
// It holds the local and in-memory stores. Each cloud store lives in a package
// of its own, which registers its URL schemes when it is imported, so a program
// links only the SDKs that it uses.
package storage

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"
)

// A Store holds objects under one root. It is safe for concurrent use.
//
// A key is a slash-separated path below the root, and reaches the store
// unchanged. Errors match [io/fs.ErrNotExist] only when the store has said that
// the object is absent, [io/fs.ErrPermission] when it denied access,
// [io/fs.ErrInvalid] for a key that it cannot hold, and [errors.ErrUnsupported]
// when it lacks a feature that the call depends on.
type Store interface {
	// Get returns a whole object.
	Get(ctx context.Context, key string) ([]byte, error)

	// GetRange returns length bytes from offset, or fewer if the object ends first.
	GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error)

	// Stat describes an object without reading it.
	Stat(ctx context.Context, key string) (Object, error)

	// Put writes an object durably, replacing any other. Readers see the old
	// bytes or the new ones, never a mix. Once it has succeeded, the caller may
	// change data.
	Put(ctx context.Context, key string, data []byte) error

	// Create is Put if the key is absent. Of any number of racing processes one
	// succeeds, and the others get [io/fs.ErrExist].
	Create(ctx context.Context, key string, data []byte) error

	// Delete removes objects. A key that is already absent is no error.
	Delete(ctx context.Context, keys ...string) error

	// DeleteFolder removes a folder with everything in it; "" is the root. It
	// follows no symbolic link. An absent folder is no error.
	DeleteFolder(ctx context.Context, folder string) error

	// Prune removes a folder if it is empty, on stores where folders exist by
	// themselves. A folder that is absent or holds anything is no error.
	Prune(ctx context.Context, folder string) error

	// List yields the contents of a folder in byte order of their keys; "" is
	// the root. An absent folder is empty.
	List(ctx context.Context, folder string, opts ListOptions) iter.Seq2[Object, error]
}

// An Object describes a stored object or, in a listing, a folder.
type Object struct {
	// Key is relative to the store's root. A folder's key ends in a slash.
	Key string

	// Size, Modified and ETag are set by Stat, and by List on request.
	Size     int64
	Modified time.Time
	ETag     string
}

// ListOptions narrow a listing.
type ListOptions struct {
	// Recursive yields the objects of all subfolders, and no folders.
	Recursive bool

	// After skips the keys up to and including this one.
	After string

	// Limit ends the listing after this many entries. Zero means all.
	Limit int

	// Attributes asks for each object's size, time and ETag, which costs a
	// local store one system call for each.
	Attributes bool
}

var (
	// ErrThrottled means that the store asked for fewer requests.
	ErrThrottled = errors.New("the store is throttling requests")

	// ErrUnavailable means that the store could not be reached, or failed.
	ErrUnavailable = errors.New("the store is unavailable")

	// ErrNoCredentials means that there was nothing valid to sign a request with.
	ErrNoCredentials = errors.New("no credentials")

	// ErrUnknownOutcome means that a write failed and may still have taken effect.
	ErrUnknownOutcome = errors.New("the write may or may not have taken effect")

	// ErrNotDurable is the [ErrUnknownOutcome] of a write that can be read, but
	// that a disk failed to sync. Reading it back settles nothing.
	ErrNotDurable = fmt.Errorf("%w: the disk did not confirm it", ErrUnknownOutcome)
)
