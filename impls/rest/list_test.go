package rest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

// pages lists 250 tables, at most 100 at a time, after a first page with none.
func pages(w http.ResponseWriter, r *http.Request) {
	page := lancens.ListTablesResponse{Tables: []string{}, PageToken: "0"}
	if from, err := strconv.Atoi(r.FormValue("page_token")); err == nil {
		to := min(from+100, 250)
		if limit, err := strconv.Atoi(r.FormValue("limit")); err == nil {
			to = min(to, from+limit)
		}
		if page.Tables, page.PageToken = numbers(from, to), ""; to < 250 {
			page.PageToken = strconv.Itoa(to)
		}
	}
	_ = json.NewEncoder(w).Encode(page)
}

func numbers(from, to int) []string {
	names := []string{}
	for i := from; i < to; i++ {
		names = append(names, strconv.Itoa(i))
	}
	return names
}

func TestServersOwnPageSizeDoesNotShow(t *testing.T) {
	ns := serve(t, pages).connect(t, nil)
	for _, test := range []struct {
		request lancens.ListTablesRequest
		want    []string
		token   string
	}{
		{lancens.ListTablesRequest{}, numbers(0, 250), ""},
		{lancens.ListTablesRequest{Limit: 130}, numbers(0, 130), "130"},
		{lancens.ListTablesRequest{Limit: 130, PageToken: "130"}, numbers(130, 250), ""},
	} {
		got := expect.Call(ns.ListTables(t.Context(), &test.request)).OK(t)
		expect.Equal(t, got.Tables, test.want)
		expect.Equal(t, got.PageToken, test.token)
	}
}

func TestEveryListingFollowsTokens(t *testing.T) {
	ns := serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		name, token := "a", "next"
		if strings.Contains(r.URL.RawQuery+string(body), token) {
			name, token = "b", ""
		}
		fmt.Fprintf(w, `{"page_token":%[2]q,"namespaces":[%[1]q],"tables":[%[1]q],"tags":{%[1]q:{}},"branches":{%[1]q:{}},"versions":[{}],"indexes":[{}]}`, name, token)
	}).connect(t, nil)
	listings := 0
	for _, op := range lancens.Operations() {
		if !slices.Contains(op.Options(), "page_token") {
			continue
		}
		listings++
		req := op.NewRequest()
		if op.Name != lancens.OpListAllTables {
			reflect.ValueOf(req).Elem().FieldByName("ID").Set(reflect.ValueOf(table))
		}
		t.Run(op.Name, func(t *testing.T) {
			expect.Equal(t, reflect.ValueOf(expect.Call(op.Invoke(t.Context(), ns, req)).OK(t)).Elem().Field(0).Len(), 2)
		})
	}
	expect.Equal(t, listings, 7)
}

func TestListThatNeverEndsIsAnError(t *testing.T) {
	ns := serve(t, reply(200, `{"tables":["t"],"page_token":"again"}`)).connect(t, nil)
	expect.Error(t, expect.ErrOf(ns.ListTables(t.Context(), nil)), lancens.ErrInternal, "twice")
	expect.Error(t, expect.ErrOf(ns.ListTables(t.Context(), &lancens.ListTablesRequest{Limit: 1, PageToken: "again"})), lancens.ErrInternal, "twice")
}
