package dataset

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

// A fixture is a catalog whose one table holds the sample dataset, at version 2.
type fixture struct {
	*lancens.Client
	t     *testing.T
	ctx   context.Context
	table Table         // as the handlers see it
	files table.Dataset // the same, without the interceptors
}

var id = []string{"t"}

func newFixture(t *testing.T, interceptors ...storagetest.Interceptor) *fixture {
	t.Helper()
	store := storage.Memory()
	f := &fixture{t: t, ctx: t.Context(), files: table.Dataset{Store: store}}
	f.table = Table{expect.Must(storage.ParseLocation("memory://bucket/a/t")), storagetest.Wrap(store, interceptors...)}
	kind := lancens.Kind{Name: "test", Open: func(context.Context, *lancens.Config) (*lancens.Backend, error) {
		b := new(lancens.Backend)
		resolve := func(context.Context, []string) (Table, error) { return f.table, nil }
		HandleReads(b, resolve)
		HandleWrites(b, resolve, true)
		return b, nil
	}}
	f.Client = expect.Must(kind.Connect(f.ctx, nil))
	expect.Must(0, sample.Write(f.ctx, f.files))
	return f
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// call runs the operation that takes such a request.
func (f *fixture) call(req any) error {
	for _, op := range lancens.Operations() {
		if op.Request == reflect.TypeOf(req).Elem() {
			_, err := op.Invoke(f.ctx, f.Client, req)
			return err
		}
	}
	panic("no such operation")
}

// refused checks that a request fails with the code, and changes no file.
func (f *fixture) refused(req any, code lancens.Code) {
	f.t.Helper()
	before := f.keys()
	if err := f.call(req); !errors.Is(err, code) {
		f.t.Errorf("%+v: got %v, want %v", req, err, code)
	}
	equal(f.t, "files after a refusal", f.keys(), before)
}

func (f *fixture) keys() (keys []string) {
	for object, err := range f.files.Store.List(f.ctx, "", storage.ListOptions{Recursive: true}) {
		keys = append(keys, expect.Must(object, err).Key)
	}
	return keys
}

func (f *fixture) latest() *table.Manifest {
	return expect.Must(f.files.Read(f.ctx, expect.Must(f.files.Latest(f.ctx))))
}

// edit commits a change as another writer.
func (f *fixture) edit(change func(*tablepb.Manifest), indices ...*tablepb.Index) {
	m := f.latest()
	change(m.Manifest)
	expect.Must(0, f.files.Commit(f.ctx, table.Version{Number: m.Version + 1}, m.Manifest, &tablepb.IndexSection{Indices: indices}, table.NewTransaction(m.Version)))
}

func (f *fixture) describe(req lancens.DescribeTableRequest) (*lancens.DescribeTableResponse, error) {
	req.ID, req.LoadDetailedMetadata = id, true
	resp := new(lancens.DescribeTableResponse)
	return resp, Describe(f.ctx, req.ID, &req, resp, func() (Table, error) { return f.table, nil })
}

func TestADeclaredTableHasNoDataset(t *testing.T) {
	f := newFixture(t)
	expect.Must(0, f.files.Remove(f.ctx))
	equal(t, "describe", expect.Must(f.describe(lancens.DescribeTableRequest{})), &lancens.DescribeTableResponse{Table: "t", Namespace: []string{}, IsOnlyDeclared: new(true)})
	f.refused(&lancens.CountTableRowsRequest{ID: id}, lancens.ErrInvalidTableState)
	f.refused(&lancens.DescribeTableVersionRequest{ID: id}, lancens.ErrTableVersionNotFound)
	f.refused(&lancens.CreateTableBranchRequest{ID: id, Name: "b"}, lancens.ErrInvalidTableState)
	f.refused(drop("name"), lancens.ErrInvalidTableState)
}

func TestAnOutageIsNeverNotFound(t *testing.T) {
	var fault storagetest.Fault
	f := newFixture(t, fault.Intercept)
	expect.Must(0, f.call(&lancens.CreateTableBranchRequest{ID: id, Name: "b"}))
	expect.Must(0, f.call(&lancens.CreateTableTagRequest{ID: id, Tag: "v", Version: 2, Branch: "b"}))
	reads := []func() error{func() error { _, err := f.describe(lancens.DescribeTableRequest{Tag: "v"}); return err }}
	for _, req := range []any{
		&lancens.GetTableStatsRequest{ID: id, Branch: "b"}, &lancens.ListTableVersionsRequest{ID: id}, &lancens.DescribeTableVersionRequest{ID: id},
		&lancens.ListTableTagsRequest{ID: id}, &lancens.ListTableBranchesRequest{ID: id}, &lancens.ListTableIndicesRequest{ID: id, Version: 1},
		&lancens.DescribeTransactionRequest{ID: []string{"t", expect.Must(f.files.Transaction(f.ctx, f.latest())).Uuid}},
	} {
		reads = append(reads, func() error { return f.call(req) })
	}
	for i, read := range reads {
		for n := 1; ; n++ {
			fault.Fail(n, storage.ErrUnavailable)
			err := read()
			if !fault.Disarm() {
				expect.Must(0, err)
				break
			}
			if err == nil || lancens.CodeOf(err) != lancens.ErrServiceUnavailable {
				t.Errorf("read %d, with call %d failing: %v", i, n, err)
			}
		}
	}
}

func TestStatisticsSummariseLiveRows(t *testing.T) {
	f := newFixture(t)
	f.edit(func(m *tablepb.Manifest) {
		m.Fragments[0].Files[0].FileSizeBytes = 0
		for i, rows := range []uint64{100, fullFragment, 1, 50} {
			m.Fragments = append(m.Fragments, &tablepb.Fragment{Id: uint64(i + 1), PhysicalRows: rows, Files: []*tablepb.DataFile{{FileSizeBytes: 1000}}})
		}
	}, &tablepb.Index{Name: "a"}, &tablepb.Index{Name: "a"}, &tablepb.Index{Name: fragmentReuseIndex})
	size := expect.Must(f.files.Store.Stat(f.ctx, "data/"+f.latest().Fragments[0].Files[0].Path)).Size
	equal(t, "stats", expect.Must(f.GetTableStats(f.ctx, &lancens.GetTableStatsRequest{ID: id})), &lancens.GetTableStatsResponse{
		TotalBytes: size + 4000, NumRows: fullFragment + 158, NumIndices: 1,
		FragmentStats: lancens.FragmentStats{NumFragments: 5, NumSmallFragments: 4, Lengths: lancens.FragmentSummary{
			Min: 1, Max: fullFragment, Mean: (fullFragment + 158) / 5, P25: 7, P50: 50, P75: 100, P99: 100,
		}},
	})
}

func TestUnrecordedCountsAreNotGuessed(t *testing.T) {
	f := newFixture(t)
	f.edit(func(m *tablepb.Manifest) { m.Fragments[0].PhysicalRows = 0 })
	f.refused(&lancens.CountTableRowsRequest{ID: id}, lancens.ErrUnsupported)
	equal(t, "stats", expect.Must(f.describe(lancens.DescribeTableRequest{})).Stats, nil)
}

func TestIndicesAreListedInPages(t *testing.T) {
	f := newFixture(t)
	index := func(name string, fields ...int32) *tablepb.Index {
		return &tablepb.Index{Name: name, Uuid: &tablepb.Index_UUID{Uuid: make([]byte, 16)}, Fields: fields, CoveringFields: fields[1:]}
	}
	f.edit(func(*tablepb.Manifest) {}, index("b", 1, 0), index("a", 0))
	first := expect.Must(f.ListTableIndices(f.ctx, &lancens.ListTableIndicesRequest{ID: id, Limit: 1}))
	second := expect.Must(f.ListTableIndices(f.ctx, &lancens.ListTableIndicesRequest{ID: id, Limit: 1, PageToken: first.PageToken}))
	equal(t, "columns", slices.Concat(first.Indexes[0].Columns, second.Indexes[0].Columns), []string{"id", "name"})
	equal(t, "last token", second.PageToken, "")
}

func TestVersionsAreListedInPagesEitherWay(t *testing.T) {
	f := newFixture(t)
	for range 3 {
		f.edit(func(*tablepb.Manifest) {})
	}
	for descending, want := range map[bool][][]int64{false: {{1, 2}, {3, 4}, {5}}, true: {{5, 4}, {3, 2}, {1}}} {
		var pages [][]int64
		for req := (&lancens.ListTableVersionsRequest{ID: id, Limit: 2, Descending: descending}); pages == nil || req.PageToken != ""; {
			resp := expect.Must(f.ListTableVersions(f.ctx, req))
			var page []int64
			for _, v := range resp.Versions {
				page = append(page, v.Version)
			}
			pages, req.PageToken = append(pages, page), resp.PageToken
		}
		equal(t, "pages", pages, want)
	}
	f.refused(&lancens.ListTableVersionsRequest{ID: id, PageToken: "x"}, lancens.ErrInvalidInput)
}

func TestATransactionIsFoundOnABranchAndShowsItsAlteration(t *testing.T) {
	f := newFixture(t)
	uuid := expect.Must(f.CreateTableBranch(f.ctx, &lancens.CreateTableBranchRequest{ID: id, Name: "b"})).TransactionID
	expect.Must(0, f.files.Store.Put(f.ctx, "_alter_transactions/"+uuid+".json", []byte(`{"status":"CANCELED","properties":{"k":"v"}}`)))
	equal(t, "transaction", expect.Must(f.DescribeTransaction(f.ctx, &lancens.DescribeTransactionRequest{ID: []string{"t", uuid}})), &lancens.DescribeTransactionResponse{
		Status: "CANCELED", Properties: map[string]string{"k": "v", "uuid": uuid, "version": "2", "read_version": "2", "operation": "Clone"},
	})
	f.refused(&lancens.DescribeTransactionRequest{ID: []string{"t", "nope"}}, lancens.ErrTransactionNotFound)
	f.refused(&lancens.DescribeTransactionRequest{ID: id}, lancens.ErrInvalidInput)
}
