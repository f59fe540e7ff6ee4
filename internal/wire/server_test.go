package wire_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

// receiveLine takes a request as "METHOD TARGET BODY".
func receiveLine(line string) (*wire.Request, error) {
	method, rest, _ := strings.Cut(line, " ")
	target, body, _ := strings.Cut(rest, " ")
	return receive(method, target, strings.NewReader(body))
}

func TestServerReadsEveryGenerationOfClient(t *testing.T) {
	id := []string{"t"}
	describe := func(id ...string) any { return &lancens.DescribeTableRequest{ID: id} }
	metadata := func(m map[string]string) any { return &lancens.UpdateTableSchemaMetadataRequest{ID: id, Metadata: m} }
	root := &lancens.ListNamespacesRequest{ID: []string{}}
	for name, test := range map[string]struct {
		line string
		want any
	}{
		"no body":                      {`POST /v1/table/a%24t/describe`, describe("a", "t")},
		"a null body":                  {"POST /v1/table/t/describe null\n", describe("t")},
		"null and unknown fields":      {`POST /v1/table/t/describe {"id":null,"version":null,"identity":null,"later":1}`, describe("t")},
		"an empty id in the body":      {`POST /v1/table/t/describe {"id":[]}`, describe("t")},
		"extra slashes":                {`POST //v1/table/t/describe/`, describe("t")},
		"a qualified name as a level":  {`POST /v1/table/c%24s%24t/describe {"id":["c$s$t"]}`, describe("c", "s", "t")},
		"empty levels":                 {`POST /v1/table/%24%24t/describe {"id":["$$t"]}`, describe("t")},
		"a plus for a space":           {`POST /v1/table/a+b/describe {"id":["a b"]}`, describe("a b")},
		"an escaped plus":              {`POST /v1/table/a%2Bb/describe`, describe("a+b")},
		"an escaped slash":             {`POST /v1/table/a%2Fb/describe`, describe("a/b")},
		"an escaped escape":            {`POST /v1/table/a%252Fb/describe`, describe("a%2Fb")},
		"another delimiter":            {`POST /v1/table/x$y::t/describe?delimiter=::`, describe("x$y", "t")},
		"a table named like a route":   {`POST /v1/table/version/describe`, describe("version")},
		"the root":                     {`GET /v1/namespace/%24/list?limit=&page_token=`, root},
		"the root as nothing":          {`GET /v1/namespace//list`, root},
		"the root resolved away":       {`GET /v1/namespace/list?delimiter=.`, root},
		"list-all with a slash":        {`GET /v1/table/?include_declared=False`, &lancens.ListTablesRequest{ID: []string{}, IncludeDeclared: new(false)}},
		"flags in either place":        {`POST /v1/table/t/describe?with_table_uri=true&check_declared=false {"check_declared":true}`, &lancens.DescribeTableRequest{ID: id, WithTableURI: true, CheckDeclared: true}},
		"a body option in the query":   {`POST /v1/table/t/describe?version=3`, &lancens.DescribeTableRequest{ID: id, Version: 3}},
		"a query option in the body":   {`POST /v1/table/t/index/by+id/drop {"branch":"dev"}`, &lancens.DropTableIndexRequest{ID: id, IndexName: "by id", Branch: "dev"}},
		"a count by GET":               {`GET /v1/table/t/count_rows`, &lancens.CountTableRowsRequest{ID: id}},
		"tags by GET":                  {`GET /v1/table/t/tags/list?limit=2`, &lancens.ListTableTagsRequest{ID: id, Limit: 2}},
		"bare metadata":                {`POST /v1/table/t/schema_metadata/update {"metadata":"v","id":"w"}`, metadata(map[string]string{"metadata": "v", "id": "w"})},
		"wrapped metadata":             {`POST /v1/table/t/schema_metadata/update {"id":["t"],"metadata":{"k":"v"}}`, metadata(map[string]string{"k": "v"})},
		"Lance's alias for a refresh":  {`POST /v1/table/t/refresh`, &lancens.RefreshMaterializedViewRequest{ID: id}},
		"a caller inside a batch":      {`POST /v1/table/batch-commit {"operations":[{"declare_table":{"id":["t"],"identity":{"api_key":"k"},"context":{"a":"b"}}}]}`, &lancens.BatchCommitTablesRequest{Operations: []lancens.CommitTableOperation{{DeclareTable: &lancens.DeclareTableRequest{ID: id}}}}},
		"a caller inside an explained": {`POST /v1/table/t/explain_plan {"query":{"id":["t"],"identity":{"api_key":"k"}}}`, &lancens.ExplainTableQueryPlanRequest{ID: id}},
	} {
		t.Run(name, func(t *testing.T) { expect.Equal(t, expect.Call(receiveLine(test.line)).OK(t).Value, test.want) })
	}
}

func TestServerRefusesWhatIsUnclear(t *testing.T) {
	const invalid, unsupported = lancens.ErrInvalidInput, lancens.ErrUnsupported
	for _, test := range []struct {
		line string
		code lancens.Code
		says string
	}{
		{`GET /`, unsupported, "no route"},
		{`POST /v2/table/t/describe`, unsupported, "no route"},
		{`POST /v1/table/drop`, unsupported, "no route"},
		{`GET /v1/table/t/drop`, unsupported, "takes POST, not GET"},
		{`POST /v1/table/t/describe {"id":["u"]}`, invalid, `the path names "t" but the body names "u"`},
		{`POST /v1/table/t/explain_plan {"query":{"id":["u"]}}`, invalid, "the body names"},
		{`POST /v1/table/t/index/i/stats {"index_name":"j"}`, invalid, "the body names"},
		{`POST /v1/table/%zz/describe`, invalid, "the path is malformed"},
		{`POST /v1/table/t/index/%zz/drop`, invalid, "the path is malformed"},
		{`POST /v1/table/t/describe?a=%zz`, invalid, "the query is malformed"},
		{`POST /v1/table/t/describe {`, invalid, "the JSON body is malformed"},
		{`POST /v1/table/t/describe []`, invalid, "want a JSON object"},
		{`POST /v1/table/t/describe {"version":"two"}`, invalid, "version: want a whole number"},
		{"POST /v1/table/t/rename {\"new_table_name\":\"\xff\"}", invalid, "UTF-8"},
		{`POST /v1/table/t/create?properties=%7B%22k%22:%22%FF%22%7D`, invalid, "UTF-8"},
		{`POST /v1/table/t/describe?version=1 {"version":2}`, invalid, "another in the body"},
		{`POST /v1/table/t/describe?check_declared=maybe`, invalid, "check_declared: want true or false"},
		{`GET /v1/table?limit=ten`, invalid, "limit: want a whole number"},
		{`GET /v1/table?limit=1&limit=2`, invalid, "given twice"},
		{`GET /v1/table?delimiter=` + strings.Repeat("x", 17), invalid, "1 to 16 bytes"},
		{`POST /v1/table/t/create?storage_options=hunter2`, invalid, "storage_options: want a JSON object"},
	} {
		_, err := receiveLine(test.line)
		if !errors.Is(err, test.code) || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %v that says %q", test.line, err, test.code, test.says)
		}
	}
}

func TestBodyOverTheLimitIsInvalid(t *testing.T) {
	body := http.MaxBytesReader(nil, httptest.NewRequest(http.MethodPost, "/", strings.NewReader(`{"id":["t"]}`)).Body, 5)
	_, err := receive(http.MethodPost, "/v1/table/t/describe", body)
	if !errors.Is(err, lancens.ErrInvalidInput) || !strings.Contains(err.Error(), "over the limit of 5 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestCallerReachesTheBackendOnlyIfForwarded(t *testing.T) {
	req := expect.Call(receiveLine(`POST /v1/table/t/exists {"identity":{"api_key":"k"},"context":{"trace":"1"}}`)).OK(t)
	expect.Equal[any](t, req.Value, &lancens.TableExistsRequest{ID: []string{"t"}})
	req.Forward(&req.Identity, req.Context)
	expect.Equal[any](t, req.Value, &lancens.TableExistsRequest{
		ID: []string{"t"}, Identity: &lancens.Identity{APIKey: "k"}, Context: map[string]string{"trace": "1"},
	})
}

func respond(t *testing.T, line string, response any) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	if err := expect.Call(receiveLine(line)).OK(t).Respond(w, response); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestServerWritesTheSpecsBodies(t *testing.T) {
	all := &lancens.ListTablesResponse{Tables: []string{"t", "ns$u", lancens.JoinID([]string{"x$y", "v1.2", "%2E"})}}
	for _, test := range []struct {
		line     string
		response any
		want     string
	}{
		{`POST /v1/table/t/exists`, &lancens.TableExistsResponse{}, ``},
		{`POST /v1/table/t/drop`, nil, `{}`},
		{`GET /v1/namespace/$/table/list`, &lancens.ListTablesResponse{}, `{"tables":[]}`},
		{`POST /v1/table/t/tags/list`, &lancens.ListTableTagsResponse{}, `{"tags":{}}`},
		{`POST /v1/table/t/count_rows`, &lancens.CountTableRowsResponse{}, `0`},
		{`POST /v1/table/t/explain_plan`, &lancens.ExplainTableQueryPlanResponse{Plan: "a\nb"}, `"a\nb"`},
		{`POST /v1/table/t/schema_metadata/update`, nil, `{}`},
		{`GET /v1/table?delimiter=.`, all, `{"tables":["t","ns.u","x$y.v1%2E2.%252E"]}`},
		{`GET /v1/table`, all, `{"tables":["t","ns$u","x%24y$v1.2$%2E"]}`},
	} {
		expect.Equal(t, respond(t, test.line, test.response).Body.String(), test.want)
	}
}

func TestResponseContextBecomesHeadersExceptThoseOfTheBackendsOwnExchange(t *testing.T) {
	w := respond(t, `POST /v1/table/t/drop`, &lancens.DropTableResponse{Context: map[string]string{
		"header.x-request-id": "r1", "note": "kept",
		"header.content-length": "999", "header.set-cookie": "session=1", "header.access-control-allow-origin": "*", "header.a b": "c",
	}})
	expect.Equal(t, w.Body.String(), `{"context":{"note":"kept"}}`)
	expect.Equal(t, w.Header(), http.Header{"X-Request-Id": {"r1"}, "Content-Type": {"application/json"}, "Content-Length": {"27"}})
}
