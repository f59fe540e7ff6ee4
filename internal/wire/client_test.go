package wire_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

var op = lancens.LookupOperation

func TestIDsInThePath(t *testing.T) {
	for _, test := range []struct {
		id                            []string
		preferred, segment, delimiter string
	}{
		{nil, "$", "%24", "$"},
		{[]string{"a", "b"}, "$", "a%24b", "$"},
		{[]string{"a b", "a+b"}, "$", "a%20b%24a%2Bb", "$"},
		{[]string{"a/b", "a%2Fb", "t#x?"}, "$", "a%2Fb%24a%252Fb%24t%23x%3F", "$"},
		{[]string{"x$y"}, "$", "x%24y", "~"},
		{[]string{"x$y", "~"}, "$", "x%24y%21~", "!"},
		{[]string{"$~!,:@", "t"}, "$", "%24~%21%2C%3A%40%F0%90%80%80t", "\U00010000"},
		{[]string{"a:", "b"}, "::", "a%3A%24b", "$"},
		{[]string{"a", "b"}, ".", "a.b", "."},
		{nil, ".", "%24", "$"},
		{[]string{".."}, "$", "..%24", "$"},
	} {
		out := expect.Call(wire.EncodeRequest(op(lancens.OpDropNamespace), &lancens.DropNamespaceRequest{ID: test.id}, test.preferred)).OK(t)
		expect.Equal(t, []string{out.Path, out.Query.Get("delimiter")}, []string{"/v1/namespace/" + test.segment + "/drop", test.delimiter})
	}
}

// A proxy would turn /v1/table/t/index/../drop into the drop of the table.
func TestIndexNamedLikeAParentFolderIsRefused(t *testing.T) {
	_, err := wire.EncodeRequest(op(lancens.OpDropTableIndex), &lancens.DropTableIndexRequest{ID: []string{"t"}, IndexName: ".."}, "$")
	if !errors.Is(err, lancens.ErrInvalidInput) {
		t.Errorf("got %v", err)
	}
}

func TestClientWritesTheSpecsRequests(t *testing.T) {
	id := []string{"t"}
	for _, test := range []struct {
		op      string
		request any
		want    string
	}{
		{lancens.OpListAllTables, &lancens.ListTablesRequest{}, `GET /v1/table?delimiter=%24`},
		{lancens.OpListTables, &lancens.ListTablesRequest{ID: id, Limit: 2, IncludeDeclared: new(false)}, `GET /v1/namespace/t/table/list?delimiter=.&include_declared=false&limit=2`},
		{lancens.OpDropTable, &lancens.DropTableRequest{ID: id}, `POST /v1/table/t/drop?delimiter=.`},
		{lancens.OpDescribeTable, &lancens.DescribeTableRequest{ID: id, CheckDeclared: true}, `POST /v1/table/t/describe?check_declared=true&delimiter=. {"id":["t"],"check_declared":true}`},
		{lancens.OpMergeInsertIntoTable, &lancens.MergeInsertIntoTableRequest{ID: id, On: []string{"a", "b"}}, `POST /v1/table/t/merge_insert?delimiter=.&on=a&on=b`},
		{lancens.OpCreateTable, &lancens.CreateTableRequest{ID: id, Properties: map[string]string{"k": "v"}}, `POST /v1/table/t/create?delimiter=.&properties=%7B%22k%22%3A%22v%22%7D`},
		{lancens.OpUpdateTableSchemaMetadata, &lancens.UpdateTableSchemaMetadataRequest{ID: id, Metadata: map[string]string{"k": "v"}}, `POST /v1/table/t/schema_metadata/update?delimiter=. {"k":"v"}`},
		{lancens.OpRenameTable, &lancens.RenameTableRequest{ID: id, NewTableName: "u", NewNamespaceID: []string{}}, `POST /v1/table/t/rename?delimiter=. {"id":["t"],"new_table_name":"u","new_namespace_id":[]}`},
		{
			lancens.OpTableExists,
			&lancens.TableExistsRequest{ID: id, Identity: &lancens.Identity{APIKey: "secret"}, Context: map[string]string{"Headers.x-key": "secret", "trace": "1"}},
			`POST /v1/table/t/exists?delimiter=. {"id":["t"],"context":{"trace":"1"}}`,
		},
		{
			lancens.OpQueryTable,
			&lancens.QueryTableRequest{ID: id, FullTextQuery: &lancens.FullTextQuery{StructuredQuery: &lancens.StructuredFTSQuery{Query: lancens.FTSQuery{Boolean: &lancens.BooleanQuery{}}}}},
			`POST /v1/table/t/query?delimiter=. {"id":["t"],"full_text_query":{"structured_query":{"query":{"boolean":{"must":[],"must_not":[],"should":[]}}}},"k":0,"vector":{}}`,
		},
	} {
		out := expect.Call(wire.EncodeRequest(op(test.op), test.request, ".")).OK(t)
		expect.Equal(t, strings.TrimSpace(out.Method+" "+out.Path+"?"+out.Query.Encode()+" "+string(out.Body)), test.want)
	}
}

func TestClientReadsEveryGenerationOfServer(t *testing.T) {
	metadata := &lancens.UpdateTableSchemaMetadataResponse{Metadata: map[string]string{"metadata": "v"}}
	for _, test := range []struct {
		op, body string
		want     any
	}{
		{lancens.OpCountTableRows, "12\n", &lancens.CountTableRowsResponse{Count: 12}},
		{lancens.OpCountTableRows, `{"count":12}`, &lancens.CountTableRowsResponse{Count: 12}},
		{lancens.OpExplainTableQueryPlan, `"Scan\n"`, &lancens.ExplainTableQueryPlanResponse{Plan: "Scan\n"}},
		{lancens.OpExplainTableQueryPlan, "Scan\n  Take", &lancens.ExplainTableQueryPlanResponse{Plan: "Scan\n  Take"}},
		{lancens.OpExplainTableQueryPlan, `{"plan":"Scan"}`, &lancens.ExplainTableQueryPlanResponse{Plan: "Scan"}},
		{lancens.OpUpdateTableSchemaMetadata, `{"metadata":"v"}`, metadata},
		{lancens.OpUpdateTableSchemaMetadata, `{"metadata": {"metadata":"v"}}`, metadata},
		{lancens.OpTableExists, ``, &lancens.TableExistsResponse{}},
		{lancens.OpTableExists, `{}`, &lancens.TableExistsResponse{}},
		{lancens.OpDropTable, ``, &lancens.DropTableResponse{}},
	} {
		expect.Equal(t, expect.Call(wire.DecodeResponse(op(test.op), nil, []byte(test.body))).OK(t), test.want)
	}
}

func TestAnswerOfAnotherServiceIsNoSuccess(t *testing.T) {
	for _, test := range []struct {
		op, body string
		unknown  bool
	}{
		{lancens.OpTableExists, `<html>Sign in</html>`, false},
		{lancens.OpListTables, ``, false},
		{lancens.OpListTables, `{"status":"ok"}`, false},
		{lancens.OpDescribeTable, `null`, false},
		{lancens.OpCountTableRows, `{}`, false},
		{lancens.OpDropTable, `OK`, true},
		{lancens.OpAlterTableAddColumns, ``, true},
	} {
		_, err := wire.DecodeResponse(op(test.op), nil, []byte(test.body))
		if !errors.Is(err, lancens.ErrInternal) || errors.Is(err, lancens.ErrUnknownOutcome) != test.unknown {
			t.Errorf("%s answered %q: got %v", test.op, test.body, err)
		}
	}
}

func TestResponseHeadersJoinTheContext(t *testing.T) {
	got := expect.Call(wire.DecodeResponse(op(lancens.OpDropTable), http.Header{"X-Request-Id": {"a", "b"}}, []byte(`{"context":{"note":"kept"}}`))).OK(t)
	expect.Equal[any](t, got, &lancens.DropTableResponse{Context: map[string]string{"header.x-request-id": "a, b", "note": "kept"}})
}

func TestOnlyIgnoredMetadataIsSentAgain(t *testing.T) {
	sent := &lancens.UpdateTableSchemaMetadataRequest{Metadata: map[string]string{"k": "v"}}
	for answer, want := range map[string]string{
		`{"metadata":{"k":"old"}}`: `{"metadata":{"k":"v"}}`,
		`{"metadata":{"k":"v"}}`:   ``,
		`{"k":"v"}`:                ``,
		`{}`:                       ``,
	} {
		expect.Equal(t, string(wire.Rewrap(op(lancens.OpUpdateTableSchemaMetadata), sent, []byte(answer))), want)
	}
}

func TestNoInnerRequestCarriesItsCallerInTheBody(t *testing.T) {
	identity, context := &lancens.Identity{AuthToken: "hunter2"}, map[string]string{"header.x-api-key": "hunter2"}
	declare := &lancens.DeclareTableRequest{ID: []string{"t"}, Identity: identity, Context: context}
	for name, request := range map[string]any{
		lancens.OpBatchCommitTables:     &lancens.BatchCommitTablesRequest{Operations: []lancens.CommitTableOperation{{DeclareTable: declare}}},
		lancens.OpExplainTableQueryPlan: &lancens.ExplainTableQueryPlanRequest{ID: []string{"t"}, Query: lancens.QueryTableRequest{Identity: identity, Context: context}},
	} {
		if body := string(expect.Call(wire.EncodeRequest(op(name), request, "$")).OK(t).Body); strings.Contains(body, "hunter2") {
			t.Errorf("%s sends %s", name, body)
		}
	}
	expect.Equal(t, declare.Identity == identity, true)
}
