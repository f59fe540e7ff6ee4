package rest_test

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"testing"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/rest"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
)

// An adapter is Lance's own REST server over a fresh directory, and our client of it.
type adapter struct {
	*lancens.Client
	url    string
	script *python.Coprocess
}

func startAdapter(t *testing.T, env python.Env) *adapter {
	a := &adapter{script: env.Start(t, "testdata/adapter.py", t.TempDir())}
	a.script.Call(t, "start", nil, &a.url)
	a.Client = connect(t, map[string]string{"uri": a.url})
	return a
}

func connect(t *testing.T, properties map[string]string) *lancens.Client {
	ns := expect.Call(lancens.Connect(t.Context(), "rest", properties)).OK(t)
	t.Cleanup(func() { ns.Close() })
	return ns
}

type row struct {
	ID     int       `json:"id"`
	Text   string    `json:"text"`
	Vector []float32 `json:"vector"`
}

// rows returns those from one id up to another. Each lies at (id, 0).
func rows(from, to int) []row {
	var all []row
	for id := from; id < to; id++ {
		all = append(all, row{id, fmt.Sprintf("word%d shared", id), []float32{float32(id), 0}})
	}
	return all
}

// arrow returns a stream of no known length, so that it travels in chunks.
func (a *adapter) arrow(t *testing.T, rows []row) io.Reader {
	var data []byte
	a.script.Call(t, "encode", python.Args{"rows": rows}, &data)
	return io.MultiReader(bytes.NewReader(data))
}

// create makes a table of the rows 0 to 9, named for the test.
func (a *adapter) create(t *testing.T) []string {
	id := []string{path.Base(t.Name())}
	expect.Call(a.CreateTable(t.Context(), &lancens.CreateTableRequest{ID: id, Data: a.arrow(t, rows(0, 10))})).OK(t)
	return id
}

func (a *adapter) query(t *testing.T, req *lancens.QueryTableRequest) (found []row) {
	t.Helper()
	resp := expect.Call(a.QueryTable(t.Context(), req)).OK(t)
	defer resp.Data.Close()
	a.script.Call(t, "decode", python.Args{"data": expect.Call(io.ReadAll(resp.Data)).OK(t)}, &found)
	return found
}

func (a *adapter) count(t *testing.T, id []string, predicate string) int64 {
	t.Helper()
	return expect.Call(a.CountTableRows(t.Context(), &lancens.CountTableRowsRequest{ID: id, Predicate: predicate})).OK(t).Count
}

func (a *adapter) describe(t *testing.T, id []string) *lancens.DescribeTableResponse {
	t.Helper()
	return expect.Call(a.DescribeTable(t.Context(), &lancens.DescribeTableRequest{ID: id, LoadDetailedMetadata: true})).OK(t)
}
