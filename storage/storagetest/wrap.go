package storagetest

import (
	"context"
	"io/fs"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lancens/lancens/storage"
)

// A Call is one use of a store.
type Call struct {
	// Method is the name of the [storage.Store] method.
	Method string

	// Key is the key or folder. The keys of a Delete are joined by commas.
	Key string

	// Bytes is the size of what a write carries.
	Bytes int
}

// Writes reports whether the call can change the store.
func (c Call) Writes() bool {
	return slices.Contains([]string{"Put", "Create", "Delete", "DeleteFolder", "Prune"}, c.Method)
}

// An Interceptor stands between a caller and a store. It calls apply at most
// once, to let the call through, and returns the error that the caller gets.
type Interceptor func(ctx context.Context, call Call, apply func() error) error

// Wrap returns a store whose calls pass through the interceptors, in order.
func Wrap(s storage.Store, interceptors ...Interceptor) storage.Store {
	for _, intercept := range slices.Backward(interceptors) {
		s = wrapped{s, intercept}
	}
	return s
}

// Delay returns an interceptor that waits before each call.
func Delay(d time.Duration) Interceptor {
	return func(ctx context.Context, _ Call, apply func() error) error {
		select {
		case <-time.After(d):
			return apply()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// A Recorder keeps the calls that pass through its Intercept method.
type Recorder struct {
	mu    sync.Mutex
	calls []Call
}

// Intercept is an [Interceptor].
func (r *Recorder) Intercept(_ context.Context, call Call, apply func() error) error {
	r.mu.Lock()
	r.calls = append(r.calls, call)
	r.mu.Unlock()
	return apply()
}

// Take returns the calls that began since the last Take.
func (r *Recorder) Take() []Call {
	r.mu.Lock()
	defer r.mu.Unlock()
	calls := r.calls
	r.calls = nil
	return calls
}

// A Fault fails one chosen call of those that pass through its Intercept
// method. The zero Fault fails none.
type Fault struct {
	mu        sync.Mutex
	remaining int
	applied   bool
	err       error
}

// Fail makes the nth call from now, counting from 1, return err without
// reaching the store.
func (f *Fault) Fail(n int, err error) { f.arm(n, false, err) }

// ApplyThenFail lets the nth call from now reach the store, and loses its
// reply: a write returns [storage.ErrUnknownOutcome], and a read
// [storage.ErrUnavailable].
func (f *Fault) ApplyThenFail(n int) { f.arm(n, true, storage.ErrUnavailable) }

// Disarm cancels the fault, and reports whether it has already struck. A loop
// over n has tried every call once this is false.
func (f *Fault) Disarm() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	struck := f.err != nil && f.remaining <= 0
	f.remaining, f.err = 0, nil
	return struck
}

func (f *Fault) arm(n int, applied bool, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.remaining, f.applied, f.err = n, applied, err
}

// Intercept is an [Interceptor].
func (f *Fault) Intercept(_ context.Context, call Call, apply func() error) error {
	f.mu.Lock()
	f.remaining--
	strikes, applied, err := f.remaining == 0, f.applied, f.err
	f.mu.Unlock()
	if !strikes {
		return apply()
	}
	if applied {
		_ = apply() // the reply is lost, whatever it was
		if call.Writes() {
			err = storage.ErrUnknownOutcome
		}
	}
	return &fs.PathError{Op: strings.ToLower(call.Method), Path: call.Key, Err: err}
}

const mountScheme = "storagetest"

var (
	mounts     sync.Map // host to store
	mountCount atomic.Int64
)

func init() {
	storage.Register(mountScheme, func(_ context.Context, bucket storage.Location, _ map[string]string) (storage.Store, error) {
		if s, ok := mounts.Load(bucket.Host()); ok {
			return s.(storage.Store), nil
		}
		return nil, &fs.PathError{Op: "open", Path: bucket.String(), Err: fs.ErrInvalid}
	})
}

// Mount returns a URL that opens as s until the test ends, so that a wrapped
// store can be the root of a catalog.
func Mount(tb testing.TB, s storage.Store) string {
	tb.Helper()
	host := "store" + strconv.FormatInt(mountCount.Add(1), 10)
	mounts.Store(host, s)
	tb.Cleanup(func() { mounts.Delete(host) })
	return mountScheme + "://" + host
}

type wrapped struct {
	store     storage.Store
	intercept Interceptor
}

// read intercepts a call that has a result, which a failure withholds.
func (w wrapped) read[T any](ctx context.Context, call Call, apply func() (T, error)) (T, error) {
	var result, zero T
	err := w.intercept(ctx, call, func() (err error) {
		result, err = apply()
		return err
	})
	if err != nil {
		return zero, err
	}
	return result, nil
}

func (w wrapped) Get(ctx context.Context, key string) ([]byte, error) {
	return w.read(ctx, Call{"Get", key, 0}, func() ([]byte, error) { return w.store.Get(ctx, key) })
}

func (w wrapped) GetRange(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	return w.read(ctx, Call{"GetRange", key, 0}, func() ([]byte, error) { return w.store.GetRange(ctx, key, offset, length) })
}

func (w wrapped) Stat(ctx context.Context, key string) (storage.Object, error) {
	return w.read(ctx, Call{"Stat", key, 0}, func() (storage.Object, error) { return w.store.Stat(ctx, key) })
}

func (w wrapped) Put(ctx context.Context, key string, data []byte) error {
	return w.intercept(ctx, Call{"Put", key, len(data)}, func() error { return w.store.Put(ctx, key, data) })
}

func (w wrapped) Create(ctx context.Context, key string, data []byte) error {
	return w.intercept(ctx, Call{"Create", key, len(data)}, func() error { return w.store.Create(ctx, key, data) })
}

func (w wrapped) Delete(ctx context.Context, keys ...string) error {
	return w.intercept(ctx, Call{"Delete", strings.Join(keys, ","), 0}, func() error { return w.store.Delete(ctx, keys...) })
}

func (w wrapped) DeleteFolder(ctx context.Context, folder string) error {
	return w.intercept(ctx, Call{"DeleteFolder", folder, 0}, func() error { return w.store.DeleteFolder(ctx, folder) })
}

func (w wrapped) Prune(ctx context.Context, folder string) error {
	return w.intercept(ctx, Call{"Prune", folder, 0}, func() error { return w.store.Prune(ctx, folder) })
}

// List reads the whole listing before it yields, so that it is one call with
// one outcome.
func (w wrapped) List(ctx context.Context, folder string, opts storage.ListOptions) iter.Seq2[storage.Object, error] {
	return func(yield func(storage.Object, error) bool) {
		objects, err := w.read(ctx, Call{"List", folder, 0}, func() ([]storage.Object, error) {
			return collect(w.store.List(ctx, folder, opts))
		})
		if err != nil {
			yield(storage.Object{}, err)
		}
		for _, object := range objects {
			if !yield(object, nil) {
				return
			}
		}
	}
}

func collect(listing iter.Seq2[storage.Object, error]) ([]storage.Object, error) {
	var objects []storage.Object
	for object, err := range listing {
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}
