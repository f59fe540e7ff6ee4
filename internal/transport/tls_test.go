package transport_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/transport"
)

var quiet = slog.New(slog.DiscardHandler)

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// writeIdentity saves a self-signed client certificate and its key.
func writeIdentity(t *testing.T, props properties, name string) {
	public, private, err := ed25519.GenerateKey(nil)
	expect.NoError(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	expect.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(props["tls.cert_file"], certificatePEM(cert), 0o600))
	expect.NoError(t, os.WriteFile(props["tls.key_file"], pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}

// serveTLS starts a server with a private authority that demands a client
// certificate, and returns the properties that reach it.
func serveTLS(t *testing.T, handlers ...http.HandlerFunc) (*server, properties) {
	s := newServer(t, handlers...)
	s.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	s.EnableHTTP2 = true
	s.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	s.StartTLS()
	dir := t.TempDir()
	props := properties{
		"tls.ssl_ca_cert": filepath.Join(dir, "ca"), "tls.cert_file": filepath.Join(dir, "cert"), "tls.key_file": filepath.Join(dir, "key"),
		"max_retries": "0",
	}
	expect.NoError(t, os.WriteFile(props["tls.ssl_ca_cert"], certificatePEM(s.Certificate().Raw), 0o600))
	writeIdentity(t, props, "first")
	return s, props
}

func (s *server) clientNames() (names []string) {
	for _, r := range s.requests() {
		names = append(names, r.TLS.PeerCertificates[0].Subject.CommonName)
	}
	return names
}

func TestCertificatesStillApplyWithAProvider(t *testing.T) {
	s, props := serveTLS(t, ok)
	provider := provide(func() (properties, error) { return properties{"headers.x-provided": "p"}, nil })
	expect.NoError(t, connect(t, s.URL, props, nil, provider).call(t, get, nil))
	expect.Equal(t, s.clientNames(), []string{"first"})
	expect.Equal(t, s.each("X-Provided"), []string{"p"})

	delete(props, "tls.ssl_ca_cert")
	wantError(t, connect(t, s.URL, props, nil, provider).call(t, get, nil), lancens.ErrServiceUnavailable, "certificate")
}

func TestSkippingTheHostnameStillVerifiesTheChain(t *testing.T) {
	s, props := serveTLS(t, ok)
	unnamed := strings.Replace(s.URL, "127.0.0.1", "localhost", 1)
	wantError(t, connect(t, unnamed, props, nil).call(t, get, nil), lancens.ErrServiceUnavailable, "not localhost")
	props["tls.assert_hostname"] = "false"
	expect.NoError(t, connect(t, unnamed, props, nil).call(t, get, nil))
	delete(props, "tls.ssl_ca_cert")
	wantError(t, connect(t, unnamed, props, nil).call(t, get, nil), lancens.ErrServiceUnavailable, "failed to verify")
}

func TestRotatedCertificateIsUsedAndABrokenOneIsNot(t *testing.T) {
	s, props := serveTLS(t, ok)
	props["tls.reload_interval_seconds"] = "1ns"
	c := connect(t, s.URL, props, nil, lancens.WithLogger(quiet))
	expect.NoError(t, c.call(t, get, nil))
	expect.NoError(t, os.WriteFile(props["tls.key_file"], []byte("half written"), 0o600))
	expect.NoError(t, c.call(t, get, nil))
	writeIdentity(t, props, "second")
	expect.NoError(t, c.call(t, get, nil))
	expect.NoError(t, c.call(t, get, nil))

	expect.Equal(t, s.clientNames(), []string{"first", "first", "second", "second"})
	expect.Equal(t, s.requests()[3].RemoteAddr, s.requests()[2].RemoteAddr)
}

func TestRedirectNeverLeavesTLS(t *testing.T) {
	plain := serve(t, ok)
	s, props := serveTLS(t, answer(307, "", "Location", plain.URL))
	wantError(t, connect(t, s.URL, props, nil).call(t, write, nil), lancens.ErrInternal, "307")
	expect.Equal(t, len(plain.requests()), 0)
}

func TestTLSPropertiesAreNotIgnoredBesideTheCallersClient(t *testing.T) {
	_, err := open(t, "https://localhost", properties{"tls.ssl_ca_cert": "ca.pem"}, func(s *transport.Settings) { s.HTTPClient = &http.Client{} })
	wantError(t, err, lancens.ErrInvalidInput, "cannot apply")
}
