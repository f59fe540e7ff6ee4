package cloud

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

// A fakeBucket is a service over the memory store, whose requests pass through
// a hook that a test may set.
type fakeBucket struct {
	objects        storage.Store
	writeIDs       sync.Map
	ignoreIfAbsent bool
	hook           func(request string, apply func() error) error

	mu       sync.Mutex // makes each request atomic
	requests atomic.Int64
}

func (f *fakeBucket) serve(request string, apply func() error) error {
	f.requests.Add(1)
	answer := func() error {
		f.mu.Lock()
		defer f.mu.Unlock()
		switch err := apply(); {
		case errors.Is(err, fs.ErrNotExist):
			return &Refusal{Status: http.StatusNotFound}
		case errors.Is(err, fs.ErrExist):
			return &Refusal{Status: http.StatusPreconditionFailed}
		default:
			return err
		}
	}
	if f.hook != nil {
		return f.hook(request, answer)
	}
	return answer()
}

func (f *fakeBucket) Read(ctx context.Context, key string, offset, length int64) (data []byte, err error) {
	err = f.serve("read", func() (err error) {
		data, err = f.objects.GetRange(ctx, key, offset, cmp.Or(length, math.MaxInt64))
		return err
	})
	return data, err
}

func (f *fakeBucket) Head(ctx context.Context, key string) (object storage.Object, writeID string, err error) {
	err = f.serve("head", func() (err error) {
		if object, err = f.objects.Stat(ctx, key); err == nil {
			id, _ := f.writeIDs.Load(key)
			writeID, _ = id.(string)
		}
		return err
	})
	return object, writeID, err
}

func (f *fakeBucket) Write(ctx context.Context, w Write) error {
	return f.serve("write", func() error {
		write := f.objects.Put
		if w.IfAbsent && !f.ignoreIfAbsent {
			write = f.objects.Create
		}
		err := write(ctx, w.Key, w.Data)
		if err == nil {
			f.writeIDs.Store(w.Key, w.ID)
		}
		return err
	})
}

func (f *fakeBucket) Remove(ctx context.Context, keys []string) error {
	return f.serve("remove", func() error { return f.objects.Delete(ctx, keys...) })
}

func (f *fakeBucket) Page(ctx context.Context, q Query) (page []storage.Object, token string, err error) {
	err = f.serve("page", func() error {
		folder := q.Prefix[:strings.LastIndex(q.Prefix, "/")+1]
		opts := storage.ListOptions{Recursive: q.Delimiter == "", After: max(q.From, q.Token), Limit: q.Size, Attributes: true}
		page = nil
		for object, err := range f.objects.List(ctx, folder, opts) {
			if err != nil {
				return err
			}
			page = append(page, object)
		}
		if len(page) == q.Size {
			token = page[len(page)-1].Key
		}
		slices.Reverse(page)
		return nil
	})
	return page, token, err
}

func newStore(t *testing.T, imitation bool) (storage.Store, *fakeBucket) {
	t.Helper()
	root, rootErr := storage.ParseLocation("s3://bucket")
	client, err := NewClient(&Options{Values: map[string]string{"aws_secret_access_key": "MARKER"}})
	expect.NoError(t, errors.Join(rootErr, err))
	bucket := &fakeBucket{objects: storage.Memory()}
	return NewStore(root, bucket, client, Traits{DeleteBatch: 100, Imitation: imitation}), bucket
}
