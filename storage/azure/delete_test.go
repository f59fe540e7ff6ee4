package azure

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"strings"
	"sync"
	"testing"

	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

// A fakeContainer serves Delete Blob and Blob Batch.
type fakeContainer struct {
	batchStatus int    // for a batch as a whole, if not zero
	contentID   string // goes before the id of each part of an answer

	mu       sync.Mutex
	blobs    map[string]bool
	requests int
}

func (c *fakeContainer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests++
	switch {
	case r.Method == http.MethodDelete:
		status, code := c.remove(r)
		answer(w, status, code)
	case c.batchStatus != 0:
		w.WriteHeader(c.batchStatus)
	default:
		c.batch(w, r)
	}
}

func (c *fakeContainer) remove(r *http.Request) (status int, code string) {
	switch name := strings.TrimPrefix(r.URL.Path, "/c/"); {
	case name == "leased":
		return http.StatusPreconditionFailed, "LeaseIdMissing"
	case name == "busy":
		return http.StatusServiceUnavailable, "ServerBusy"
	case !c.blobs[name]:
		return http.StatusNotFound, "BlobNotFound"
	default:
		delete(c.blobs, name)
		return http.StatusAccepted, ""
	}
}

func (c *fakeContainer) batch(w http.ResponseWriter, r *http.Request) {
	_, params, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	var parts strings.Builder
	in, out := multipart.NewReader(r.Body, params["boundary"]), multipart.NewWriter(&parts)
	for n := 1; ; n++ {
		part, err := in.NextPart()
		if err != nil {
			break
		}
		request, err := http.ReadRequest(bufio.NewReader(part))
		if err != nil || n > 256 || request.Header.Get("Authorization") == "" {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		status, code := c.remove(request)
		body, _ := out.CreatePart(textproto.MIMEHeader{"Content-Id": {c.contentID + part.Header.Get("Content-Id")}})
		fmt.Fprintf(body, "HTTP/1.1 %d %s\r\nx-ms-error-code: %s\r\n\r\n", status, http.StatusText(status), code)
	}
	out.Close()
	w.Header().Set("Content-Type", "multipart/mixed; boundary="+out.Boundary())
	w.WriteHeader(http.StatusAccepted)
	_, _ = io.WriteString(w, parts.String())
}

func TestDeletesAreBatchedWhereAzureLetsThem(t *testing.T) {
	for name, test := range map[string]struct {
		container *fakeContainer
		blobs     int
		also      string
		requests  int
		want      error
	}{
		"256 at a time":            {&fakeContainer{}, 600, "absent", 3, nil},
		"a batch is denied":        {&fakeContainer{batchStatus: 403}, 4, "absent", 6, nil},
		"a batch is unknown":       {&fakeContainer{batchStatus: 501}, 4, "absent", 6, nil},
		"an answer makes no sense": {&fakeContainer{contentID: "99"}, 4, "absent", 6, nil},
		"an outage":                {&fakeContainer{batchStatus: 500}, 4, "absent", 1, storage.ErrUnavailable},
		"one part is throttled":    {&fakeContainer{}, 4, "busy", 1, storage.ErrThrottled},
		"one blob is leased":       {&fakeContainer{}, 4, "leased", 6, fs.ErrPermission},
	} {
		t.Run(name, func(t *testing.T) {
			c, keys := test.container, []string{test.also}
			c.blobs = map[string]bool{}
			for i := range test.blobs {
				keys = append(keys, fmt.Sprintf("t/é ?%%%d", i))
				c.blobs[keys[i+1]] = true
			}
			s := fake.Open(t, map[string]string{"account_key": fakecloud.Secret}, c.ServeHTTP)
			fakecloud.Check(t, s.Delete(t.Context(), keys...), test.want)
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.requests > test.requests || test.want == nil && len(c.blobs) > 0 {
				t.Errorf("%d requests left %d blobs, want at most %d requests", c.requests, len(c.blobs), test.requests)
			}
		})
	}
}
