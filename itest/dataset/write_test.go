package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/command"
	"github.com/lancens/lancens/itest/internal/python"
)

// changes are named as in the script, which makes each with Lance. They run in order.
var changes = []struct {
	name string
	make func(ctx context.Context, ns *lancens.Client) (any, error)
}{
	{"field metadata", func(ctx context.Context, ns *lancens.Client) (any, error) {
		updates := []lancens.UpdateFieldMetadataEntry{{Path: "word", Metadata: map[string]*string{"new": new("é"), "stale": nil}}}
		return ns.UpdateFieldMetadata(ctx, &lancens.UpdateFieldMetadataRequest{ID: id, Updates: updates})
	}},
	{"schema metadata", setOwner},
	{"alter", func(ctx context.Context, ns *lancens.Client) (any, error) {
		return ns.AlterTableAlterColumns(ctx, &lancens.AlterTableAlterColumnsRequest{ID: id, Alterations: []lancens.AlterColumnsEntry{
			{Path: "word", Rename: "term"}, {Path: "point.y", Rename: "z"}, {Path: "count", Nullable: new(true)},
		}})
	}},
	{"drop", dropColumns("term", "point.x", "twice")},
	{"drop in list", dropColumns("path.item.label")},
	{"add", func(ctx context.Context, ns *lancens.Client) (any, error) {
		return ns.AlterTableAddColumns(ctx, &lancens.AlterTableAddColumnsRequest{ID: id, NewColumns: []lancens.AddColumnsEntry{
			{Name: "score", Expression: "CAST(NULL AS double)"},
			{Name: "when", Expression: "CAST(NULL AS timestamp(3))"},
			{Name: "note", Expression: "CAST(NULL AS string)"},
		}})
	}},
	{"restore", restore(7)},
}

func setOwner(ctx context.Context, ns *lancens.Client) (any, error) {
	return ns.UpdateTableSchemaMetadata(ctx, &lancens.UpdateTableSchemaMetadataRequest{ID: id, Metadata: map[string]string{"owner": "ml"}})
}

func dropColumns(columns ...string) func(context.Context, *lancens.Client) (any, error) {
	return func(ctx context.Context, ns *lancens.Client) (any, error) {
		return ns.AlterTableDropColumns(ctx, &lancens.AlterTableDropColumnsRequest{ID: id, Columns: columns})
	}
}

func addColumn(name string) func(context.Context, *lancens.Client) (any, error) {
	return func(ctx context.Context, ns *lancens.Client) (any, error) {
		columns := []lancens.AddColumnsEntry{{Name: name, Expression: "CAST(NULL AS int)"}}
		return ns.AlterTableAddColumns(ctx, &lancens.AlterTableAddColumnsRequest{ID: id, NewColumns: columns})
	}
}

func restore(version int64) func(context.Context, *lancens.Client) (any, error) {
	return func(ctx context.Context, ns *lancens.Client) (any, error) {
		return ns.RestoreTable(ctx, &lancens.RestoreTableRequest{ID: id, Version: version})
	}
}

// Each commit must leave what Lance's own leaves on a copy. Then the release
// that wrote the dataset must validate it, use its indices and append.
func (f *fixture) testCommits(t *testing.T, writer *python.Coprocess, s shape) {
	for _, change := range changes {
		t.Log(change.name)
		twin := f.twin(t)
		_, err := change.make(t.Context(), f.Client)
		if change.name == "drop in list" && s.Version != "2.2" || change.name == "add" && s.Version == "legacy" {
			expect.Error(t, err, lancens.ErrUnsupported)
			continue
		}
		expect.NoError(t, err)
		f.lance.Call(t, "change", python.Args{"uri": twin, "kind": change.name}, nil)
		expect.Alike(t, f.state(t, f.uri, ""), f.state(t, twin, ""))
		writer.Call(t, "use", python.Args{"uri": f.uri}, nil)
	}

	for _, parent := range []string{"", "feature/a"} {
		name := "of/" + strings.ReplaceAll(parent, "/", "-") + "x"
		expect.Call(f.CreateTableBranch(t.Context(), &lancens.CreateTableBranchRequest{ID: id, Name: name, FromBranch: parent})).OK(t)
		want := f.state(t, f.uri, parent)
		want["operation"] = "Clone"
		expect.Alike(t, f.state(t, f.uri, name), want)
		expect.Call(f.AlterTableDropColumns(t.Context(), &lancens.AlterTableDropColumnsRequest{ID: id, Branch: name, Columns: []string{"word"}})).OK(t)
		f.lance.Call(t, "use", python.Args{"uri": f.uri, "branch": name}, nil)
	}
	err := f.lance.Try("delete_branch", python.Args{"uri": f.uri, "name": "feature/a"}, nil)
	expect.Alike(t, strings.Contains(fmt.Sprint(err), "is referenced by"), true)
	expect.Call(f.DeleteTableBranch(t.Context(), &lancens.DeleteTableBranchRequest{ID: id, Name: "of/x"})).OK(t)
	expect.Call(f.CreateTableTag(t.Context(), &lancens.CreateTableTagRequest{ID: id, Tag: "ours", Version: 9, Branch: "of/feature-ax"})).OK(t)
	expect.Call(f.UpdateTableTag(t.Context(), &lancens.UpdateTableTagRequest{ID: id, Tag: "v1.0", Version: 2})).OK(t)
	expect.Call(f.DeleteTableTag(t.Context(), &lancens.DeleteTableTagRequest{ID: id, Tag: "latest"})).OK(t)
	var refs struct {
		Tags     map[string]int
		Branches []string
	}
	writer.Call(t, "refs", python.Args{"uri": f.uri}, &refs)
	expect.Alike(t, refs.Tags, map[string]int{"ours": 9, "v1.0": 2})
	expect.Alike(t, refs.Branches, []string{"feature/a", "of/feature-ax"})
}

func (f *fixture) state(t *testing.T, uri, branch string) (state map[string]any) {
	t.Helper()
	f.lance.Call(t, "state", python.Args{"uri": uri, "branch": branch}, &state)
	return state
}

func (f *fixture) ids(t *testing.T, branch string) (ids []int) {
	t.Helper()
	f.lance.Call(t, "ids", python.Args{"uri": f.uri, "branch": branch}, &ids)
	return ids
}

func (f *fixture) append(t *testing.T, start, n int, mode string) {
	t.Helper()
	f.lance.Call(t, "append", python.Args{"uri": f.uri, "start": start, "n": n, "mode": mode}, nil)
}

func (f *fixture) testConcurrentAppends(t *testing.T) {
	const threads, each = 2, 15
	f.append(t, 0, 1, "create")
	done := make(chan error, 1)
	go func() {
		done <- f.lance.Try("append_in_threads", python.Args{"uri": f.uri, "threads": threads, "n": each}, nil)
	}()
	commits := 0
	for ; len(done) == 0 && commits < 60; commits += 5 {
		name, renamed := fmt.Sprint("c", commits), fmt.Sprint("r", commits)
		expect.Call(addColumn(name)(t.Context(), f.Client)).OK(t)
		expect.Call(setOwner(t.Context(), f.Client)).OK(t)
		updates := []lancens.UpdateFieldMetadataEntry{{Path: name, Metadata: map[string]*string{"unit": new("m")}}}
		expect.Call(f.UpdateFieldMetadata(t.Context(), &lancens.UpdateFieldMetadataRequest{ID: id, Updates: updates})).OK(t)
		alterations := []lancens.AlterColumnsEntry{{Path: name, Rename: renamed}}
		expect.Call(f.AlterTableAlterColumns(t.Context(), &lancens.AlterTableAlterColumnsRequest{ID: id, Alterations: alterations})).OK(t)
		expect.Call(dropColumns(renamed)(t.Context(), f.Client)).OK(t)
	}
	expect.NoError(t, <-done)
	var want []int
	for i := range 1 + threads*each {
		want = append(want, i)
	}
	expect.Alike(t, f.ids(t, ""), want)
	described := expect.Call(f.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id, LoadDetailedMetadata: true})).OK(t)
	expect.Alike(t, []int{int(described.Version), len(described.Schema.Fields)}, []int{len(want) + commits, 1})
}

func TestAStaleLanceWriterRebasesOrFails(t *testing.T) {
	lance := python.Pylance.Start(t, script)
	for _, tc := range []struct {
		name     string
		ours     func(context.Context, *lancens.Client) (any, error)
		theirs   string
		conflict bool
	}{
		{"an append follows a new column", addColumn("c"), "append", false},
		{"an append follows new metadata", setOwner, "append", false},
		{"an append can't follow a restore", restore(1), "append", true},
		{"a new column can't follow another", addColumn("c"), "add", true},
		{"metadata can't follow its replacement", setOwner, "metadata", true},
	} {
		t.Run(tc.name, func(t *testing.T) {
			f := newFixture(t, lance)
			f.append(t, 0, 1, "create")
			lance.Call(t, "hold", python.Args{"uri": f.uri}, nil)
			expect.Call(tc.ours(t.Context(), f.Client)).OK(t)
			err := lance.Try("commit_stale", python.Args{"uri": f.uri, "kind": tc.theirs}, nil)
			if !tc.conflict {
				expect.NoError(t, err)
				expect.Alike(t, f.ids(t, ""), []int{0, 1})
			} else if e, ok := errors.AsType[*python.Exception](err); !ok || !strings.Contains(e.Message, "concurrent transaction") {
				t.Errorf("got %v, want a conflict", err)
			}
		})
	}
}

func TestAStaleLanceWriterDoesNotCommitIntoDeletedVersions(t *testing.T) {
	f := newFixture(t, python.Pylance.Start(t, script))
	f.append(t, 0, 1, "create")
	f.lance.Call(t, "hold", python.Args{"uri": f.uri}, nil)
	expect.Call(setOwner(t.Context(), f.Client)).OK(t)
	expect.Call(setOwner(t.Context(), f.Client)).OK(t)
	ranges := []lancens.VersionRange{{StartVersion: 2, EndVersion: 3}}
	expect.Call(f.BatchDeleteTableVersions(t.Context(), &lancens.BatchDeleteTableVersionsRequest{ID: id, Ranges: ranges})).OK(t)
	f.lance.Call(t, "commit_stale", python.Args{"uri": f.uri, "kind": "append"}, nil)
	expect.Alike(t, f.ids(t, ""), []int{0, 1})
}

// Lance 13 spares a branch's files only if its base path is spelled as the location is.
func TestLancesCleanUpSparesOurBranch(t *testing.T) {
	f := newFixture(t, python.Release("13.0.0").Start(t, script))
	f.append(t, 0, 3, "append")
	expect.Call(f.CreateTableBranch(t.Context(), &lancens.CreateTableBranchRequest{ID: id, Name: "keep"})).OK(t)
	f.append(t, 9, 1, "overwrite")
	var removed int
	f.lance.Call(t, "clean_up", python.Args{"uri": expect.Call(f.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id})).OK(t).Location}, &removed)
	expect.Alike(t, removed, 2)
	expect.Alike(t, f.ids(t, "keep"), []int{0, 1, 2})
}

func TestLanceBranchesUnderManagedVersioning(t *testing.T) {
	server := command.Serve(t, "dir", map[string]string{"root": t.TempDir() + "/a b%é", "table_version_tracking_enabled": "true"})
	var got map[string][]int
	python.Pylance.Start(t, script).Call(t, "managed", python.Args{"url": server.URL, "table": "t"}, &got)
	expect.Alike(t, got, map[string][]int{"main": {0, 1}, "dev": {0, 2}})
}

func TestCommitsKeepLessUsualFeaturesWorking(t *testing.T) {
	lance := python.Pylance.Start(t, script)
	for _, feature := range []string{"blobs", "managed blobs", "mixed file versions", "deferred remap", "MemWAL"} {
		t.Run(feature, func(t *testing.T) {
			f := newFixture(t, lance)
			lance.Call(t, "with_feature", python.Args{"uri": f.uri, "feature": feature}, nil)
			renamed, err := f.AlterTableAlterColumns(t.Context(), &lancens.AlterTableAlterColumnsRequest{
				ID: id, Alterations: []lancens.AlterColumnsEntry{{Path: "x", Rename: "y"}},
			})
			if feature == "MemWAL" {
				expect.Error(t, err, lancens.ErrUnsupported)
				return
			}
			expect.NoError(t, err)
			expect.Call(f.CreateTableBranch(t.Context(), &lancens.CreateTableBranchRequest{ID: id, Name: "b"})).OK(t)
			expect.Call(dropColumns("y")(t.Context(), f.Client)).OK(t)
			expect.Alike(t, f.ids(t, ""), []int{1, 1})
			expect.Call(restore(renamed.Version)(t.Context(), f.Client)).OK(t)
			for _, branch := range []string{"", "b"} {
				var heads []string
				lance.Call(t, "heads", python.Args{"uri": f.uri, "branch": branch, "column": "y"}, &heads)
				expect.Alike(t, heads, []string{"abc", "abc"})
			}
			f.testRemoval(t)
		})
	}
}
