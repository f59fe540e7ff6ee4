// Package unityfake is a strict, in-process Unity Catalog. It follows the
// open-source server's code, and Databricks' API reference.
package unityfake

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lancens/lancens/internal/fake"
)

// A Dialect is a family of servers.
type Dialect string

// The dialects.
const (
	Current    Dialect = "current"    // open source, 0.6 and 0.7
	Legacy     Dialect = "legacy"     // open source up to 0.4.0: generic error codes, and no rename
	Databricks Dialect = "databricks" // Databricks as documented
)

const api = "/api/2.1/unity-catalog/"

// A Server is a running fake.
type Server struct {
	*fake.Server

	dialect Dialect
	objects map[string]*Object // by collection and full name, as in "tables/c.s.t"
	vend    Vendor
}

// New starts a server with one catalog, "main".
func New(tb testing.TB, dialect Dialect) *Server {
	tb.Helper()
	s := &Server{
		Server:  fake.NewServer(tb, Failure(http.StatusUnauthorized, "UNAUTHENTICATED", "No authorization found.")),
		dialect: dialect,
		objects: map[string]*Object{"catalogs/main": {Name: "main"}},
	}
	for _, c := range []collection{catalogs, schemas, tables} {
		s.Handle("POST "+api+c.name, func(r *http.Request) fake.Reply { return s.create(c, r) })
		s.Handle("GET "+api+c.name+"/{name}", func(r *http.Request) fake.Reply { return s.get(c, r) })
		s.Handle("DELETE "+api+c.name+"/{name}", func(r *http.Request) fake.Reply { return s.delete(c, r) })
	}
	for _, c := range collections {
		s.Handle("GET "+api+c.name, func(r *http.Request) fake.Reply { return s.list(c, r) })
	}
	if dialect == Current {
		s.Handle("POST "+api+"delta/v1/catalogs/{catalog}/schemas/{schema}/tables/{table}/rename", s.rename)
	}
	vending := api
	if dialect == Databricks {
		vending = "/api/2.0/unity-catalog/"
	}
	s.Handle("POST "+vending+"temporary-table-credentials", s.vendForTable)
	s.Handle("POST "+vending+"temporary-path-credentials", s.vendForPath)
	return s
}

// Failure returns an error reply in Unity's form.
func Failure(status int, code, message string) fake.Reply {
	return fake.Reply{Status: status, Body: fake.Object{"error_code": code, "message": message}}
}

func (s *Server) invalid(format string, args ...any) fake.Reply {
	code := "INVALID_ARGUMENT"
	if s.dialect == Databricks {
		code = "INVALID_PARAMETER_VALUE"
	}
	return Failure(http.StatusBadRequest, code, fmt.Sprintf(format, args...))
}

func (s *Server) notFound(c collection, name string) fake.Reply {
	code := map[Dialect]string{Current: c.noun + "_NOT_FOUND", Legacy: "NOT_FOUND", Databricks: c.noun + "_DOES_NOT_EXIST"}
	return Failure(http.StatusNotFound, code[s.dialect], "Not found: "+name)
}

func (s *Server) exists(c collection, name string) fake.Reply {
	if s.dialect == Legacy {
		return Failure(http.StatusConflict, "ALREADY_EXISTS", "Already exists: "+name)
	}
	return Failure(http.StatusBadRequest, c.noun+"_ALREADY_EXISTS", "Already exists: "+name)
}

func (s *Server) notEmpty(c collection) fake.Reply {
	code, message := "FAILED_PRECONDITION", "Cannot delete "+strings.ToLower(c.noun)+" with contents"
	if s.dialect == Databricks {
		code, message = c.noun+"_NOT_EMPTY", "It is not empty."
	}
	return Failure(http.StatusBadRequest, code, message)
}

var (
	openSourceName = regexp.MustCompile(`^[a-zA-Z0-9_@-]{1,255}$`)
	databricksName = regexp.MustCompile(`^[^. /\x00-\x1f\x7f]{1,255}$`)
)

func (s *Server) validName(name string) bool {
	if s.dialect == Databricks {
		return databricksName.MatchString(name)
	}
	return openSourceName.MatchString(name)
}

func (s *Server) fold(name string) string {
	if s.dialect == Databricks {
		return strings.ToLower(name)
	}
	return name
}

// pageSize applies the rules of max_results, which Databricks is to demand.
func (s *Server) pageSize(r *http.Request) (size int, ok bool) {
	const most = 100
	if !r.URL.Query().Has("max_results") {
		return most, s.dialect != Databricks
	}
	size, err := strconv.Atoi(r.URL.Query().Get("max_results"))
	if size == 0 || size > most {
		size = most
	}
	return size, err == nil && size > 0
}
