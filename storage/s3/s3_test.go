package s3

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

func TestMain(m *testing.M) { fakecloud.Main(m) }

// The options are spelled in Lance's short way.
var fake = fakecloud.Service{
	Root: "s3://bucket", EndpointKey: "ENDPOINT", SignIn: map[string]string{"access_key_id": "key", "secret_access_key": fakecloud.Secret},
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	if code != "" {
		fmt.Fprintf(w, "<Error><Code>%s</Code><Message>about %s</Message></Error>", code, fakecloud.Secret)
	}
}

func TestErrorCodes(t *testing.T) {
	fake.CheckRefusals(t, refuse, []fakecloud.Refusal{
		{Status: 403, Code: "AccessDenied", Want: fs.ErrPermission},
		{Status: 400, Code: "ExpiredToken", Want: fs.ErrPermission},
		{Status: 404, Code: "NoSuchBucket", Want: fs.ErrInvalid},
		{Status: 404, Code: "", Want: storage.ErrUnavailable},
		{Status: 409, Code: "ConditionalRequestConflict", Want: storage.ErrUnavailable},
		{Status: 400, Code: "RequestTimeout", Want: storage.ErrUnavailable},
		{Status: 503, Code: "SlowDown", Want: storage.ErrThrottled},
		{Status: 502, Code: "", Want: storage.ErrUnavailable},
		{Status: 501, Code: "NotImplemented", Want: errors.ErrUnsupported},
	})
}

func TestWrongAnswersAreFailures(t *testing.T) {
	answer := func(body string, length int) storage.Store {
		return fake.Open(t, nil, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(body)+length))
			fmt.Fprint(w, body)
		})
	}
	_, err := answer("half", 4).Get(t.Context(), "k")
	fakecloud.Check(t, err, storage.ErrUnavailable)

	_, err = answer("the whole object", 0).GetRange(t.Context(), "k", 4, 5)
	fakecloud.Check(t, err, errors.ErrUnsupported)

	oneKeyFailed := "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>"
	fakecloud.Check(t, answer(oneKeyFailed, 0).Delete(t.Context(), "a", "b"), fs.ErrPermission)

	for _, listing := range []string{"", "<html>Sign in</html>", "<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>"} {
		fakecloud.Check(t, answer(listing, 0).DeleteFolder(t.Context(), "t"), storage.ErrUnavailable)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := fakecloud.Serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request reached another server") })
	s := fake.Open(t, nil, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	_, err := s.Get(t.Context(), "k")
	fakecloud.Check(t, err, fs.ErrInvalid)
}

func TestTheBucketsRegionIsFound(t *testing.T) {
	var misdirected atomic.Int64
	s := fake.Open(t, map[string]string{"client_max_retries": "1"}, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/") {
			misdirected.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		}
	})
	expect.NoError(t, s.Put(t.Context(), "a", nil), s.Put(t.Context(), "b", nil))
	if n := misdirected.Load(); n != 1 {
		t.Errorf("%d requests went to the wrong region, want only the first", n)
	}
}

func TestOptionsReachTheRequest(t *testing.T) {
	for _, test := range []struct {
		options      map[string]string
		header, want string
	}{
		{map[string]string{"aws_server_side_encryption": "aws:kms", "aws_sse_kms_key_id": "k1"}, "X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id", "k1"},
		{map[string]string{"aws_server_side_encryption": "sse-c", "aws_sse_customer_key_base64": strings.Repeat("A", 43) + "="}, "X-Amz-Server-Side-Encryption-Customer-Key-Md5", "cLyPS3KoaSFGi/joRB3OUQ=="},
		{map[string]string{"token": "session"}, "X-Amz-Security-Token", "session"},
		{map[string]string{"aws_request_payer": "true"}, "X-Amz-Request-Payer", "requester"},
		{map[string]string{"skip_signature": "true"}, "Authorization", ""},
		{nil, "Content-Md5", "1B2M2Y8AsgTpgAmY7PhCfg=="},
	} {
		s := fakecloud.Open(t, "s3a://bucket/my%20db", fake.Options(t, test.options, func(_ http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get(test.header); got != test.want || r.URL.Path != "/bucket/my db/a%2Fb" {
				t.Errorf("%s has %s %q, want %q", r.URL.Path, test.header, got, test.want)
			}
		}))
		expect.NoError(t, s.Put(t.Context(), "a%2Fb", nil))
	}
}

func TestAVirtualHostedEndpointNamesTheBucketOnce(t *testing.T) {
	for _, endpoint := range []string{"http://bucket.store.test", "http://store.test"} {
		proxy := fakecloud.Serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if got := r.Host + r.URL.Path; got != "bucket.store.test/k" {
				t.Errorf("with the endpoint %s, the request is for %s", endpoint, got)
			}
		})
		s := fakecloud.Open(t, "s3://bucket", map[string]string{
			"endpoint": endpoint, "virtual_hosted_style_request": "true", "allow_http": "true", "skip_signature": "true", "proxy_url": proxy,
		})
		expect.NoError(t, s.Put(t.Context(), "k", nil))
	}
}

func TestNothingIsSentWithoutCredentials(t *testing.T) {
	s := fake.Open(t, map[string]string{"access_key_id": "", "secret_access_key": ""}, fakecloud.Unsigned(t))
	fakecloud.CheckSignIn(t, s, storage.ErrNoCredentials)
}

func TestAnOutageOfTheCredentialsIssuerIsAnOutage(t *testing.T) {
	token := filepath.Join(t.TempDir(), "token")
	expect.NoError(t, os.WriteFile(token, []byte("jwt"), 0o600))
	t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", token)
	t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/r")
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	for status, want := range map[int]error{503: storage.ErrUnavailable, 429: storage.ErrThrottled} {
		options := fake.Options(t, map[string]string{"access_key_id": "", "secret_access_key": "", "region": "r"}, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
		t.Setenv("AWS_ENDPOINT_URL_STS", options["ENDPOINT"])
		fakecloud.CheckSignIn(t, fakecloud.Open(t, fake.Root, options), want)
	}
}

func TestAKeyThatXMLCannotHoldIsDeletedAlone(t *testing.T) {
	deleted := make(chan string, 2)
	s := fake.Open(t, nil, func(_ http.ResponseWriter, r *http.Request) { deleted <- r.Method + " " + r.URL.Path })
	expect.NoError(t, s.Delete(t.Context(), "a\x01", "a\x01"))
	if got := <-deleted; got != "DELETE /bucket/a\x01" {
		t.Errorf("the request is %q", got)
	}
}

func TestBadOptionsFailAtOpen(t *testing.T) {
	for why, options := range map[string]map[string]string{
		"allow_http":                 {"endpoint": "http://127.0.0.1:9000"},
		"https://":                   {"endpoint": "minio:9000"},
		"password":                   {"endpoint": "https://user:" + fakecloud.Secret + "@minio"},
		"both":                       {"secret_access_key": fakecloud.Secret},
		"aws_server_side_encryption": {"aws_server_side_encryption": "rot13"},
	} {
		fakecloud.Refused(t, "s3://bucket", options, why)
	}
	fakecloud.Refused(t, "s3://*/t", nil, "bucket")
}
