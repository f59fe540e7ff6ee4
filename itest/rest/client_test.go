package rest_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
)

func TestLance15Adapter(t *testing.T) {
	t.Parallel()
	a := startAdapter(t, python.Pylance)
	t.Run("catalog", a.testCatalog)
	t.Run("names", a.testNames)
	t.Run("rows", a.testRows)
	t.Run("search", a.testSearch)
	t.Run("tags", a.testTags)
	t.Run("versions", a.testVersions)
	t.Run("indices", a.testIndices)
	t.Run("columns", a.testColumns)
	t.Run("metadata", a.testSchemaMetadata)
	t.Run("capabilities", a.testCapabilities)
}

// Before release 14 the adapter has other methods, statuses and bodies.
func TestLance13Adapter(t *testing.T) {
	t.Parallel()
	a := startAdapter(t, python.Release("13.0.0"))
	t.Run("catalog", a.testCatalog)
	t.Run("search", a.testSearch)
	t.Run("tags", a.testTags)
	t.Run("indices", a.testIndices)
	t.Run("metadata", a.testSchemaMetadata)
	t.Run("count", func(t *testing.T) {
		id := a.create(t)
		expect.Equal(t, a.count(t, id, ""), 10)
		// Its GET would ignore the predicate, and count every row.
		expect.Error(t, expect.ErrOf(a.CountTableRows(t.Context(), &lancens.CountTableRowsRequest{ID: id, Predicate: "id < 3"})), lancens.ErrUnsupported)
	})
}

func (a *adapter) testCatalog(t *testing.T) {
	ctx, parent := t.Context(), []string{"ml"}
	properties := map[string]string{"owner": "é & co"}
	expect.Call(a.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: parent, Properties: properties})).OK(t)
	expect.Error(t, expect.ErrOf(a.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: parent})), lancens.ErrNamespaceAlreadyExists)
	expect.Call(a.NamespaceExists(ctx, &lancens.NamespaceExistsRequest{ID: parent})).OK(t)
	described := expect.Call(a.DescribeNamespace(ctx, &lancens.DescribeNamespaceRequest{ID: parent})).OK(t)
	expect.Equal(t, described.Properties, properties)
	expect.Equal(t, described.Context["header.content-type"], "application/json")
	expect.Equal(t, expect.Call(a.ListNamespaces(ctx, nil)).OK(t).Namespaces, parent)

	var location string
	for _, name := range []string{"a", "b", "c"} {
		location = expect.Call(a.DeclareTable(ctx, &lancens.DeclareTableRequest{ID: []string{"ml", name}})).OK(t).Location
	}
	id := []string{"ml", "c"}
	expect.Error(t, expect.ErrOf(a.DeclareTable(ctx, &lancens.DeclareTableRequest{ID: id})), lancens.ErrTableAlreadyExists)
	table := expect.Call(a.DescribeTable(ctx, &lancens.DescribeTableRequest{ID: id, CheckDeclared: true})).OK(t)
	expect.Equal(t, table.Location, location)
	expect.Equal(t, table.IsOnlyDeclared, new(true))

	first := expect.Call(a.ListTables(ctx, &lancens.ListTablesRequest{ID: parent, Limit: 2})).OK(t)
	second := expect.Call(a.ListTables(ctx, &lancens.ListTablesRequest{ID: parent, Limit: 2, PageToken: first.PageToken})).OK(t)
	expect.Equal(t, [][]string{first.Tables, second.Tables}, [][]string{{"a", "b"}, {"c"}})
	expect.Equal(t, expect.Call(a.ListTables(ctx, &lancens.ListTablesRequest{ID: parent, IncludeDeclared: new(false)})).OK(t).Tables, []string{})

	expect.Error(t, expect.ErrOf(a.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: parent})), lancens.ErrNamespaceNotEmpty)
	expect.Call(a.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: id})).OK(t)
	expect.Error(t, expect.ErrOf(a.TableExists(ctx, &lancens.TableExistsRequest{ID: id})), lancens.ErrTableNotFound)
	for _, name := range first.Tables {
		expect.Call(a.DropTable(ctx, &lancens.DropTableRequest{ID: []string{"ml", name}})).OK(t)
	}
	expect.Call(a.DropNamespace(ctx, &lancens.DropNamespaceRequest{ID: parent})).OK(t)
	expect.Error(t, expect.ErrOf(a.DescribeNamespace(ctx, &lancens.DescribeNamespaceRequest{ID: parent})), lancens.ErrNamespaceNotFound)
}

func (a *adapter) testNames(t *testing.T) {
	ctx := t.Context()
	expect.Call(a.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: []string{"x"}})).OK(t)
	names := []string{"a b", "a+b", "p$q", "t#x", "t?x", "v1.2", "y", "é"}
	for _, name := range names {
		expect.Call(a.DeclareTable(ctx, &lancens.DeclareTableRequest{ID: []string{"x", name}})).OK(t)
	}
	expect.Error(t, expect.ErrOf(a.DropTable(ctx, &lancens.DropTableRequest{ID: []string{"x$y"}})), lancens.ErrTableNotFound)

	dotted := connect(t, map[string]string{"uri": a.url + "/", "delimiter": "."})
	expect.Equal(t, expect.Call(dotted.ListNamespaces(ctx, nil)).OK(t).Namespaces, []string{"x"})
	for i, name := range names {
		expect.Equal(t, expect.Call(a.ListTables(ctx, &lancens.ListTablesRequest{ID: []string{"x"}})).OK(t).Tables, names[i:])
		expect.Call(dotted.DropTable(ctx, &lancens.DropTableRequest{ID: []string{"x", name}})).OK(t)
	}
}

func (a *adapter) testRows(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	expect.Error(t, expect.ErrOf(a.CreateTable(ctx, &lancens.CreateTableRequest{ID: id, Data: a.arrow(t, rows(0, 1))})), lancens.ErrTableAlreadyExists)
	expect.Call(a.CreateTable(ctx, &lancens.CreateTableRequest{ID: id, Mode: "exist_ok", Data: a.arrow(t, rows(0, 1))})).OK(t)
	expect.Call(a.InsertIntoTable(ctx, &lancens.InsertIntoTableRequest{ID: id, Data: a.arrow(t, rows(10, 20))})).OK(t)
	expect.Equal(t, a.count(t, id, ""), 20)

	merged := expect.Call(a.MergeInsertIntoTable(ctx, &lancens.MergeInsertIntoTableRequest{
		ID: id, On: []string{"id", "text"}, WhenMatchedUpdateAll: true, WhenNotMatchedInsertAll: true, Data: a.arrow(t, rows(18, 23)),
	})).OK(

		t)

	expect.Equal(t, []int64{merged.NumUpdatedRows, merged.NumInsertedRows}, []int64{2, 3})

	updated := expect.Call(a.UpdateTable(ctx, &lancens.UpdateTableRequest{ID: id, Predicate: "id < 2", Updates: [][]string{{"text", "'new'"}}})).OK(t)
	expect.Equal(t, updated.UpdatedRows, 2)
	expect.Equal(t, a.count(t, id, "text = 'new'"), 2)
	expect.Call(a.DeleteFromTable(ctx, &lancens.DeleteFromTableRequest{ID: id, Predicate: "id >= 5"})).OK(t)
	expect.Equal(t, a.count(t, id, ""), 5)

	expect.Call(a.InsertIntoTable(ctx, &lancens.InsertIntoTableRequest{ID: id, Mode: lancens.ModeOverwrite, Data: a.arrow(t, rows(100, 103))})).OK(t)
	expect.Equal(t, a.query(t, &lancens.QueryTableRequest{ID: id, K: 100}), rows(100, 103))
}

func (a *adapter) testSearch(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	query := lancens.QueryTableRequest{ID: id, K: 2, VectorColumn: "vector", Vector: lancens.QueryVector{SingleVector: []float32{3.1, 0}}}
	expect.Equal(t, a.query(t, &query), rows(3, 5))
	query.Filter, query.Prefilter = "id > 6", new(true)
	expect.Equal(t, a.query(t, &query), rows(7, 9))

	plan := expect.Call(a.ExplainTableQueryPlan(ctx, &lancens.ExplainTableQueryPlanRequest{ID: id, Query: query})).OK(t).Plan
	analysis := expect.Call(a.AnalyzeTableQueryPlan(ctx, &lancens.AnalyzeTableQueryPlanRequest{ID: id, K: 2, Vector: query.Vector, VectorColumn: "vector"})).OK(t).Analysis
	for _, text := range []string{plan, analysis} {
		if !strings.Contains(text, "KNNVectorDistance") || !strings.Contains(text, "\n") {
			t.Errorf("want the lines of a plan, got %q", text)
		}
	}
	expect.Error(t, expect.ErrOf(a.QueryTable(ctx, &lancens.QueryTableRequest{ID: []string{"absent"}, K: 1})), lancens.ErrTableNotFound)
}

func (a *adapter) testTags(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	expect.Call(a.InsertIntoTable(ctx, &lancens.InsertIntoTableRequest{ID: id, Data: a.arrow(t, rows(10, 11))})).OK(t)
	expect.Call(a.CreateTableTag(ctx, &lancens.CreateTableTagRequest{ID: id, Tag: "prod", Version: 1})).OK(t)
	expect.Error(t, expect.ErrOf(a.CreateTableTag(ctx, &lancens.CreateTableTagRequest{ID: id, Tag: "prod", Version: 1})), lancens.ErrTableTagAlreadyExists)
	expect.Equal(t, expect.Call(a.ListTableTags(ctx, &lancens.ListTableTagsRequest{ID: id})).OK(t).Tags["prod"].Version, 1)

	expect.Call(a.UpdateTableTag(ctx, &lancens.UpdateTableTagRequest{ID: id, Tag: "prod", Version: 2})).OK(t)
	get := &lancens.GetTableTagVersionRequest{ID: id, Tag: "prod"}
	expect.Equal(t, expect.Call(a.GetTableTagVersion(ctx, get)).OK(t).Version, 2)
	expect.Call(a.DeleteTableTag(ctx, &lancens.DeleteTableTagRequest{ID: id, Tag: "prod"})).OK(t)
	expect.Error(t, expect.ErrOf(a.GetTableTagVersion(ctx, get)), lancens.ErrTableTagNotFound)
}

func (a *adapter) testVersions(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	expect.Call(a.InsertIntoTable(ctx, &lancens.InsertIntoTableRequest{ID: id, Data: a.arrow(t, rows(10, 15))})).OK(t)
	latest := expect.Call(a.ListTableVersions(ctx, &lancens.ListTableVersionsRequest{ID: id, Descending: true, Limit: 1})).OK(t).Versions
	described := expect.Call(a.DescribeTableVersion(ctx, &lancens.DescribeTableVersionRequest{ID: id, Version: 2})).OK(t).Version
	if len(latest) != 1 || latest[0].Version != 2 || latest[0].ManifestPath != described.ManifestPath {
		t.Errorf("the latest version is %+v, want %+v", latest, described)
	}

	expect.Call(a.CreateTableBranch(ctx, &lancens.CreateTableBranchRequest{ID: id, Name: "dev", FromVersion: 1})).OK(t)
	expect.Equal(t, expect.Call(a.ListTableBranches(ctx, &lancens.ListTableBranchesRequest{ID: id})).OK(t).Branches["dev"].ParentVersion, 1)
	expect.Call(a.DeleteTableBranch(ctx, &lancens.DeleteTableBranchRequest{ID: id, Name: "dev"})).OK(t)

	expect.Call(a.RestoreTable(ctx, &lancens.RestoreTableRequest{ID: id, Version: 1})).OK(t)
	expect.Equal(t, a.describe(t, id).Version, 3)
	expect.Equal(t, expect.Call(a.GetTableStats(ctx, &lancens.GetTableStatsRequest{ID: id})).OK(t).NumRows, 10)
}

func (a *adapter) testIndices(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	expect.Call(a.CreateTableScalarIndex(ctx, &lancens.CreateTableIndexRequest{ID: id, Column: "id", IndexType: "BTREE", Name: "by id"})).OK(t)
	expect.Call(a.CreateTableIndex(ctx, &lancens.CreateTableIndexRequest{ID: id, Column: "vector", IndexType: "IVF_FLAT", Name: "near", DistanceType: "l2"})).OK(t)
	names := func() (names []string) {
		for _, index := range expect.Call(a.ListTableIndices(ctx, &lancens.ListTableIndicesRequest{ID: id})).OK(t).Indexes {
			names = append(names, index.IndexName)
		}
		slices.Sort(names)
		return names
	}
	expect.Equal(t, names(), []string{"by id", "near"})
	stats := expect.Call(a.DescribeTableIndexStats(ctx, &lancens.DescribeTableIndexStatsRequest{ID: id, IndexName: "by id"})).OK(t)
	expect.Equal(t, stats.NumIndexedRows, new(int64(10)))
	expect.Call(a.DropTableIndex(ctx, &lancens.DropTableIndexRequest{ID: id, IndexName: "by id"})).OK(t)
	expect.Equal(t, names(), []string{"near"})

	expect.Call(a.CreateTableScalarIndex(ctx, &lancens.CreateTableIndexRequest{ID: id, Column: "text", IndexType: "FTS"})).OK(t)
	search := &lancens.FullTextQuery{StringQuery: &lancens.StringFTSQuery{Columns: []string{"text"}, Query: "word4"}}
	expect.Equal(t, a.query(t, &lancens.QueryTableRequest{ID: id, K: 5, FullTextQuery: search}), rows(4, 5))
}

func (a *adapter) testColumns(t *testing.T) {
	ctx, id := t.Context(), a.create(t)
	expect.Call(a.AlterTableAddColumns(ctx, &lancens.AlterTableAddColumnsRequest{ID: id, NewColumns: []lancens.AddColumnsEntry{{Name: "twice", Expression: "id * 2"}}})).OK(t)
	expect.Call(a.AlterTableAlterColumns(ctx, &lancens.AlterTableAlterColumnsRequest{ID: id, Alterations: []lancens.AlterColumnsEntry{
		{Path: "twice", Rename: "doubled"},
		{Path: "id", DataType: json.RawMessage(`"int32"`)},
	}})).OK(

		t)

	dropped := expect.Call(a.AlterTableDropColumns(ctx, &lancens.AlterTableDropColumnsRequest{ID: id, Columns: []string{"vector"}})).OK(t)

	table := a.describe(t, id)
	var columns []string
	for _, field := range table.Schema.Fields {
		columns = append(columns, field.Name+" "+field.Type.Type)
	}
	expect.Equal(t, columns, []string{"id int32", "text utf8", "doubled int64"})
	expect.Equal(t, table.Version, dropped.Version)
	expect.Equal(t, a.count(t, id, "doubled = 18"), 1)
}

func (a *adapter) testSchemaMetadata(t *testing.T) {
	id, metadata := a.create(t), map[string]string{"team": "search"}
	updated := expect.Call(a.UpdateTableSchemaMetadata(t.Context(), &lancens.UpdateTableSchemaMetadataRequest{ID: id, Metadata: metadata})).OK(t)
	expect.Equal(t, updated.Metadata, metadata)
	var stored map[string]string
	a.script.Call(t, "schema_metadata", python.Args{"location": a.describe(t, id).Location}, &stored)
	expect.Equal(t, stored, metadata)
}

func (a *adapter) testCapabilities(t *testing.T) {
	caps := expect.Call(a.Capabilities(t.Context())).OK(t)
	expect.Equal(t, caps.Operations[lancens.OpDescribeTable].Support, lancens.Unknown)
}
