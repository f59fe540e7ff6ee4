package dir_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

// capped runs a call, and fails the test if it allocates more than limit bytes.
// It counts for the whole process, so the test must not be parallel.
func capped(t *testing.T, limit uint64, call func() error) error {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := call()
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > limit {
		t.Errorf("the call allocated %d bytes, over the cap of %d", after.TotalAlloc-before.TotalAlloc, limit)
	}
	return err
}

func TestARequestAtALimitWorksAndOnePastItIsRefusedAtOnce(t *testing.T) {
	text := strings.Repeat("x", 2*lancens.MaxPropertiesSize)
	levels, path := slices.Repeat([]string{"n"}, 1<<20), strings.Repeat(text[:99]+"/", 1<<17)
	for _, tt := range []struct {
		name    string
		limit   int
		far     int
		request func(n int) *lancens.DeclareTableRequest
		atLimit error
	}{
		{"name", lancens.MaxNameSize, len(text), func(n int) *lancens.DeclareTableRequest {
			return &lancens.DeclareTableRequest{ID: []string{text[:n]}}
		}, nil},
		{"depth", lancens.MaxIDDepth, len(levels), func(n int) *lancens.DeclareTableRequest {
			return &lancens.DeclareTableRequest{ID: levels[:n]}
		}, lancens.ErrNamespaceNotFound},
		{"properties", lancens.MaxPropertiesSize, len(text), func(n int) *lancens.DeclareTableRequest {
			return &lancens.DeclareTableRequest{ID: id("t"), Properties: properties{"k": text[:n-1]}}
		}, nil},
		{"location", 768, len(path), func(n int) *lancens.DeclareTableRequest {
			return &lancens.DeclareTableRequest{ID: id("t"), Location: path[:n]}
		}, nil},
		{"level of a location", 255, len(text), func(n int) *lancens.DeclareTableRequest {
			return &lancens.DeclareTableRequest{ID: id("t"), Location: text[:n]}
		}, nil},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var recorder storagetest.Recorder
			c := connect(t, storagetest.Wrap(storage.Memory(), recorder.Intercept))
			for _, n := range []int{tt.limit + 1, tt.far} {
				err := capped(t, 1<<20, func() error { return expect.ErrOf(c.DeclareTable(c.ctx, tt.request(n))) })
				expect.Error(t, err, lancens.ErrInvalidInput)
				if message := err.Error(); !strings.Contains(message, "limit") || len(message) > 1000 {
					t.Errorf("the message has %d bytes: %.1000s", len(message), message)
				}
			}
			expect.Alike(t, recorder.Take(), nil)

			req := tt.request(min(tt.limit, expect.Size(1<<20, tt.limit)))
			if expect.Error(t, expect.ErrOf(c.DeclareTable(c.ctx, req)), tt.atLimit); tt.atLimit == nil {
				resp, err := connect(t, c.store).DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: req.ID})
				expect.NoError(t, err)
				expect.Alike(t, resp.Properties["k"] == req.Properties["k"], true)
			}
		})
	}
}

func TestAHugeFileIsRefusedWithoutBeingRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files are not sparse")
	}
	for _, tt := range []struct {
		files string
		want  error
	}{
		{"__manifest/_versions/*.manifest", lancens.ErrUnsupported},
		{"__manifest/_versions/*.json", nil},
		{"__manifest/data/*", nil},
		{"t.lance/_versions/*.manifest", lancens.ErrUnsupported},
		{"t.lance/_refs/tags/*", lancens.ErrUnsupported},
	} {
		t.Run(tt.files, func(t *testing.T) {
			path := t.TempDir()
			c := connectLocal(t, path)
			expect.NoError(t, c.declare("t"), sample.Write(c.ctx, table.Dataset{Store: c.store, Folder: "t.lance"}),
				expect.ErrOf(c.CreateTableTag(c.ctx, &lancens.CreateTableTagRequest{ID: id("t"), Tag: "v", Version: 1})))
			files, err := filepath.Glob(filepath.Join(path, tt.files))
			expect.NoError(t, err)
			expect.Alike(t, len(files) > 0, true)
			for _, file := range files {
				expect.NoError(t, os.Truncate(file, table.MaxFileSize+1))
			}
			expect.Error(t, capped(t, 32<<20, func() error {
				return expect.ErrOf(connectLocal(t, path).DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: id("t"), Tag: "v", LoadDetailedMetadata: true}))
			}), tt.want)
		})
	}
}
