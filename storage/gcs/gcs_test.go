package gcs

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"cloud.google.com/go/auth"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

func TestMain(m *testing.M) { fakecloud.Main(m) }

var fake = fakecloud.Service{Root: "gs://b", EndpointKey: "base_url", SignIn: map[string]string{"google_storage_token": fakecloud.Secret}}

func refuse(w http.ResponseWriter, status int, reason string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"code": %d, "message": %q, "errors": [{"reason": %q}]}}`, status, fakecloud.Secret, reason)
}

func TestErrorCodes(t *testing.T) {
	fake.CheckRefusals(t, refuse, []fakecloud.Refusal{
		{Status: 401, Code: "authError", Want: fs.ErrPermission},
		{Status: 403, Code: "forbidden", Want: fs.ErrPermission},
		{Status: 403, Code: "rateLimitExceeded", Want: storage.ErrThrottled},
		{Status: 404, Code: "notFound", Want: fs.ErrInvalid},
		{Status: 412, Code: "orgPolicyConstraintFailed", Want: fs.ErrPermission},
		{Status: 429, Code: "", Want: storage.ErrThrottled},
		{Status: 503, Code: "backendError", Want: storage.ErrUnavailable},
	})
}

func TestAWriteThatTheServiceFailsMayHaveHappened(t *testing.T) {
	s := fake.Open(t, nil, func(w http.ResponseWriter, _ *http.Request) { refuse(w, http.StatusServiceUnavailable, "backendError") })
	fakecloud.Check(t, s.Put(t.Context(), "k", nil), storage.ErrUnknownOutcome)
}

func TestAServiceAccountSignsIn(t *testing.T) {
	endpoint := fakecloud.Serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"access_token": "granted", "expires_in": 3600}`)
		case r.URL.Path == "/revoked":
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		case r.URL.Path == "/busy":
			w.WriteHeader(http.StatusTooManyRequests)
		case r.Header.Get("Authorization") == "Bearer granted":
			fmt.Fprint(w, "{}")
		default:
			t.Errorf("%s is not authorized", r.URL)
		}
	})
	private, err := rsa.GenerateKey(rand.Reader, 1024)
	expect.NoError(t, err)
	key := func(tokenPath string) string {
		return fmt.Sprintf(`{"type": "service_account", "client_email": "a@p.test", "token_uri": %q, "private_key": %q}`,
			endpoint+tokenPath, pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(private)}))
	}
	path := filepath.Join(t.TempDir(), "key.json")
	expect.NoError(t, os.WriteFile(path, []byte(key("/token")), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", path)
	for _, test := range []struct {
		option, value string
		want          error
	}{
		{"service_account_key", key("/token"), nil},
		{"google_service_account", path, nil},
		{"unrelated", "so the default credentials are used", nil},
		{"service_account_key", key("/revoked"), fs.ErrPermission},
		{"service_account_key", key("/busy"), storage.ErrThrottled},
	} {
		s := fakecloud.Open(t, fake.Root, map[string]string{"google_base_url": endpoint, "client_max_retries": "0", test.option: test.value})
		fakecloud.CheckSignIn(t, s, test.want)
	}
}

func TestBadCredentialsFailAtOpen(t *testing.T) {
	for why, options := range map[string]map[string]string{
		"JSON key":     {"service_account_key": fakecloud.Secret},
		"be a path":    {"service_account": `{"private_key": "` + fakecloud.Secret + `"}`},
		"missing.json": {"service_account": filepath.Join(t.TempDir(), "missing.json")},
	} {
		fakecloud.Refused(t, "gs://b", options, why)
	}
}

func TestAGatewaysPageIsNotAMissingObject(t *testing.T) {
	var requests atomic.Int64
	s := fake.Open(t, map[string]string{"skip_signature": "true"}, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) > 1 {
			http.Error(w, "<html>Not Found</html>", http.StatusNotFound)
		}
	})
	for _, want := range []error{nil, storage.ErrUnavailable} {
		_, err := s.Get(t.Context(), "k")
		fakecloud.Check(t, err, want)
	}
}

func TestMissingDefaultCredentialsAreNoOutage(t *testing.T) {
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(t.TempDir(), "missing.json"))
	fakecloud.CheckSignIn(t, fake.Open(t, map[string]string{"google_storage_token": ""}, fakecloud.Unsigned(t)), storage.ErrNoCredentials)
}

func TestTheSearchForDefaultCredentialsHoldsNoCaller(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	tokens := newDefaultTokens(func() (*auth.Credentials, error) {
		cancel()
		<-done
		return auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: staticToken("found")}), nil
	})
	_, err := tokens.Token(ctx)
	fakecloud.Check(t, err, context.Canceled)
	close(done)
	if token, err := tokens.Token(t.Context()); err != nil || token.Value != "found" {
		t.Errorf("the next caller got %v, %v", token, err)
	}
}
