package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/textfile"
)

// DefaultAddress is where Lance's own server listens too.
const DefaultAddress = "127.0.0.1:2333"

const (
	maxHeaderSize   = 1 << 20 // with the URL, which holds the id
	headerTimeout   = 10 * time.Second
	idleTimeout     = 2 * time.Minute // longer than clients and load balancers keep a connection
	shutdownTimeout = 25 * time.Second
)

// ErrExposed is the error of listening beyond loopback with no authentication.
var ErrExposed = errors.New("anyone who can reach this address could change the catalog")

// Listen opens a TCP address for [Handler.Serve]. Unless the [Config] has Auth
// or AllowAnonymous, an address that is not loopback fails with [ErrExposed].
func (h *Handler) Listen(address string) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", strings.TrimSpace(address))
	if err != nil {
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "the address to listen on must be HOST:PORT: %w", err)
	}
	if h.cfg.Auth == nil && !h.cfg.AllowAnonymous && !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("listen on %s: %w", address, ErrExposed)
	}
	return net.Listen("tcp", addr.String())
}

// Serve answers on a listener until ctx is done. It then closes the listener and
// gives the requests in progress 25 seconds to finish, and returns nil if they
// did. It speaks plain HTTP if tlsConfig is nil.
func (h *Handler) Serve(ctx context.Context, l net.Listener, tlsConfig *tls.Config) error {
	s := &http.Server{
		Handler:           h,
		TLSConfig:         tlsConfig,
		MaxHeaderBytes:    maxHeaderSize,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       stallTimeout, // for a body that the handler leaves unread
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(h.cfg.Logger.Handler(), slog.LevelWarn),
	}
	limitConnections(ctx, s, connectionsPerSlot*min(h.cfg.MaxConcurrent, math.MaxInt/connectionsPerSlot))
	defer s.Close()

	failed := make(chan error, 1)
	go func() {
		if tlsConfig != nil {
			failed <- s.ServeTLS(l, "", "")
		} else {
			failed <- s.Serve(l)
		}
	}()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err := s.Shutdown(ctx)
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	if err != nil {
		return fmt.Errorf("waiting for the requests in progress: %w", err)
	}
	return nil
}

// LoadTLS returns the configuration for a PEM certificate and its key, which are
// read again when they change. If clientCAFile is not empty, every client must
// have a certificate that one of the authorities in it has signed.
func LoadTLS(certFile, keyFile, clientCAFile string, logger *slog.Logger) (*tls.Config, error) {
	current, err := textfile.Watch(watchInterval, logger, func(texts textfile.Texts) (*tls.Certificate, error) {
		cert, err := tls.X509KeyPair(texts[certFile], texts[keyFile])
		return &cert, err
	}, certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("loading the certificate %s with the key %s: %w", certFile, keyFile, err)
	}
	config := &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return current(), nil }}
	if clientCAFile == "" {
		return config, nil
	}
	authorities, err := textfile.Read(clientCAFile)
	if err != nil {
		return nil, fmt.Errorf("loading the client authorities: %w", err)
	}
	config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
	if !config.ClientCAs.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("loading the client authorities: %s holds no PEM certificate", clientCAFile)
	}
	return config, nil
}
