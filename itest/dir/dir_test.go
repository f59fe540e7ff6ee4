// Package dir_test runs the directory catalog beside Lance's own.
package dir_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/dir"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
)

const script = "testdata/catalog.py"

// A pair is one catalog, open in lancens and in Lance.
type pair struct {
	*lancens.Client
	t       *testing.T
	lance   *python.Coprocess
	root    string
	listing bool
}

func open(t *testing.T, lance *python.Coprocess, root string, listing bool) pair {
	t.Helper()
	ns, err := lancens.Connect(t.Context(), "dir", map[string]string{"root": root, "dir_listing_enabled": strconv.FormatBool(listing)})
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, ns.Close()) })
	return pair{ns, t, lance, root, listing}
}

// theirs has Lance call a function that takes an id.
func (p pair) theirs(function string, out any, id ...string) {
	p.t.Helper()
	p.lance.Call(p.t, function, python.Args{"root": p.root, "id": append([]string{}, id...), "listing": p.listing}, out)
}

func (p pair) create(id ...string) error {
	return expect.ErrOf(p.CreateNamespace(p.t.Context(), &lancens.CreateNamespaceRequest{ID: id}))
}

func (p pair) declare(id ...string) error {
	return expect.ErrOf(p.DeclareTable(p.t.Context(), &lancens.DeclareTableRequest{ID: id}))
}

func (p pair) drop(id ...string) error {
	return expect.ErrOf(p.DropTable(p.t.Context(), &lancens.DropTableRequest{ID: id}))
}

func (p pair) describe(id ...string) *lancens.DescribeTableResponse {
	p.t.Helper()
	resp, err := p.DescribeTable(p.t.Context(), &lancens.DescribeTableRequest{ID: id})
	expect.NoError(p.t, err)
	return resp
}

func (p pair) tables(id ...string) []string {
	p.t.Helper()
	resp, err := p.ListTables(p.t.Context(), &lancens.ListTablesRequest{ID: id})
	expect.NoError(p.t, err)
	return resp.Tables
}

// wantTables checks that both sides list these tables in a namespace.
func (p pair) wantTables(id []string, want ...string) {
	p.t.Helper()
	var theirs []string
	p.theirs("tables", &theirs, id...)
	slices.Sort(theirs)
	want = slices.Sorted(slices.Values(want))
	expect.Alike(p.t, theirs, want)
	expect.Alike(p.t, p.tables(id...), want)
}

type row struct {
	ID       string    `json:"object_id"`
	Type     string    `json:"object_type"`
	Location *string   `json:"location"`
	Metadata *string   `json:"metadata"`
	Bases    *[]string `json:"base_objects"`
}

// rows returns the catalog's table as Lance scans it, and fails if an id is doubled.
func (p pair) rows() map[string]row {
	p.t.Helper()
	var list []row
	p.lance.Call(p.t, "rows", python.Args{"root": p.root}, &list)
	rows := map[string]row{}
	for _, r := range list {
		if _, doubled := rows[r.ID]; doubled {
			p.t.Fatalf("two rows have the id %s", r.ID)
		}
		rows[r.ID] = r
	}
	return rows
}

func seededID(i int) []string { return []string{fmt.Sprint("ns", i/1000), fmt.Sprint("table_", i)} }
