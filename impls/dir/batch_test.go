package dir_test

import (
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

func TestABatchCommitsWhollyOrNotAtAll(t *testing.T) {
	c := connect(t, storage.Memory())
	expect.NoError(t, c.declare("t"), c.declare("taken"))
	files := c.putDataset("t.lance")
	batch := func(last string) (*lancens.BatchCommitTablesResponse, error) {
		return c.BatchCommitTables(c.ctx, &lancens.BatchCommitTablesRequest{Operations: []lancens.CommitTableOperation{
			{DeregisterTable: &lancens.DeregisterTableRequest{ID: id("t")}},
			{DeclareTable: &lancens.DeclareTableRequest{ID: id("t")}},
			{DeclareTable: &lancens.DeclareTableRequest{ID: id(last)}},
		}})
	}

	before := c.objects("")
	expect.Error(t, expect.ErrOf(batch("taken")), lancens.ErrTableAlreadyExists)
	expect.Alike(t, c.objects(""), before)

	versions := len(c.objects("__manifest/_versions"))
	resp, err := batch("u")
	expect.NoError(t, err)
	expect.Alike(t, len(c.objects("__manifest/_versions")), versions+1)
	c.wantTables("t", "taken", "u")
	c.wantKept(files...)
	if was, is := resp.Results[0].DeregisterTable.Location, resp.Results[1].DeclareTable.Location; was == is || is != root+"/"+c.folder("t") {
		t.Errorf("the table moved from %s to %s, and is at %s", was, is, c.folder("t"))
	}
}
