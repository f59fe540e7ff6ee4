package provider_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	_ "github.com/lancens/lancens/provider"
)

type properties = map[string]string

// secret stands for every value that must reach no error.
const secret = "hunter2-hunter2"

// TestMain lets the test binary be the program of the command provider.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "act" {
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each run lingers for a second
		os.Exit(m.Run())
	}
	switch script := os.Args[2]; script {
	case "fail":
		fmt.Print(secret)
		os.Exit(3)
	case "hang":
		time.Sleep(time.Hour)
	case "flood":
		fmt.Print(strings.Repeat(" ", 2<<20))
	default:
		fmt.Print(strings.ReplaceAll(script, "PID", strconv.Itoa(os.Getpid())))
	}
}

func act(script string) string {
	words, _ := json.Marshal([]string{os.Args[0], "act", script})
	return string(words)
}

// mirror is a kind that answers with the headers and values of the call.
var mirror = lancens.Kind{Name: "mirror", Open: func(context.Context, *lancens.Config) (*lancens.Backend, error) {
	b := &lancens.Backend{}
	b.Forward(func(_ context.Context, call *lancens.Call) (any, error) {
		entries := call.Headers()
		maps.Copy(entries, call.Values())
		return &lancens.NamespaceExistsResponse{Context: entries}, nil
	}, "")
	return b, nil
}}

type connection struct {
	t  *testing.T
	ns *lancens.Client
}

func prefixed(impl string, props properties) properties {
	all := properties{"dynamic_context_provider.impl": impl}
	for key, value := range props {
		all["dynamic_context_provider."+key] = value
	}
	return all
}

func open(t *testing.T, impl string, props properties) (connection, error) {
	ns, err := mirror.Connect(t.Context(), prefixed(impl, props))
	return connection{t, ns}, err
}

func connect(t *testing.T, impl string, props properties) connection {
	t.Helper()
	c, err := open(t, impl, props)
	expect.NoError(t, err)
	return c
}

func (c connection) provided() properties {
	c.t.Helper()
	resp, err := c.ns.NamespaceExists(c.t.Context(), nil)
	expect.NoError(c.t, err)
	return resp.Context
}

func (c connection) provides(want properties) {
	c.t.Helper()
	expect.Equal(c.t, c.provided(), want)
}

func (c connection) fails(says string) {
	c.t.Helper()
	_, err := c.ns.NamespaceExists(c.t.Context(), nil)
	wantError(c.t, err, lancens.ErrUnauthenticated, says)
}

func wantError(t *testing.T, err error, code lancens.Code, says string) {
	t.Helper()
	if expect.Error(t, err, code, says); strings.Contains(fmt.Sprint(err), secret) {
		t.Errorf("the error %q holds the secret", err)
	}
}

func save(t *testing.T, path, text string) string {
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func file(t *testing.T, text string) string {
	return save(t, filepath.Join(t.TempDir(), "token"), text)
}

func TestBadPropertiesFailAtConnect(t *testing.T) {
	for _, test := range []struct {
		impl  string
		props properties
		says  string
	}{
		{"token_file", nil, "path: a value is required"},
		{"token_file", properties{"path": "absent"}, "absent"},
		{"token_file", properties{"path": file(t, " \n")}, "is empty"},
		{"token_file", properties{"path": file(t, secret+"\nmore")}, "one line"},
		{"token_file", properties{"path": file(t, strings.Repeat("x", 64<<10+1))}, "over the limit"},
		{"token_file", properties{"path": file(t, "t"), "header": "x key"}, "header name"},
		{"oauth2", properties{"token_url": "http://localhost"}, "client_secret"},
		{"oauth2", properties{"credential": "me:" + secret}, "token_url"},
		{"oauth2", properties{"credential": "me:" + secret, "token_url": "/token"}, "must have the form"},
		{"command", properties{"command": "TOKEN=" + secret + " program"}, "not a program"},
		{"command", properties{"command": `program "` + secret + `"`}, "JSON array"},
		{"command", properties{"command": `["program", ` + secret}, "JSON array"},
		{"command", properties{"command": `[]`}, "JSON array"},
		{"command", properties{"command": act("{}"), "timeout": "0"}, "timeout"},
	} {
		_, err := open(t, test.impl, test.props)
		wantError(t, err, lancens.ErrInvalidInput, test.says)
	}
}

func TestTokenThatTheServerRefusesIsReplaced(t *testing.T) {
	var issued atomic.Int32
	var revoked atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"access_token":"t%d"}`, issued.Add(1))
		} else if token := r.Header.Get("Authorization"); revoked.CompareAndSwap("", token) || revoked.Load() == token {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	for impl, props := range map[string]properties{
		"oauth2":  {"token_url": server.URL + "/token", "credential": "me:" + secret},
		"command": {"command": act(`{"token":"PID"}`)},
	} {
		revoked.Store("")
		all := prefixed(impl, props)
		all["uri"] = server.URL
		ns, err := lancens.Connect(t.Context(), "rest", all)
		expect.NoError(t, err)
		if _, err := ns.DropNamespace(t.Context(), nil); err != nil || revoked.Load() == "" {
			t.Errorf("%s: got %v after the refusal of %q", impl, err, revoked.Load())
		}
		ns.Close()
	}
}
