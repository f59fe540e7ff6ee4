package hive_test

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/catalog/catalogtest"
	"github.com/lancens/lancens/compat"
	_ "github.com/lancens/lancens/impls/hive"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/metastore"
)

type properties = map[string]string

var (
	quiet        = lancens.WithLogger(slog.New(slog.DiscardHandler))
	catalogCalls = []string{"get_catalogs", "get_catalog", "create_catalog", "drop_catalog"}
)

// connect opens a kind over the fake, with a root of its own and no retries.
func (f *fake) connect(t *testing.T, kind string, more properties, options ...lancens.Option) *lancens.Client {
	t.Helper()
	all := properties{"uri": "thrift://" + f.addr, "root": t.TempDir(), "max_retries": "0"}
	maps.Copy(all, more)
	ns, err := lancens.Connect(t.Context(), kind, all, append(options, quiet)...)
	expect.NoError(t, err)
	t.Cleanup(func() { ns.Close() })
	return ns
}

// add creates a table as another client would.
func (f *fake) add(db, name, location string, parameters properties) {
	f.with(func() {
		f.store.put(metastore.Table{DbName: db, TableName: name, Parameters: parameters, Sd: &metastore.StorageDescriptor{Location: location}}, 1, 2)
	})
}

var lanceMarker = properties{"table_type": "LANCE"}

func exists(t *testing.T, ns *lancens.Client, id ...string) error {
	return expect.ErrOf(ns.NamespaceExists(t.Context(), &lancens.NamespaceExistsRequest{ID: id}))
}

func create(t *testing.T, ns *lancens.Client, given properties, id ...string) error {
	return expect.ErrOf(ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: id, Properties: given}))
}

func declare(t *testing.T, ns *lancens.Client, id ...string) error {
	return expect.ErrOf(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id}))
}

func TestConformance(t *testing.T) {
	for kind, parent := range map[string][]string{"hive2": nil, "hive3": {"hive"}} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			f := newFake(t, wire{})
			ns := f.connect(t, kind, nil)
			compat.Test(t, ns, compat.Options{Parent: parent})
			catalogtest.Test(t, catalogtest.Harness{
				Client: ns, Parent: parent,
				AddForeign: func(id []string, location string) { f.add(id[len(id)-2], id[len(id)-1], location, nil) },
				LoseReply:  func() { f.with(func() { f.lose = true }) },
				SetDown:    func(down bool) { f.with(func() { f.down = down }) },
			})
		})
	}
}

func TestListing(t *testing.T) {
	const batch, oldBatch = "get_table_objects_by_name_req", "get_table_objects_by_name"
	const filter, all = "get_table_names_by_filter", "get_all_tables"
	for name, test := range map[string]struct {
		replies map[string]fields
		lacks   []string
		want    []string
	}{
		"takes one call":                     {want: []string{filter}},
		"loads batches if the filter fails":  {replies: map[string]fields{filter: throw(1, "CLOB")}, want: []string{filter, all, batch, batch}},
		"falls back to the old batch method": {lacks: []string{filter, batch}, want: []string{filter, all, batch, oldBatch, batch, oldBatch}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, wire{})
			var want []string
			for i := range 200 {
				want = append(want, fmt.Sprintf("t%03d", i))
				f.add("default", want[i], "/lance", lanceMarker)
				f.add("default", want[i]+"_parquet", "/parquet", nil)
			}
			f.with(func() { f.replies, f.lacks = test.replies, test.lacks })
			resp, err := f.connect(t, "hive2", nil).ListTables(t.Context(), &lancens.ListTablesRequest{ID: []string{"default"}})
			expect.NoError(t, err)
			expect.Equal(t, resp.Tables, want)
			expect.Equal(t, f.takeCalls(), test.want)
		})
	}
	t.Run("fails if a batch does", func(t *testing.T) {
		f := newFake(t, wire{})
		f.add("default", "t", "/lance", lanceMarker)
		f.with(func() { f.replies = map[string]fields{filter: throw(1, "CLOB"), batch: throw(1, "broken")} })
		expect.Error(t, expect.ErrOf(f.connect(t, "hive2", nil).ListTables(t.Context(), &lancens.ListTablesRequest{ID: []string{"default"}})), lancens.ErrInternal, "broken")
	})
}

func TestDescribeUsesTheMethodThatTheReleaseHas(t *testing.T) {
	for lacks, want := range map[string][]string{"get_table": {"get_table_req"}, "get_table_req": {"get_table_req", "get_table"}} {
		f := newFake(t, wire{})
		f.add("default", "t", "file:/data/t", lanceMarker)
		f.with(func() { f.lacks = []string{lacks} })
		resp, err := f.connect(t, "hive2", nil).DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: []string{"Default", "T"}})
		expect.NoError(t, err)
		expect.Equal(t, resp.Location, "file:///data/t")
		expect.Equal(t, f.takeCalls(), want)
	}
}

func TestAManagedTableBecomesExternalBeforeARename(t *testing.T) {
	f := newFake(t, wire{})
	f.add("default", "t", "file:/data/t", lanceMarker)
	expect.NoError(t, expect.ErrOf(f.connect(t, "hive2", nil).RenameTable(t.Context(), &lancens.RenameTableRequest{ID: []string{"default", "t"}, NewTableName: "u"})))
	f.with(func() { expect.Equal(t, f.store.tables["hive#default#u"].TableType, "EXTERNAL_TABLE") })
}

func TestTheMetastoreGetsS3aAndLanceS3(t *testing.T) {
	for _, root := range []string{"s3://b/r", "s3a://b/r"} {
		f := newFake(t, wire{})
		ns := f.connect(t, "hive2", properties{"root": root})
		expect.NoError(t, create(t, ns, nil, "db"))
		declared, err := ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"db", "t"}})
		expect.NoError(t, err)
		registered, err := ns.RegisterTable(t.Context(), &lancens.RegisterTableRequest{ID: []string{"db", "u"}, Location: declared.Location})
		expect.NoError(t, err)
		rest, _ := strings.CutPrefix(declared.Location, "s3://b/r/db/")
		expect.Equal(t, registered.Location, "s3://b/r/db/"+rest)
		f.with(func() {
			expect.Equal(t, *f.store.databases["hive#db"].LocationUri, "s3a://b/r/db")
			for _, key := range []string{"hive#db#t", "hive#db#u"} {
				expect.Equal(t, f.store.tables[key].Sd.Location, "s3a://b/r/db/"+rest)
			}
		})
	}
}

func TestBadInputIsRefusedBeforeAnyWrite(t *testing.T) {
	f := newFake(t, wire{})
	ns, long := f.connect(t, "hive3", nil), strings.Repeat("x", 4001)
	for mention, err := range map[string]error{
		"'#'":            create(t, ns, nil, "hive", "a#b"),
		"@, # or !":      exists(t, ns, "hive#default"),
		"its own syntax": exists(t, f.connect(t, "hive2", nil), "@hive#default"),
		"':'":            create(t, ns, nil, "hive", "a:b"),
		"'*'":            declare(t, ns, "hive", "default", "t*"),
		"blanks":         expect.ErrOf(ns.DeregisterTable(t.Context(), &lancens.DeregisterTableRequest{ID: []string{"hive", "default", "t "}})),
		"holds 128":      create(t, ns, nil, "hive", long[:129]),
		"holds 256":      declare(t, ns, "hive", "default", long[:257]),
		"holds 180":      create(t, ns, properties{long[:181]: "v"}, "hive", "db"),
		"holds 4000":     create(t, ns, properties{"k": long}, "hive", "db"),
		"differ":         create(t, ns, properties{"comment": "a", "database.description": "b"}, "hive", "db"),
		"one of [USER":   create(t, ns, properties{"database.owner-type": "robot"}, "hive", "db"),
	} {
		expect.Error(t, err, lancens.ErrInvalidInput, mention)
	}
	expect.Error(t, create(t, ns, properties{"tier": "gold"}, "c"), lancens.ErrUnsupported, "tier")
	for _, call := range f.takeCalls() {
		if !strings.HasPrefix(call, "get_") {
			t.Errorf("%s was called", call)
		}
	}
}

func TestExceptionsGetTheirCodes(t *testing.T) {
	for name, test := range map[string]struct {
		method  string
		reply   fields
		want    lancens.Code
		unclear bool
	}{
		"an outage thrown as no such object": {"get_database", throw(1, "default: java.net.ConnectException: Connection refused"), lancens.ErrServiceUnavailable, false},
		"a crash thrown as no such object":   {"get_database", throw(1, "default: JDODataStoreException"), lancens.ErrInternal, false},
		"an answer with no result":           {"get_database", fields{}, lancens.ErrInternal, false},
		"a denial":                           {"create_table", throw(3, "java.security.AccessControlException: Permission denied"), lancens.ErrPermissionDenied, false},
		"an unknown file system":             {"create_table", throw(3, `No FileSystem for scheme "s3"`), lancens.ErrInvalidInput, false},
		"a lost race":                        {"create_table", throw(3, `JDODataStoreException: Duplicate entry for key 'UNIQUETABLE'`), lancens.ErrTableAlreadyExists, false},
		"an outage during a write":           {"create_table", throw(3, "Communications link failure"), lancens.ErrServiceUnavailable, true},
		"an exception of a later release":    {"create_table", throw(9, "new"), lancens.ErrInternal, true},
		"an outage at the end of a stack trace": {
			"get_database", throw(2, "JDOException"+strings.Repeat("\n\tat org.example.Frame.run(Frame.java:1)", 100)+"\njava.net.ConnectException"),
			lancens.ErrServiceUnavailable, false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, wire{})
			f.with(func() { f.replies[test.method] = test.reply })
			err := declare(t, f.connect(t, "hive2", nil), "default", "t")
			expect.Error(t, err, test.want)
			expect.Equal(t, errors.Is(err, lancens.ErrUnknownOutcome), test.unclear)
		})
	}
}
