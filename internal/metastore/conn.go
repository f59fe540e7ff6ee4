package metastore

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/lancens/lancens/internal/sasl"
)

// A Dialer says how to open a connection to a metastore.
type Dialer struct {
	Protocol Protocol

	// TLS, if set, gives the configuration for each new connection.
	TLS func() *tls.Config

	// Layer, if set, logs in or adds framing, and returns the stream for calls.
	Layer func(conn io.ReadWriter, host string) (io.ReadWriter, error)

	// User, if set, is whom a metastore without SASL is asked to act as.
	User   string
	Groups []string

	// ConnectTimeout bounds all of the above together. ReadTimeout is how long
	// the server may stay silent. Zero is no limit.
	ConnectTimeout, ReadTimeout time.Duration
}

// A conn serves one caller at a time.
type conn struct {
	socket   socket
	server   int // its index in the pool's addresses
	protocol Protocol
	out      io.Writer
	in       thrift.TProtocol
	seq      int32
	used     bool // a caller has had it, so the server may have closed it since
	broken   bool
}

func (d *Dialer) dial(ctx context.Context, addr string) (_ *conn, err error) {
	if d.ConnectTimeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, d.ConnectTimeout)
		defer cancel()
	}
	dial := new(net.Dialer).DialContext
	if d.TLS != nil {
		dial = (&tls.Dialer{Config: d.TLS()}).DialContext
	}
	raw, err := dial(ctx, "tcp", addr)
	if err != nil {
		return nil, err
	}
	c := &conn{socket: socket{raw, d.ReadTimeout}, protocol: d.Protocol}
	if err := c.until(ctx, func() error { return d.greet(c, addr) }); err != nil {
		raw.Close()
		return nil, err
	}
	return c, nil
}

// greet ends with a call, so that a server that accepts connections but does
// not answer is passed over before any write has been sent to it.
func (d *Dialer) greet(c *conn, addr string) (err error) {
	var stream io.ReadWriter = struct {
		io.Reader
		io.Writer
	}{bufio.NewReader(c.socket), c.socket}
	if d.Layer != nil {
		host, _, _ := net.SplitHostPort(addr)
		if stream, err = d.Layer(stream, host); err != nil {
			return err
		}
	}
	c.out, c.in = stream, d.Protocol.reader(stream)

	if d.User == "" {
		err = c.ping()
	} else {
		err = c.exchange(&Call{method: "set_ugi", args: Struct{1: &d.User, 2: &d.Groups}, result: new([]string), throws: []Exception{Meta}})
	}
	switch {
	case err == nil:
		return nil
	case answered(err): // Only as text, or it would pass for the answer to the caller's own call.
		return fmt.Errorf("%w: %s", sasl.ErrRefused, err.Error())
	}
	return fmt.Errorf("no answer to a first call; check whether the metastore demands SASL (Kerberos), TLS, framing, the compact protocol or HTTP: %w", err)
}

// ping makes a call that touches no database. Any answer will do.
func (c *conn) ping() error {
	if err := c.exchange(&Call{method: "getStatus"}); !answered(err) {
		return err
	}
	return nil
}

// answered reports whether a call that ended in err had its whole answer.
func answered(err error) bool {
	_, raised := errors.AsType[Exception](err)
	return err == nil || raised
}

// send makes a caller's call, and reports whether the server may have seen it.
func (c *conn) send(ctx context.Context, call *Call) (sent bool, err error) {
	err = c.until(ctx, func() error {
		// A write into a dead connection would leave its outcome unknown.
		if call.writes {
			if err := c.ping(); err != nil {
				return err
			}
		}
		sent = true
		return c.exchange(call)
	})
	return sent, err
}

func (c *conn) exchange(call *Call) error {
	c.seq++
	message, err := call.encode(c.protocol, c.seq)
	if err == nil {
		_, err = c.out.Write(message)
	}
	if err == nil {
		err = call.decode(c.in, c.seq)
	}
	c.broken = !answered(err)
	return err
}

// until runs f, and interrupts it by closing the connection if ctx ends first.
func (c *conn) until(ctx context.Context, f func() error) error {
	stop := context.AfterFunc(ctx, func() { c.socket.Close() })
	err := f()
	if stop() {
		return err
	}
	c.broken = true
	if answered(err) {
		return err
	}
	return ctx.Err()
}

// A socket fails a read or a write that makes no progress for too long.
type socket struct {
	net.Conn
	timeout time.Duration
}

func (s socket) Read(p []byte) (int, error) {
	s.extend()
	return s.Conn.Read(p)
}

func (s socket) Write(p []byte) (int, error) {
	s.extend()
	return s.Conn.Write(p)
}

func (s socket) extend() {
	if s.timeout > 0 {
		_ = s.SetDeadline(time.Now().Add(s.timeout)) // It fails only where the read or write will.
	}
}
