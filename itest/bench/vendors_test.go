package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/iceberg"
	_ "github.com/lancens/lancens/impls/polaris"
	_ "github.com/lancens/lancens/impls/unity"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake/icebergfake"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/itest/internal/servers"
)

const vendorTables = 1000

func BenchmarkUnity(b *testing.B) {
	const api = "/api/2.1/unity-catalog"
	s := servers.Start(b, servers.Unity())
	v := newVendor(b, "unity", s.URL, "lake")
	v.post(b, api+"/catalogs", `{"name": "lake"}`)
	v.post(b, api+"/schemas", `{"catalog_name": "lake", "name": "n"}`)
	v.fill(func(name, format string) {
		v.post(b, api+"/tables", `{"catalog_name": "lake", "schema_name": "n", "name": %q, "storage_location": %q, "columns": [],
			"table_type": "EXTERNAL", "data_source_format": "TEXT", "properties": {"table_type": %q}}`, name, s.Path("data/"+name), format)
	})
	// The peer stops after one page, so there is no time to compare with. Unity
	// gives pages of 100, and a token even after the last.
	proxy := startProxy(b, s.URL, 0)
	v.ours(b, proxy.url)(b, 1)
	Record(b, Row{Name: "calls_to_list_500_of_1000", Unit: "calls", Ours: float64(proxy.calls.Load()), AtMost: vendorTables/100 + 1})
	v.compareDescribe(b, api+"/tables/lake.n.t0000")
}

func BenchmarkIceberg(b *testing.B) {
	s := servers.Start(b, servers.Iceberg())
	// The peer takes the warehouse for a prefix, and only "." drops out of its paths.
	v := newVendor(b, "iceberg", s.URL, ".")
	v.post(b, "/v1/namespaces", `{"namespace": ["n"]}`)
	v.fill(func(name, format string) {
		v.post(b, "/v1/namespaces/n/tables", `{"name": %q, "location": %q, "properties": {"table_type": %q},
			"schema": {"type": "struct", "fields": [{"id": 1, "name": "x", "required": false, "type": "long"}]}}`, name, s.Path("data/"+name), format)
	})
	v.compareLists(b)
	v.compareDescribe(b, "/v1/namespaces/n/tables/t0000?snapshots=refs")
}

// BenchmarkPolaris runs on the fake, in this process. Both sides leave out the
// tables that are only declared, since otherwise the peer lists every format.
func BenchmarkPolaris(b *testing.B) {
	s := icebergfake.NewPolaris(b, icebergfake.PolarisOptions{})
	v := newVendor(b, "polaris", s.URL, icebergfake.Warehouse)
	v.request.IncludeDeclared = new(false)
	dataset := b.TempDir() + "/t0000"
	v.peer.Call(b, "write_dataset", python.Args{"path": dataset}, nil)
	s.PutNamespace("n")
	v.fill(func(name, format string) {
		s.Put(icebergfake.Entry{Kind: icebergfake.GenericTable, Format: format, Location: dataset}, "n", name)
	})
	v.compareLists(b)
	v.compareDescribe(b, "/api/catalog/polaris/v1/lake/namespaces/n/generic-tables/t0000")
}

// A vendor is a catalog with one namespace, half of whose tables are Lance's.
type vendor struct {
	kind, url string
	request   lancens.ListTablesRequest
	want      []string
	peer      *python.Coprocess
}

func newVendor(b *testing.B, kind, url, top string) *vendor {
	b.Helper()
	return &vendor{kind: kind, url: url, request: lancens.ListTablesRequest{ID: []string{top, "n"}}, peer: python.Impls.Start(b, "testdata/vendors.py")}
}

func (v *vendor) post(b *testing.B, path, format string, args ...any) {
	b.Helper()
	expect.Call(readReply(http.Post(v.url+path, "application/json", bytes.NewReader(fmt.Appendf(nil, format, args...))))).OK(b)
}

func readReply(resp *http.Response, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %.300s", resp.Status, body)
	}
	return body, err
}

func (v *vendor) fill(create func(name, format string)) {
	for i := 0; i < vendorTables; i += 2 {
		v.want = append(v.want, fmt.Sprintf("t%04d", i))
		create(v.want[i/2], "lance")
		create(fmt.Sprintf("t%04d", i+1), "delta")
	}
}

func (v *vendor) connect(b *testing.B, url string) *lancens.Client {
	b.Helper()
	ns := expect.Call(lancens.Connect(b.Context(), v.kind, map[string]string{"endpoint": url})).OK(b)
	b.Cleanup(func() { ns.Close() })
	return ns
}

func (v *vendor) checkList(names []string) error {
	if !slices.Equal(names, v.want) {
		return fmt.Errorf("%d tables are listed, not the %d Lance tables", len(names), len(v.want))
	}
	return nil
}

func (v *vendor) ours(b *testing.B, url string) Work {
	b.Helper()
	ns := v.connect(b, url)
	return Each(func() error {
		resp, err := ns.ListTables(b.Context(), &v.request)
		if err != nil {
			return err
		}
		return v.checkList(resp.Tables)
	})
}

func (v *vendor) theirs(url string) Work {
	return func(b *testing.B, n int) time.Duration {
		b.Helper()
		var names []string
		elapsed := v.peer.Time(b, n, "list_tables", python.Args{"kind": v.kind, "endpoint": url, "request": v.request}, &names)
		return expect.Call(elapsed, v.checkList(names)).OK(b)
	}
}

func (v *vendor) compareLists(b *testing.B) {
	b.Helper()
	Compare(b, "list 500 of 1000", 2, v.ours(b, v.url), v.theirs(v.url))
	far := startProxy(b, v.url, 5*time.Millisecond).url
	Compare(b, "list 500 of 1000 at 5 ms", 10, v.ours(b, far), v.theirs(far))
}

// compareDescribe measures against a plain GET whose JSON is decoded.
func (v *vendor) compareDescribe(b *testing.B, path string) {
	b.Helper()
	ns, request := v.connect(b, v.url), &lancens.DescribeTableRequest{ID: append(v.request.ID, v.want[0])}
	check := func(location string, err error) error {
		if err == nil && !strings.HasSuffix(location, "/"+v.want[0]) {
			return fmt.Errorf("%s is at %q", v.want[0], location)
		}
		return err
	}
	ours := Each(func() error {
		resp, err := ns.DescribeTable(b.Context(), request)
		if err != nil {
			return err
		}
		return check(resp.Location, nil)
	})
	Compare(b, "describe beside the bare call", 1/1.1, ours, Each(func() error {
		body, err := readReply(http.Get(v.url + path))
		if err != nil {
			return err
		}
		var reply struct {
			Location string `json:"storage_location"`
			Metadata struct{ Location string }
			Table    struct {
				Location string `json:"base-location"`
			}
		}
		err = json.Unmarshal(body, &reply)
		return check(reply.Location+reply.Metadata.Location+reply.Table.Location, err)
	}))
}
