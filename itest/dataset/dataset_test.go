// Package dataset_test checks the dataset operations against Lance itself.
package dataset_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
)

const script = "testdata/dataset.py"

// A shape is how a generated dataset is written.
type shape struct {
	Version   string `json:"version"`
	StableIDs bool   `json:"stable_ids"`
	V1Names   bool   `json:"v1_names"`
	Inline    bool   `json:"inline_deletions"`
}

var releases = []struct {
	name   string
	env    python.Env
	shapes []shape
}{
	{"1.0.0", python.Release("1.0.0").With("lance-namespace==0.2.1", "lance-namespace-urllib3-client==0.2.1"), []shape{{Version: "2.0", V1Names: true}, {Version: "legacy", V1Names: true}}},
	{"4.0.2", python.Release("4.0.2"), []shape{{Version: "2.0", StableIDs: true}}},
	{"7.1.0", python.Release("7.1.0"), []shape{{Version: "2.1"}}},
	{"13.0.0", python.Release("13.0.0"), []shape{{Version: "2.2", StableIDs: true, V1Names: true}}},
	{"15.0.0", python.Pylance, []shape{{Version: "2.0"}, {Version: "2.1", StableIDs: true}, {Version: "2.2", Inline: true}}},
}

// A fixture is a catalog with the table "t", and the latest Lance.
type fixture struct {
	*lancens.Client
	lance     *python.Coprocess
	root, uri string
}

var id = []string{"t"}

func newFixture(t *testing.T, lance *python.Coprocess) *fixture {
	t.Helper()
	root := t.TempDir()
	ns := expect.Call(lancens.Connect(t.Context(), "dir", map[string]string{"root": root, "table_version_tracking_enabled": "true"})).OK(t)
	t.Cleanup(func() { ns.Close() })
	return &fixture{ns, lance, root, "file://" + filepath.Join(root, "t.lance")}
}

func TestDatasetsOfEachRelease(t *testing.T) {
	lance, seed := python.Pylance.Start(t, script), 0
	for _, release := range releases {
		t.Run(release.name, func(t *testing.T) {
			writer := release.env.Start(t, script)
			for _, s := range release.shapes {
				seed++
				t.Run(fmt.Sprint(s.Version, "-", seed), func(t *testing.T) {
					f := newFixture(t, lance)
					writer.Call(t, "generate", struct {
						shape
						URI  string `json:"uri"`
						Seed int    `json:"seed"`
					}{s, f.uri, seed}, nil)
					t.Run("answers equal Lance's", f.testAnswers)
					t.Run("commits equal Lance's", func(t *testing.T) { f.testCommits(t, writer, s) })
					t.Run("removal leaves nothing", f.testRemoval)
				})
			}
			t.Run("commits beside its appends", newFixture(t, writer).testConcurrentAppends)
		})
	}
}

// twin copies the table, for Lance to change its own way.
func (f *fixture) twin(t *testing.T) string {
	t.Helper()
	twin := filepath.Join(t.TempDir(), "twin.lance")
	if err := os.CopyFS(twin, os.DirFS(filepath.Join(f.root, "t.lance"))); err != nil {
		t.Fatal(err)
	}
	return twin
}

// both asks one question of our catalog and of Lance's.
func both[Resp any](t *testing.T, f *fixture, op string, req any) (ours, theirs *Resp) {
	t.Helper()
	theirs = new(Resp)
	f.lance.Call(t, "ask", python.Args{"root": f.root, "operation": op, "request": json.RawMessage(expect.Call(json.Marshal(req)).OK(t))}, theirs)
	return expect.Call(lancens.LookupOperation(op).Invoke(t.Context(), f.Client, req)).OK(t).(*Resp), theirs
}
