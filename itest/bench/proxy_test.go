package bench

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lancens/lancens/internal/expect"
)

// A proxy delays each call to a server, and counts the calls and the bytes in their answers.
type proxy struct {
	url          string
	calls, bytes atomic.Int64
}

func startProxy(b *testing.B, server string, delay time.Duration) *proxy {
	b.Helper()
	p, forward := new(proxy), httputil.NewSingleHostReverseProxy(expect.Call(url.Parse(server)).OK(b))
	forward.Transport = &http.Transport{MaxIdleConnsPerHost: 64}
	forward.ModifyResponse = func(resp *http.Response) error {
		resp.Body = struct {
			io.Reader
			io.Closer
		}{io.TeeReader(resp.Body, p), resp.Body}
		return nil
	}
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.calls.Add(1)
		time.Sleep(delay)
		// The server closes a request's body when the answer starts, which would
		// break the forwarded call if that had yet to read the body's end.
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, r)
	}))
	b.Cleanup(s.Close)
	p.url = s.URL
	return p
}

func (p *proxy) Write(body []byte) (int, error) {
	p.bytes.Add(int64(len(body)))
	return len(body), nil
}
