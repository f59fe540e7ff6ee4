package dataset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/storage"
)

func (f *fixture) testAnswers(t *testing.T) {
	for _, at := range []struct {
		branch  string
		version int64
	}{{}, {"", 1}, {"", 7}, {"feature/a", 0}, {"feature/a", 7}} {
		f.compareCounts(t, at.branch, at.version)
	}
	f.compareSchema(t, 0)
	f.compareSchema(t, 1)
	f.compareIndices(t)

	tags, theirTags := both[lancens.ListTableTagsResponse](t, f, lancens.OpListTableTags, &lancens.ListTableTagsRequest{ID: id})
	expect.Alike(t, tags, theirTags)
	expect.Alike(t, len(tags.Tags), 2)
	branches, theirBranches := both[lancens.ListTableBranchesResponse](t, f, lancens.OpListTableBranches, &lancens.ListTableBranchesRequest{ID: id})
	expect.Alike(t, branches, theirBranches)
	expect.Alike(t, len(branches.Branches), 1)

	for _, branch := range []string{"feature/a", ""} {
		req := &lancens.ListTableVersionsRequest{ID: id, Branch: branch, Descending: true}
		versions, theirVersions := both[lancens.ListTableVersionsResponse](t, f, lancens.OpListTableVersions, req)
		expect.Alike(t, versions, theirVersions, cmpopts.IgnoreFields(lancens.TableVersion{}, "ETag"))
	}
	for version := 1; version <= 10; version++ {
		req := &lancens.DescribeTransactionRequest{ID: []string{"t", fmt.Sprint(version)}}
		txn, theirTxn := both[lancens.DescribeTransactionResponse](t, f, lancens.OpDescribeTransaction, req)
		expect.Alike(t, txn, theirTxn)
	}
}

func (f *fixture) compareCounts(t *testing.T, branch string, version int64) {
	t.Helper()
	var want struct {
		Version, Rows, Bytes int64
		Deleted              int
		Lengths              []int64
		Metadata             map[string]string
	}
	f.lance.Call(t, "counts", python.Args{"uri": f.uri, "branch": branch, "version": version}, &want)
	described := expect.Call(f.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id, Branch: branch, Version: version, LoadDetailedMetadata: true})).OK(t)
	expect.Alike(t, described.Version, want.Version)
	expect.Alike(t, described.Metadata, want.Metadata)
	expect.Alike(t, described.Stats, &lancens.TableBasicStats{NumDeletedRows: want.Deleted, NumFragments: len(want.Lengths)})
	expect.Alike(t, expect.Call(f.CountTableRows(t.Context(), &lancens.CountTableRowsRequest{ID: id, Branch: branch, Version: version})).OK(t).Count, want.Rows)
	if version == 0 {
		stats := expect.Call(f.GetTableStats(t.Context(), &lancens.GetTableStatsRequest{ID: id, Branch: branch})).OK(t)
		lengths := stats.FragmentStats.Lengths
		expect.Alike(t,
			[]int64{stats.NumRows, stats.TotalBytes, stats.NumIndices, lengths.Min, lengths.Max},
			[]int64{want.Rows, want.Bytes, 4, want.Lengths[0], want.Lengths[len(want.Lengths)-1]})

	}
}

func (f *fixture) compareSchema(t *testing.T, version int64) {
	t.Helper()
	req := &lancens.DescribeTableRequest{ID: id, Version: version, LoadDetailedMetadata: true}
	ours, theirs := both[lancens.DescribeTableResponse](t, f, lancens.OpDescribeTable, req)
	expect.Alike(t, ours.Schema, theirs.Schema)
}

func (f *fixture) compareIndices(t *testing.T) {
	t.Helper()
	ours, theirs := both[lancens.ListTableIndicesResponse](t, f, lancens.OpListTableIndices, &lancens.ListTableIndicesRequest{ID: id})
	for i, index := range ours.Indexes {
		// Lance opens the files of an index whose writer didn't record these.
		if index.SizeBytes == nil {
			theirs.Indexes[i].SizeBytes = nil
		}
		if index.IndexType == "Vector" && index.TypeURL != theirs.Indexes[i].TypeURL {
			theirs.Indexes[i].IndexType, theirs.Indexes[i].TypeURL = index.IndexType, index.TypeURL
		}
	}
	expect.Alike(t, ours, theirs, cmpopts.IgnoreFields(lancens.IndexContent{}, "IndexDetails"))
}

func TestEveryTypeAndKindOfIndex(t *testing.T) {
	lance := python.Pylance.Start(t, script)
	f := newFixture(t, lance)
	lance.Call(t, "every_type", python.Args{"uri": f.uri}, nil)
	f.compareSchema(t, 0)

	f = newFixture(t, lance)
	lance.Call(t, "every_index", python.Args{"uri": f.uri}, nil)
	f.compareIndices(t)
	expect.Alike(t, expect.Call(f.GetTableStats(t.Context(), &lancens.GetTableStatsRequest{ID: id})).OK(t).NumIndices, 13)
}

func TestReadsBothKindsOfDeletionFile(t *testing.T) {
	lance := python.Pylance.Start(t, script)
	for _, tc := range []struct {
		rows, step int
		suffix     string
	}{{10, 100, ".arrow"}, {9000, 2, ".arrow"}, {20_000, 2, ".bin"}} {
		folder := t.TempDir()
		var files []string
		lance.Call(t, "deletions", python.Args{"uri": folder, "rows": tc.rows, "step": tc.step}, &files)
		expect.Alike(t, filepath.Ext(files[0]), tc.suffix)
		d := table.Dataset{Store: storage.Local(folder)}
		m := expect.Call(d.Read(t.Context(), table.Version{Number: 2})).OK(t)
		var want []uint32
		for row := 0; row < tc.rows; row += tc.step {
			want = append(want, uint32(row))
		}
		expect.Alike(t, expect.Call(d.ReadDeletions(t.Context(), m.Fragments[0])).OK(t).ToArray(), want)
	}
}

func TestLanceReadsTheSample(t *testing.T) {
	folder := t.TempDir()
	expect.NoError(t, sample.Write(t.Context(), table.Dataset{Store: storage.Local(folder)}))
	var ids []string
	python.Pylance.Start(t, script).Call(t, "ids", python.Args{"uri": folder}, &ids)
	expect.Alike(t, ids, []string{"id3", "id4", "id5", "id6", "id7", "id8", "id9"})
}

// testRemoval removes the table as a drop does in a folder that others may share.
func (f *fixture) testRemoval(t *testing.T) {
	expect.NoError(t, table.Dataset{Store: storage.Local(f.root), Folder: "t.lance"}.Remove(t.Context()))
	if left, err := os.ReadDir(filepath.Join(f.root, "t.lance")); !os.IsNotExist(err) {
		t.Errorf("removing the dataset left %v (%v)", left, err)
	}
}
