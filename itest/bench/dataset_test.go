package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/itest/internal/python"
)

// withDataset returns both sides on the catalog of [seedDataset].
func withDataset(b *testing.B, appends, fragments, versions int) pair {
	b.Helper()
	root := seedDataset(b, appends, fragments, versions)
	return newPair(b, rowsOnly(copyFolder(b, root)), rowsOnly(root))
}

// seedDataset returns the root of a catalog in which Lance has written the table "last.t", in the folder "t".
func seedDataset(b *testing.B, appends, fragments, versions int) string {
	b.Helper()
	root := shape{share: 1}.seed(b)
	folder := filepath.Join(root, "t")
	python.Pylance.Start(b, catalogScript).Call(b, "write", python.Args{"uri": folder, "appends": appends, "fragments": fragments}, nil)
	step{op: lancens.OpRegisterTable, request: ofTable(request{"location": "t"})}.on(lanceClient(b, rowsOnly(root)))(b, 1)
	if versions > appends+1 {
		age(b, folder, versions)
	}
	return root
}

// ofTable returns the request for that table, with the call's number in place of each "#".
func ofTable(req request) func(int) request {
	req["id"] = []string{"last", "t"}
	text, _ := json.Marshal(req) // It holds only literals.
	return func(i int) (numbered request) {
		_ = json.Unmarshal(bytes.ReplaceAll(text, []byte("#"), fmt.Append(nil, i)), &numbered)
		return numbered
	}
}

func detailedDescribe(versions int, target float64) step {
	return step{
		name: "detailed describe", op: lancens.OpDescribeTable, target: target,
		request: ofTable(request{"load_detailed_metadata": true}), want: fmt.Sprint(`"version":`, versions, ","),
	}
}

func BenchmarkDataset(b *testing.B) {
	b.Run("200 versions", func(b *testing.B) { withDataset(b, 199, 200, 200).compareReads(b, detailedDescribe(200, 10)) })
}

func BenchmarkWideDataset(b *testing.B) {
	atTwoSizes(b, "versions", 1000, func(b *testing.B, versions int) {
		b.Helper()
		withDataset(b, 0, 1, versions).compareOnDataset(b, versions, 1)
	})
	atTwoSizes(b, "fragments", 1000, func(b *testing.B, fragments int) {
		b.Helper()
		withDataset(b, 0, fragments, 1).compareOnDataset(b, 1, fragments)
	})
}

func (p pair) compareOnDataset(b *testing.B, versions, rows int) {
	b.Helper()
	call := func(op string, req request, want string) step {
		return step{op: op, request: ofTable(req), want: want, target: 1}
	}
	version := fmt.Sprint(`"version":`, versions)
	all := call(lancens.OpListTableVersions, request{}, version)
	latest := call(lancens.OpListTableVersions, request{"descending": true, "limit": 1}, version)
	all.entries, latest.entries, latest.name = versions, 1, "list_table_versions, the latest"
	tag := call(lancens.OpCreateTableTag, request{"tag": "kept", "version": versions}, "")
	tag.on(p.ours)(b, 1)
	tag.on(p.theirs)(b, 1)
	p.compareReads(b, detailedDescribe(versions, 1), all, latest,
		call(lancens.OpDescribeTableVersion, request{"version": versions}, version),
		call(lancens.OpCountTableRows, request{}, fmt.Sprint(rows)),
		call(lancens.OpGetTableStats, request{}, fmt.Sprint(`"num_rows":`, rows)),
		call(lancens.OpListTableTags, request{}, "kept"),
		call(lancens.OpGetTableTagVersion, request{"tag": "kept"}, version),
		call(lancens.OpListTableBranches, request{}, "branches"),
		call(lancens.OpListTableIndices, request{}, "indexes"),
		call(lancens.OpDescribeTransaction, request{}, "").withID("last", "t", fmt.Sprint(versions)),
	)
	fieldMetadata := call(lancens.OpUpdateFieldMetadata, request{"updates": []request{{"path": "id", "metadata": request{"k": "#"}}}}, "")
	fieldMetadata.alone = true
	p.compareWrites(b,
		call(lancens.OpCreateTableTag, request{"tag": "t#", "version": versions}, ""),
		call(lancens.OpUpdateTableTag, request{"tag": "t#", "version": versions}, ""),
		call(lancens.OpDeleteTableTag, request{"tag": "t#"}, ""),
		call(lancens.OpCreateTableBranch, request{"name": "b#"}, ""),
		call(lancens.OpDeleteTableBranch, request{"name": "b#"}, ""),
		call(lancens.OpAlterTableAddColumns, request{"new_columns": []request{{"name": "c#", "expression": "CAST(NULL AS int)"}}}, "version"),
		call(lancens.OpAlterTableAlterColumns, request{"alterations": []request{{"path": "c#", "rename": "d#"}}}, "version"),
		call(lancens.OpAlterTableDropColumns, request{"columns": []string{"d#"}}, "version"),
		call(lancens.OpUpdateTableSchemaMetadata, request{"metadata": request{"k": "#"}}, ""),
		fieldMetadata,
		call(lancens.OpRestoreTable, request{"version": versions}, ""),
	)
}

func (s step) withID(id ...string) step {
	s.request = always(request{"id": id})
	return s
}
