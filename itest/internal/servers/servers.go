// Package servers starts real catalog and storage servers on loopback. Each is
// described once, by a [Spec], and runs as a local process or, where a Docker
// engine answers, as a container. None outlives the test process.
package servers

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/lancens/lancens/itest/internal/proc"
)

// startTimeout allows for a JVM on a small, busy machine.
const startTimeout = 5 * time.Minute

// A Spec describes a server. It needs Local, Image or both.
type Spec struct {
	// Name tells this server, with its options, from every other.
	Name string
	// Ready is an HTTP path that answers with a status below 500 once the
	// server works. If it is empty, accepting a connection is enough.
	Ready string
	// Local installs the server, writes its files in s.Dir, and returns the
	// command that serves s.Addr. The command runs in s.Dir.
	Local func(tb testing.TB, s *Server) *exec.Cmd
	Image *Image
}

// A Server is a started [Spec].
type Server struct {
	Addr string // 127.0.0.1:Port
	Port string
	URL  string // http://Addr
	Dir  string // its work folder
	Log  proc.Log
	// Process is the current local process, and nil for a container.
	Process *proc.Process

	spec Spec
	stop func()
}

// Start starts a server for this test alone, and waits until it is ready.
func Start(tb testing.TB, spec Spec) *Server {
	tb.Helper()
	s := newServer(tb, spec, tb.TempDir())
	tb.Cleanup(s.Stop)
	s.Restart(tb)
	return s
}

var shared = struct {
	sync.Mutex
	byName map[string]*Server
}{byName: map[string]*Server{}}

// Shared returns the one server of this description that all tests of the
// package use. The first call starts it.
func Shared(tb testing.TB, spec Spec) *Server {
	tb.Helper()
	shared.Lock()
	defer shared.Unlock()
	s, ok := shared.byName[spec.Name]
	if !ok {
		s = newServer(tb, spec, proc.TempDir(tb))
		s.Restart(tb)
		shared.byName[spec.Name] = s
	}
	return s
}

func newServer(tb testing.TB, spec Spec, dir string) *Server {
	tb.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	defer l.Close()
	addr := l.Addr().(*net.TCPAddr)
	return &Server{
		Addr: addr.String(), Port: strconv.Itoa(addr.Port), URL: "http://" + addr.String(),
		Dir: dir, spec: spec, stop: func() {},
	}
}

// Stop kills the server, as a crash would.
func (s *Server) Stop() {
	s.stop()
	s.stop = func() {}
}

// Restart stops the server if it runs, and starts it at the same address.
// Only what it keeps in s.Dir survives.
func (s *Server) Restart(tb testing.TB) {
	tb.Helper()
	s.Stop()
	var exited <-chan struct{}
	switch {
	case s.spec.Image != nil && Docker():
		s.stop = s.startContainer(tb)
	case s.spec.Local != nil:
		cmd := s.spec.Local(tb, s)
		cmd.Dir, cmd.Stdout, cmd.Stderr = s.Dir, &s.Log, &s.Log
		s.Process = proc.Start(tb, cmd)
		s.stop, exited = s.Process.Kill, s.Process.Exited()
	default:
		tb.Fatalf("%s runs only as a container, and no Docker engine answers", s.spec.Name)
	}
	for deadline := time.After(startTimeout); !s.ready(); {
		select {
		case <-exited:
			tb.Fatalf("%s ended while starting:\n%s", s.spec.Name, &s.Log)
		case <-deadline:
			s.Stop()
			tb.Fatalf("%s is not ready after %v:\n%s", s.spec.Name, startTimeout, &s.Log)
		case <-time.After(20 * time.Millisecond):
		}
	}
	s.checkLoopback(tb)
}

func (s *Server) ready() bool {
	if s.spec.Ready == "" {
		conn, err := net.Dial("tcp", s.Addr)
		return err == nil && conn.Close() == nil
	}
	client := http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get(s.URL + s.spec.Ready)
	return err == nil && resp.Body.Close() == nil && resp.StatusCode < http.StatusInternalServerError
}

// Path returns the path of a file in the server's work folder.
func (s *Server) Path(name string) string { return filepath.Join(s.Dir, name) }

// WriteFile writes a file in the server's work folder.
func (s *Server) WriteFile(tb testing.TB, name, text string) {
	tb.Helper()
	check(tb, os.MkdirAll(filepath.Dir(s.Path(name)), 0o755))
	check(tb, os.WriteFile(s.Path(name), []byte(text), 0o644))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
