package metastore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/transport"
)

const contentType = "application/x-thrift"

// overHTTP is the [Transport] for Hive 4's HTTP mode.
type overHTTP struct {
	protocol  Protocol
	header    http.Header
	servers   []httpServer
	preferred atomic.Int64 // the server to try first
}

type httpServer struct {
	*transport.Client
	path string
}

// NewHTTP returns a [Transport] that posts each call to one of the URLs, which
// are replicas of one metastore. A metastore that checks no token acts as user.
func NewHTTP(settings transport.Settings, protocol Protocol, urls []*url.URL, user string) (Transport, error) {
	t := &overHTTP{protocol: protocol, header: http.Header{"Accept": {contentType}, "X-Actor-Username": {user}}}
	for _, u := range urls {
		settings.Endpoint = u.Scheme + "://" + u.Host
		client, err := transport.New(settings)
		if err != nil {
			return nil, err
		}
		t.servers = append(t.servers, httpServer{client, u.EscapedPath()})
	}
	return t, nil
}

func (t *overHTTP) Close() (err error) {
	for _, server := range t.servers {
		err = errors.Join(err, server.Close())
	}
	return err
}

// Do goes on to the next server when one is unavailable, unless that one may
// have made the write.
func (t *overHTTP) Do(ctx context.Context, call *Call) error {
	server := int(t.preferred.Load())
	for untried := len(t.servers) - 1; ; untried-- {
		err := t.post(ctx, t.servers[server], call)
		if !errors.Is(err, lancens.ErrServiceUnavailable) || ctx.Err() != nil {
			return err
		}
		server = (server + 1) % len(t.servers)
		t.preferred.Store(int64(server))
		if untried == 0 || errors.Is(err, lancens.ErrUnknownOutcome) {
			return err
		}
		if err := lancens.CallFrom(ctx).Refresh(ctx); err != nil {
			return err
		}
	}
}

func (t *overHTTP) post(ctx context.Context, server httpServer, call *Call) error {
	const seq = 1 // HTTP itself pairs an answer with its call.
	message, err := call.encode(t.protocol, seq)
	if err != nil {
		return err
	}
	resp, err := server.Do(ctx, transport.Request{
		Method: http.MethodPost, Path: server.path, Header: t.header,
		ContentType: contentType, Body: message, Idempotent: !call.writes,
	})
	if err != nil {
		return err
	}
	err = call.decode(t.protocol.reader(bytes.NewReader(resp.Body)), seq)
	if answered(err) {
		return err
	}
	if call.writes {
		err = fmt.Errorf("%w: %w", err, lancens.ErrUnknownOutcome)
	}
	return lancens.Errorf(lancens.ErrServiceUnavailable, "the answer is not a metastore's; check the URI's path and the protocol: %w", err)
}
