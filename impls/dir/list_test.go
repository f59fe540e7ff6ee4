package dir_test

import (
	"fmt"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

func TestPagesMergeRowsAndFolders(t *testing.T) {
	c := connect(t, storage.Memory())
	var all, written []string
	for i := range 30 {
		name := fmt.Sprintf("t%02d", i)
		switch i % 5 {
		case 0:
			c.putDataset(name + ".lance")
		case 1:
			c.put(name+".lance/.lance-deregistered", name+".lance/data/x.lance")
			continue
		case 2:
			c.putDataset("at/" + name)
			expect.NoError(t, c.register(name, "at/"+name))
		default:
			expect.NoError(t, c.declare(name))
		}
		if all = append(all, name); i%5 < 3 {
			written = append(written, name)
		}
	}
	for _, limit := range []int{0, 1, 4, 12, 100} {
		for includeDeclared, want := range map[bool][]string{true: all, false: written} {
			req := &lancens.ListTablesRequest{Limit: limit, IncludeDeclared: &includeDeclared}
			var got []string
			for more := true; more; more = req.PageToken != "" {
				resp, err := c.ListTables(c.ctx, req)
				expect.NoError(t, err)
				if req.PageToken = resp.PageToken; len(resp.Tables) == 0 || resp.PageToken != "" && len(resp.Tables) != limit {
					t.Fatalf("a page of %d names with limit %d", len(resp.Tables), limit)
				}
				got = append(got, resp.Tables...)
			}
			expect.Alike(t, got, want)
		}
	}
}
