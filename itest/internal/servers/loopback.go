package servers

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"testing"
)

// checkLoopback ends a server that listens on every interface, as a new release
// may begin to. Only Linux shows that without a tool.
func (s *Server) checkLoopback(tb testing.TB) {
	tb.Helper()
	if runtime.GOOS != "linux" {
		return
	}
	port, err := strconv.Atoi(s.Port)
	check(tb, err)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		sockets, _ := os.ReadFile(table) // The second is absent without IPv6.
		if listensEverywhere(sockets, port) {
			s.Stop()
			tb.Fatalf("%s listens on every interface", s.spec.Name)
		}
	}
}

// listensEverywhere reports whether a table of sockets has one that listens (state
// 0A) on a port of the wildcard address.
func listensEverywhere(sockets []byte, port int) bool {
	return regexp.MustCompile(fmt.Sprintf(`: 0+:%04X 0+:0000 0A `, port)).Match(sockets)
}
