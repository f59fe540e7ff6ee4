package dir_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/storage"
)

var formats = []string{"2.0", "2.1", "2.2"}

func textIf(condition bool, text string, times int) string {
	if !condition {
		return ""
	}
	return strings.Repeat(text, times)
}

// shapes give the property of each table, as the script's do.
var shapes = map[string]func(i int) string{
	"none":     func(int) string { return "" },
	"short":    func(i int) string { return fmt.Sprint("value ", i) },
	"repeated": func(i int) string { return textIf(i%5 != 4, fmt.Sprint("tier ", i%7), 1) },
	"long":     func(i int) string { return textIf(true, fmt.Sprintf("%09d,", i), 100) },
	"huge":     func(i int) string { return textIf(i%1000 < 2, fmt.Sprintf("%09d,", i), 10_000) },
}

func TestReadsEveryRowThatLanceWrites(t *testing.T) {
	t.Parallel()
	lance := python.Pylance.Start(t, script)
	for _, format := range formats {
		for shape, property := range shapes {
			for _, tables := range []int{1, 100, 5000, 200_000} {
				if shape == "none" && tables > 5000 {
					continue
				}
				t.Run(fmt.Sprint(format, "/", shape, "/", tables), func(t *testing.T) {
					root := t.TempDir()
					lance.Call(t, "seed", python.Args{"root": root, "tables": tables, "shape": shape, "version": format}, nil)
					check := func(p pair, i int) {
						id := seededID(i)
						got := p.describe(id...)
						if !strings.HasSuffix(got.Location, "_"+id[0]+"$"+id[1]) || got.Properties["k"] != property(i) {
							t.Fatalf("table %d is at %s, with the property %.60q", i, got.Location, got.Properties["k"])
						}
					}
					// A connection's first answer is read from the file, and the others from memory.
					for _, i := range []int{0, tables / 2, tables - 1} {
						check(open(t, lance, root, false), i)
					}
					p := open(t, lance, root, false)
					for i := range tables {
						check(p, i)
					}
					all, err := p.ListAllTables(t.Context(), &lancens.ListTablesRequest{})
					expect.NoError(t, err)
					expect.Alike(t, len(all.Tables), tables)
					var theirs string
					p.theirs("describe", &theirs, seededID(tables-1)...)
					expect.Alike(t, p.describe(seededID(tables-1)...).Location, theirs)
				})
			}
		}
	}
}

func TestLanceReadsAndContinuesOurCommits(t *testing.T) {
	t.Parallel()
	lance := python.Pylance.Start(t, script)
	for _, format := range formats {
		for _, shape := range []string{"repeated", "huge"} {
			t.Run(format+"/"+shape, func(t *testing.T) {
				p := open(t, lance, t.TempDir(), false)
				lance.Call(t, "seed", python.Args{"root": p.root, "tables": 3000, "shape": shape, "version": format, "bases": true}, nil)
				want := p.rows()

				// Small fragments, and a deletion file for the large one.
				for i := range 20 {
					name := fmt.Sprint("new_", i)
					expect.NoError(t, p.declare("last", name), p.drop(seededID(7*i+3)...))
					delete(want, strings.Join(seededID(7*i+3), "$"))
					location := p.describe("last", name).Location
					want["last$"+name] = row{ID: "last$" + name, Type: "table", Location: new(location[strings.LastIndex(location, "/")+1:])}
				}
				expect.NoError(t, expect.ErrOf(p.RenameTable(t.Context(), &lancens.RenameTableRequest{ID: seededID(2), NewTableName: "moved"})))
				moved := want["ns0$table_2"]
				delete(want, moved.ID)
				moved.ID = "ns0$moved"
				want[moved.ID] = moved
				expect.Alike(t, p.rows(), want)

				// Deleting much of the large fragment makes us rewrite it.
				expect.NoError(t, expect.ErrOf(p.DropNamespace(t.Context(), &lancens.DropNamespaceRequest{ID: []string{"ns1"}, Behavior: lancens.BehaviorCascade})))
				for id := range want {
					if strings.HasPrefix(id, "ns1") {
						delete(want, id)
					}
				}
				expect.Alike(t, p.rows(), want)

				expect.NoError(t, p.drop(seededID(2500)...))
				p.theirs("drop", nil, "last", "new_0")
				p.theirs("declare", nil, "ns2", "theirs")
				delete(want, "ns2$table_2500")
				delete(want, "last$new_0")
				got := p.rows()
				want["ns2$theirs"] = got["ns2$theirs"]
				expect.Alike(t, got, want)
				p.wantTables([]string{"ns2"}, p.tables("ns2")...)
				expect.Alike(t, len(p.tables("ns2")), 1000)
			})
		}
	}
}

// rewriteIntoTwoFiles fills the namespace "heavy" until a merge of the whole
// catalog is split, and returns the names in it.
func (p pair) rewriteIntoTwoFiles() (names []string) {
	t := p.t
	t.Helper()
	expect.NoError(t, p.create("heavy"))
	for range 2 {
		var batch lancens.BatchCommitTablesRequest
		for range 200 {
			name := fmt.Sprint("t", len(names))
			names = append(names, name)
			batch.Operations = append(batch.Operations, lancens.CommitTableOperation{DeclareTable: &lancens.DeclareTableRequest{
				ID: []string{"heavy", name}, Properties: map[string]string{"k": strings.Repeat("v", 45_000)},
			}})
		}
		expect.Call(p.BatchCommitTables(t.Context(), &batch)).OK(t)
	}
	expect.NoError(t, p.drop("heavy", names[0]))

	d := table.Dataset{Store: storage.Local(p.root), Folder: "__manifest"}
	m := expect.Call(d.Read(t.Context(), expect.Call(d.Latest(t.Context())).OK(t))).OK(t)
	if len(m.Fragments) != 1 || len(m.Fragments[0].Files) != 2 {
		t.Fatalf("want one fragment of two files, got %v", m.Fragments)
	}
	return names[1:]
}

func TestARewriteIntoTwoFilesKeepsEveryColumn(t *testing.T) {
	t.Parallel()
	lance := python.Pylance.Start(t, script)
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			p := open(t, lance, t.TempDir(), false)
			lance.Call(t, "seed", python.Args{"root": p.root, "tables": 30, "shape": "short", "version": format, "bases": true}, nil)
			want := p.rows()
			p.rewriteIntoTwoFiles()
			got := p.rows()
			maps.DeleteFunc(got, func(id string, _ row) bool { return strings.HasPrefix(id, "heavy") })
			expect.Alike(t, got, want)
		})
	}
}

func TestReadsLancesDeletionFiles(t *testing.T) {
	t.Parallel()
	lance := python.Pylance.Start(t, script)
	// Lance lists a few rows in an Arrow file, and many in a bitmap.
	for _, tt := range []struct {
		where string
		left  int
	}{{"object_id = 'ns0$table_7'", 11_999}, {"object_id LIKE '%table_%7'", 10_800}, {"object_id NOT LIKE '%table_%8' AND object_type = 'table'", 1200}} {
		p := open(t, lance, t.TempDir(), false)
		lance.Call(t, "seed", python.Args{"root": p.root, "tables": 12_000, "shape": "none", "version": "2.2"}, nil)
		lance.Call(t, "delete_rows", python.Args{"root": p.root, "where": tt.where}, nil)
		if _, err := p.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: seededID(7)}); lancens.CodeOf(err) != lancens.ErrTableNotFound {
			t.Errorf("describing a deleted row gave %v", err)
		}
		expect.NoError(t, p.drop(seededID(8)...))
		all, err := p.ListAllTables(t.Context(), &lancens.ListTablesRequest{})
		expect.NoError(t, err)
		expect.Alike(t, len(all.Tables), tt.left-1)
		expect.Alike(t, len(p.rows()), tt.left-1+13)
	}
}
