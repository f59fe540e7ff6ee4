package dir_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// exercise makes each kind of call that reads or rewrites the files of the
// catalog, or of the dataset of the table "t".
func exercise(c *client) []error {
	t := id("t")
	return []error{
		expect.ErrOf(c.ListAllTables(c.ctx, &lancens.ListTablesRequest{IncludeDeclared: new(false)})),
		expect.ErrOf(c.DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: t, LoadDetailedMetadata: true})),
		expect.ErrOf(c.DescribeTable(c.ctx, &lancens.DescribeTableRequest{ID: t, Tag: "v", LoadDetailedMetadata: true})),
		expect.ErrOf(c.GetTableStats(c.ctx, &lancens.GetTableStatsRequest{ID: t, Branch: "b"})),
		expect.ErrOf(c.CountTableRows(c.ctx, &lancens.CountTableRowsRequest{ID: t})),
		expect.ErrOf(c.ListTableIndices(c.ctx, &lancens.ListTableIndicesRequest{ID: t})),
		expect.ErrOf(c.DescribeTransaction(c.ctx, &lancens.DescribeTransactionRequest{ID: id("t.2")})),
		expect.ErrOf(c.UpdateTableTag(c.ctx, &lancens.UpdateTableTagRequest{ID: t, Tag: "v", Version: 2})),
		expect.ErrOf(c.CreateTableBranch(c.ctx, &lancens.CreateTableBranchRequest{ID: t, Name: "c", FromBranch: "b"})),
		expect.ErrOf(c.AlterTableDropColumns(c.ctx, &lancens.AlterTableDropColumnsRequest{ID: t, Columns: []string{"name"}})),
		expect.ErrOf(c.RestoreTable(c.ctx, &lancens.RestoreTableRequest{ID: t, Version: 1})),
		c.rename("ns.table_1", "ns.moved"),
		c.declare("ns.new"),
		c.drop("t"),
	}
}

// FuzzDamagedFiles overwrites a stretch of one file of a catalog. Lance's files
// have no checksums, so a call may then succeed with a wrong answer.
func FuzzDamagedFiles(f *testing.F) {
	original := connect(f, storage.Memory())
	seed(f, original.store, 300)
	expect.NoError(f, original.rename("ns0.table_0", "moved"), original.create("ns"), original.declare("ns.table_1"), original.declare("t"),
		sample.Write(f.Context(), table.Dataset{Store: original.store, Folder: "t.lance"}),
		expect.ErrOf(original.CreateTableTag(f.Context(), &lancens.CreateTableTagRequest{ID: id("t"), Tag: "v", Version: 1})),
		expect.ErrOf(original.CreateTableBranch(f.Context(), &lancens.CreateTableBranchRequest{ID: id("t"), Name: "b"})))
	bystander := original.putDataset("bystander")
	type file struct {
		key  string
		data []byte
	}
	var files []file
	for _, object := range original.objects("") {
		data, err := original.store.Get(f.Context(), object.Key)
		expect.NoError(f, err)
		files = append(files, file{object.Key, data})
	}
	// Names are random, and an input should find the same file in every run.
	slices.SortStableFunc(files, func(a, b file) int {
		if strings.HasPrefix(a.key, "__manifest/data/") && strings.HasPrefix(b.key, "__manifest/data/") {
			return len(a.data) - len(b.data)
		}
		return strings.Compare(a.key, b.key)
	})
	f.Add(uint8(0), uint16(0), []byte(nil))
	for i, file := range files {
		f.Add(uint8(i), uint16(len(file.data)/3), []byte{0x7f})
		f.Add(uint8(i), uint16(max(len(file.data)-20, 0)), []byte{0xff, 0xff})
	}

	f.Fuzz(func(t *testing.T, victim uint8, offset uint16, patch []byte) {
		c := connect(t, storage.Memory())
		for i, file := range files {
			data := slices.Clone(file.data)
			if i == int(victim)%len(files) {
				copy(data[int(offset)%(len(data)+1):], patch)
			}
			expect.NoError(t, c.store.Put(c.ctx, file.key, data))
		}
		err := capped(t, 64<<20, func() error { return errors.Join(exercise(c)...) })
		if len(patch) == 0 {
			expect.NoError(t, err)
		}
		c.wantKept(bystander...)
	})
}
