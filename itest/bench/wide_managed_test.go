package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// BenchmarkWideManaged times the operations that take table_version_tracking_enabled.
func BenchmarkWideManaged(b *testing.B) {
	atTwoSizes(b, "versions", 1000, func(b *testing.B, versions int) {
		b.Helper()
		compareManaged(b, seedDataset(b, 0, 1, versions), versions)
	})
	atTwoSizes(b, "fragments", 1000, func(b *testing.B, fragments int) {
		b.Helper()
		compareManaged(b, seedDataset(b, 0, fragments, 1), 1)
	})
}

// compareManaged deletes the oldest version for each new one, so the table keeps its size.
func compareManaged(b *testing.B, root string, versions int) {
	b.Helper()
	open := func(connect func(*testing.B, properties) client, root string) client {
		props := rowsOnly(root)
		props["table_version_tracking_enabled"] = "true"
		return staging(b, connect(b, props), filepath.Join(root, "t"))
	}
	id := []string{"last", "t"}
	p := pair{open(ourClient, copyFolder(b, root)), open(lanceClient, root)}
	p.compareWrites(b,
		step{op: lancens.OpCreateTableVersion, want: `.manifest"`, target: 1, request: func(i int) request {
			return request{"id": id, "version": versions + 1 + i}
		}},
		step{op: lancens.OpBatchDeleteTableVersions, want: `"deleted_count":1`, target: 1, request: func(i int) request {
			return request{"id": id, "ranges": []request{{"start_version": 1 + i, "end_version": 2 + i}}}
		}},
	)
	left := step{op: lancens.OpListTableVersions, request: ofTable(request{}), entries: versions}
	left.on(p.ours)(b, 1)
	left.on(p.theirs)(b, 1)
}

// staging does a writer's part before each create_table_version: it stages a manifest in the table's folder.
func staging(b *testing.B, c client, folder string) client {
	b.Helper()
	d := table.Dataset{Store: storage.Local(folder)}
	m := expect.Call(d.Read(b.Context(), expect.Call(d.Latest(b.Context())).OK(b))).OK(b)
	return func(op string, requests []request, repeat int, fresh bool) (time.Duration, []byte, error) {
		if op != lancens.OpCreateTableVersion {
			return c(op, requests, repeat, fresh)
		}
		for _, req := range requests {
			m.Version++
			file, err := table.Encode(m.Manifest, nil, nil)
			if err != nil {
				return 0, nil, err
			}
			staged := filepath.Join(folder, fmt.Sprint(d.ManifestKey(table.Version{Number: m.Version}), "-staged"))
			if err := os.WriteFile(staged, file, 0o666); err != nil {
				return 0, nil, err
			}
			req["manifest_path"] = strings.TrimPrefix(filepath.ToSlash(staged), "/")
		}
		return c(op, requests, repeat, fresh)
	}
}
