package cli

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
)

// startServe runs serve in this process, and returns its URL. stop ends it, and
// returns its log.
func startServe(t *testing.T, flags ...string) (url string, stop func() string) {
	t.Helper()
	printed, stdout, err := os.Pipe()
	log, logErr := os.Create(filepath.Join(t.TempDir(), "log"))
	if err = errors.Join(err, logErr); err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	cmd := (&app{out: newOutput(stdout), err: newOutput(log)}).rootCommand()
	cmd.SetArgs(append([]string{"-c", t.TempDir(), "--json", "serve", "--listen", "127.0.0.1:0"}, flags...))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- errors.Join(cmd.ExecuteContext(ctx), stdout.Close(), log.Close()) }()
	stop = func() string {
		cancel()
		failure := <-done
		text, err := os.ReadFile(log.Name())
		if err = errors.Join(failure, err); err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var announced struct{ URL string }
	if err := json.NewDecoder(printed).Decode(&announced); err != nil {
		t.Fatal(err, stop())
	}
	return announced.URL, stop
}

// declareAs declares a table through a server.
func declareAs(t *testing.T, properties map[string]string) error {
	t.Helper()
	ns, err := lancens.Connect(t.Context(), "rest", properties)
	expect.NoError(t, err)
	defer ns.Close()
	_, err = ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: []string{"t"}})
	return err
}

func saved(t *testing.T, content []byte, errs ...error) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	expect.NoError(t, errors.Join(append(errs, os.WriteFile(path, content, 0o600))...))
	return path
}

func TestServeTakesAClientCertificateForAWriter(t *testing.T) {
	// One self-signed certificate is the server's, the client's and the authority's.
	key, keyErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "etl"}, IPAddresses: []net.IP{{127, 0, 0, 1}}, NotAfter: time.Now().Add(time.Hour)}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	both := saved(t, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})...), keyErr, certErr, err)

	url, stop := startServe(t, "--tls-cert", both, "--tls-key", both, "--tls-client-ca", both, "--base-path", "lance/")
	if err := declareAs(t, map[string]string{"uri": url, "tls.ssl_ca_cert": both, "max_retries": "0"}); err == nil {
		t.Error("a client with no certificate got in")
	}
	if err := declareAs(t, map[string]string{"uri": url, "tls.ssl_ca_cert": both, "tls.cert_file": both, "tls.key_file": both}); err != nil {
		t.Error(err)
	}
	if log := stop(); !strings.HasSuffix(url, "/lance") || !strings.Contains(log, `"caller":"CN=etl"`) {
		t.Errorf("the server at %s logged:\n%s", url, log)
	}
}

func TestServeGivesRolesToOIDCTokens(t *testing.T) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	callers := saved(t, []byte(`caller = [
		{name = "etl", role = "writer", claims = {sub = "etl"}},
		{name = "staff", role = "reader", claims = {aud = "lancens"}},
	]`), err)
	provider := &oidctest.Server{Algorithms: []string{"ES256"}, PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: "ES256"}}}
	issuer := httptest.NewServer(provider)
	defer issuer.Close()
	provider.SetIssuer(issuer.URL)

	url, stop := startServe(t, "--callers", callers, "--oidc-issuer", issuer.URL, "--oidc-audience", "lancens", "--quiet")
	for _, tc := range []struct {
		subject string
		life    time.Duration
		want    error
	}{{"etl", time.Hour, nil}, {"etl", -time.Hour, lancens.ErrUnauthenticated}, {"ann", time.Hour, lancens.ErrPermissionDenied}} {
		token := oidctest.SignIDToken(key, "k", "ES256",
			fmt.Sprintf(`{"iss": %q, "aud": "lancens", "sub": %q, "exp": %d}`, issuer.URL, tc.subject, time.Now().Add(tc.life).Unix()))
		if err := declareAs(t, map[string]string{"uri": url, "header.Authorization": "Bearer " + token}); !errors.Is(err, tc.want) {
			t.Errorf("%s, for %v: got %v, want %v", tc.subject, tc.life, err, tc.want)
		}
	}
	if log := stop(); strings.Contains(log, `"status":200`) || !strings.Contains(log, `"caller":"staff:ann"`) {
		t.Errorf("a quiet server logged:\n%s", log)
	}
}
