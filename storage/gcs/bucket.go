package gcs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
	api "google.golang.org/api/storage/v1"

	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/cloud"
)

type bucket struct {
	objects *api.ObjectsService
	name    string
}

func (b *bucket) Read(ctx context.Context, key string, offset, length int64) ([]byte, error) {
	call := b.objects.Get(b.name, key).Context(ctx)
	if byteRange := cloud.RangeHeader(offset, length); byteRange != "" {
		call.Header().Set("Range", byteRange)
	}
	response, err := call.Download() //nolint:bodyclose // ReadBody closes it.
	if err != nil {
		return nil, translate(err)
	}
	return cloud.ReadBody(response.Body)
}

func (b *bucket) Head(ctx context.Context, key string) (storage.Object, string, error) {
	o, err := b.objects.Get(b.name, key).Fields("name,size,updated,etag,metadata").Context(ctx).Do()
	if err != nil {
		return storage.Object{}, "", translate(err)
	}
	return describe(o), o.Metadata[cloud.WriteIDKey], nil
}

func (b *bucket) Write(ctx context.Context, w cloud.Write) error {
	sum := md5.Sum(w.Data)
	object := &api.Object{Name: w.Key, Md5Hash: base64.StdEncoding.EncodeToString(sum[:]), Metadata: map[string]string{cloud.WriteIDKey: w.ID}}
	// With no chunks, the upload is one request and the SDK does not repeat it.
	call := b.objects.Insert(b.name, object).Media(bytes.NewReader(w.Data), googleapi.ChunkSize(0), googleapi.ContentType("application/octet-stream"))
	if w.IfAbsent {
		call.IfGenerationMatch(0)
	}
	_, err := call.Fields("name").Context(ctx).Do()
	return translate(err)
}

func (b *bucket) Remove(ctx context.Context, keys []string) error {
	return translate(b.objects.Delete(b.name, keys[0]).Context(ctx).Do())
}

func (b *bucket) Page(ctx context.Context, q cloud.Query) ([]storage.Object, string, error) {
	call := b.objects.List(b.name).Prefix(q.Prefix).MaxResults(int64(q.Size)).Fields("nextPageToken,prefixes,items(name,size,updated,etag)")
	if q.Delimiter != "" {
		call.Delimiter(q.Delimiter)
	}
	if q.From != "" {
		call.StartOffset(q.From)
	}
	if q.Token != "" {
		call.PageToken(q.Token)
	}
	page, err := call.Context(ctx).Do()
	if err != nil {
		return nil, "", translate(err)
	}
	objects := make([]storage.Object, 0, len(page.Items)+len(page.Prefixes))
	for _, o := range page.Items {
		objects = append(objects, describe(o))
	}
	for _, folder := range page.Prefixes {
		objects = append(objects, storage.Object{Key: folder})
	}
	return objects, page.NextPageToken, nil
}

func describe(o *api.Object) storage.Object {
	modified, _ := time.Parse(time.RFC3339, o.Updated) // an emulator may leave it out
	return storage.Object{Key: o.Name, Size: int64(o.Size), Modified: modified, ETag: o.Etag}
}

func translate(err error) error {
	answer, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	if answer.Message == "" { // as after a download, whose error the SDK does not parse
		parsed, _ := errors.AsType[*googleapi.Error](googleapi.CheckResponseWithBody(&http.Response{StatusCode: answer.Code}, []byte(answer.Body)))
		answer = cmp.Or(parsed, answer)
	}
	r := &cloud.Refusal{Status: answer.Code, Message: cmp.Or(answer.Message, fmt.Sprintf("%.200s", strings.TrimSpace(answer.Body)))}
	if len(answer.Errors) > 0 {
		r.Code = answer.Errors[0].Reason
	}
	switch {
	case r.Code == "rateLimitExceeded" || r.Code == "userRateLimitExceeded":
		r.Kind = storage.ErrThrottled
	case r.Code == "orgPolicyConstraintFailed":
		r.Kind = fs.ErrPermission // a 412 that is not about the object
	case r.Status == http.StatusNotFound && strings.HasPrefix(r.Message, "<"):
		r.Kind = storage.ErrUnavailable // GCS says it in JSON or plain text, so something in between answered
	case r.Status == http.StatusConflict:
		r.Kind = storage.ErrUnavailable
	}
	return r
}
