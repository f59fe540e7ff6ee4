package servers

import (
	"testing"

	"github.com/lancens/lancens/internal/expect"
)

func TestOnlyAWildcardListenerOfThePortIsFound(t *testing.T) {
	const sockets = `
   0: 00000000:0050 00000000:0000 0A 00000000:00000000
   1: 0100007F:0051 00000000:0000 0A 00000000:00000000
   2: 00000000000000000000000000000000:0052 00000000000000000000000000000000:0000 0A 00000000:00000000
   3: 00000000:0053 00000000:0000 07 00000000:00000000`
	for port, want := range map[int]bool{0x50: true, 0x51: false, 0x52: true, 0x53: false, 0x54: false} {
		expect.Equal(t, listensEverywhere([]byte(sockets), port), want)
	}
}
