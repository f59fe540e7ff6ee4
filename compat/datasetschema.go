package compat

import "github.com/lancens/lancens"

// schemaScenarios run each change on the main branch, and on another.
var schemaScenarios = onBothBranches([]schemaChange{
	{"a column of nulls is added", lancens.OpAlterTableAddColumns, []string{"expression"}, func(r *run, id []string, branch string) {
		columns := []lancens.AddColumnsEntry{{Name: "score", Expression: "CAST(NULL AS bigint)"}}
		equal("version", must(r.AlterTableAddColumns(r.ctx, &lancens.AlterTableAddColumnsRequest{ID: id, Branch: branch, NewColumns: columns})).Version, 3)
		equal("new column", r.schema(id, branch).Fields[2], lancens.JSONArrowField{Name: "score", Nullable: true, Type: lancens.JSONArrowDataType{Type: "int64"}})
	}},
	{"a column is renamed and made nullable", lancens.OpAlterTableAlterColumns, []string{"rename", "nullable"}, func(r *run, id []string, branch string) {
		req := &lancens.AlterTableAlterColumnsRequest{ID: id, Branch: branch, Alterations: []lancens.AlterColumnsEntry{{Path: "id", Rename: "key", Nullable: new(true)}}}
		must(r.AlterTableAlterColumns(r.ctx, req))
		equal("column", r.schema(id, branch).Fields[0], lancens.JSONArrowField{Name: "key", Nullable: true, Type: lancens.JSONArrowDataType{Type: "utf8"}})
		fails(r.AlterTableAlterColumns(r.ctx, req)).with(lancens.ErrTableColumnNotFound, lancens.ErrInvalidInput)
	}},
	{"a column is dropped, but not the last", lancens.OpAlterTableDropColumns, nil, func(r *run, id []string, branch string) {
		must(r.AlterTableDropColumns(r.ctx, &lancens.AlterTableDropColumnsRequest{ID: id, Branch: branch, Columns: []string{"name"}}))
		fails(r.AlterTableDropColumns(r.ctx, &lancens.AlterTableDropColumnsRequest{ID: id, Branch: branch, Columns: []string{"id"}})).with(lancens.ErrInvalidInput)
		equal("columns", len(r.schema(id, branch).Fields), 1)
	}},
	{"a field's metadata is merged or replaced", lancens.OpUpdateFieldMetadata, []string{"replace"}, func(r *run, id []string, branch string) {
		update := func(key string, replace bool) map[string]string {
			entry := lancens.UpdateFieldMetadataEntry{Path: "name", Metadata: map[string]*string{key: new("1")}, Replace: replace}
			must(r.UpdateFieldMetadata(r.ctx, &lancens.UpdateFieldMetadataRequest{ID: id, Branch: branch, Updates: []lancens.UpdateFieldMetadataEntry{entry}}))
			return r.schema(id, branch).Fields[1].Metadata
		}
		update("a", false)
		equal("merged", update("b", false), map[string]string{"a": "1", "b": "1"})
		equal("replaced", update("c", true), map[string]string{"c": "1"})
	}},
	{"the schema's metadata is set", lancens.OpUpdateTableSchemaMetadata, nil, func(r *run, id []string, branch string) {
		metadata := map[string]string{"owner": "ml"}
		must(r.UpdateTableSchemaMetadata(r.ctx, &lancens.UpdateTableSchemaMetadataRequest{ID: id, Branch: branch, Metadata: metadata}))
		equal("metadata", r.schema(id, branch).Metadata, metadata)
	}},
})

// A schemaChange is a scenario of one operation, on the table and branch that it is given.
type schemaChange struct {
	name    string
	op      string
	options []string
	run     func(r *run, id []string, branch string)
}

func onBothBranches(changes []schemaChange) (scenarios []scenario) {
	for _, c := range changes {
		onMain := needs{c.op: c.options, lancens.OpDescribeTable: {detailed}}
		onBranch := needs{c.op: append([]string{"branch"}, c.options...), lancens.OpDescribeTable: {detailed, "branch"}, lancens.OpCreateTableBranch: nil}
		scenarios = append(scenarios, scenario{c.name, onMain, func(r *run) {
			id, _ := r.writtenTable("t")
			c.run(r, id, "")
		}}, scenario{"on a branch, " + c.name, onBranch, func(r *run) {
			id, files := r.branchedTable()
			c.run(r, id, dev)
			equal("latest of the main branch", must(files.Latest(r.ctx)).Number, 2)
		}})
	}
	return scenarios
}

func (r *run) schema(id []string, branch string) *lancens.JSONArrowSchema {
	return r.detail(&lancens.DescribeTableRequest{ID: id, Branch: branch}).Schema
}
