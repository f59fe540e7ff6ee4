package wire_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

const awkwardText = `a b+c/d?e&f=%41 "é"`

// fill sets every field of a model, except those that say who is calling.
func fill(v reflect.Value, depth int) {
	switch value := v.Addr().Interface().(type) {
	case *time.Time:
		*value = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	case *json.RawMessage:
		*value = json.RawMessage(`{"type":"int32"}`)
	default:
		fillKind(v, depth)
	}
}

func fillKind(v reflect.Value, depth int) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(awkwardText)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Int, reflect.Int64:
		v.SetInt(7)
	case reflect.Float32, reflect.Float64:
		v.SetFloat(1.5)
	case reflect.Pointer:
		if depth > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(v.Elem(), depth-1)
		}
	case reflect.Slice:
		n := min(depth, 2)
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			fill(v.Index(i), depth-1)
		}
	case reflect.Map:
		value := reflect.New(v.Type().Elem()).Elem()
		fill(value, depth)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf(awkwardText), value)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "Identity" && field.Name != "Context" {
				fill(value, depth)
			}
		}
	}
}

func filled(model any) any {
	fill(reflect.ValueOf(model).Elem(), 4)
	return model
}

func fullRequest(op *lancens.Operation) any {
	req := filled(op.NewRequest())
	if explain, ok := req.(*lancens.ExplainTableQueryPlanRequest); ok {
		explain.Query.ID = nil
	}
	if op.Name == lancens.OpListAllTables {
		req.(*lancens.ListTablesRequest).ID = []string{}
	}
	return req
}

// receive is what a server does with a request.
func receive(method, target string, body io.Reader) (*wire.Request, error) {
	path, query, _ := strings.Cut(target, "?")
	route, err := wire.Match(method, path)
	if err != nil {
		return nil, err
	}
	return route.Decode(&http.Request{URL: &url.URL{RawQuery: query}, Body: io.NopCloser(body)})
}

func deliver(out *wire.Outgoing) (*wire.Request, error) {
	body := out.Stream
	if body == nil {
		body = bytes.NewReader(out.Body)
	}
	return receive(out.Method, out.Path+"?"+out.Query.Encode(), body)
}

// takeData returns what a model's Arrow body holds, and unsets it.
func takeData(t *testing.T, model any) string {
	field := reflect.ValueOf(model).Elem().FieldByName("Data")
	defer field.SetZero()
	return string(expect.Call(io.ReadAll(field.Interface().(io.Reader))).OK(t))
}

// giveData sets a model's Arrow body, if it has one.
func giveData(model any) bool {
	field := reflect.ValueOf(model).Elem().FieldByName("Data")
	if field.IsValid() {
		field.Set(reflect.ValueOf(io.NopCloser(strings.NewReader("ARROW1"))))
	}
	return field.IsValid()
}

func TestEveryFieldOfEveryRequestArrives(t *testing.T) {
	for _, op := range lancens.Operations() {
		t.Run(op.Name, func(t *testing.T) {
			sent := fullRequest(op)
			streams := giveData(sent)
			got := expect.Call(deliver(expect.Call(wire.EncodeRequest(op, sent, "$")).OK(t))).OK(t)
			if streams {
				expect.Equal(t, takeData(t, got.Value), "ARROW1")
			}
			expect.Equal(t, got.Operation.Name, op.Name)
			expect.Equal(t, got.Value, fullRequest(op))
		})
	}
}

func TestEveryFieldOfEveryResponseArrives(t *testing.T) {
	for _, op := range lancens.Operations() {
		t.Run(op.Name, func(t *testing.T) {
			req := expect.Call(deliver(expect.Call(wire.EncodeRequest(op, fullRequest(op), "$")).OK(t))).OK(t)
			sent, want, w := filled(op.NewResponse()), filled(op.NewResponse()), httptest.NewRecorder()
			streams := giveData(sent)
			if err := req.Respond(w, sent); err != nil {
				t.Fatal(err)
			}
			var got any
			if streams {
				got = wire.DecodeStream(op, nil, io.NopCloser(w.Body))
				expect.Equal(t, takeData(t, got), "ARROW1")
			} else {
				got = expect.Call(wire.DecodeResponse(op, nil, w.Body.Bytes())).OK(t)
			}
			if bare, ok := want.(*lancens.UpdateTableSchemaMetadataResponse); ok {
				bare.TransactionID = "" // the spec's body is the map alone
			}
			expect.Equal(t, w.Code, op.Status)
			expect.Equal(t, got, want)
		})
	}
}

func BenchmarkServeDescribe(b *testing.B) {
	body := strings.NewReader("")
	from := httptest.NewRequest(http.MethodPost, "/v1/table/ml%24images/describe?delimiter=%24&with_table_uri=false&check_declared=false", body)
	resp := &lancens.DescribeTableResponse{Location: "s3://bucket/warehouse/1a2b3c4d_ml$images"}
	w := httptest.NewRecorder()
	b.ReportAllocs()
	for b.Loop() {
		body.Reset(`{"id":["ml","images"],"with_table_uri":false,"check_declared":false}`)
		w.Body.Reset()
		route, err := wire.Match(from.Method, from.URL.EscapedPath())
		if err != nil {
			b.Fatal(err)
		}
		req, err := route.Decode(from)
		if err != nil {
			b.Fatal(err)
		}
		if err := req.Respond(w, resp); err != nil {
			b.Fatal(err)
		}
	}
}
