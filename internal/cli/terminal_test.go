package cli

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/lancens/lancens/internal/expect"
)

func TestCtrlCEndsACallThatHangs(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt")
	}
	arrived := make(chan struct{}, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		<-r.Context().Done()
	}))
	t.Cleanup(server.Close)

	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "lancens", "-c", server.URL, "ls") // TestMain put it on the path.
	cmd.Stderr = &stderr
	expect.NoError(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-arrived:
	case err := <-ended:
		t.Fatalf("it ended before its call: %v\n%s", err, &stderr)
	}
	expect.NoError(t, cmd.Process.Signal(os.Interrupt))
	if err := <-ended; err == nil {
		t.Error("it ended with success")
	}
	expect.Equal(t, cmd.ProcessState.ExitCode(), exitInterrupted)
	expect.Equal(t, stderr.String(), "lancens: interrupted\n")
}

// onTerminal runs the command in a folder, and returns what a terminal receives
// from it. The environment holds only a TERM that has colour, and env.
func onTerminal(t *testing.T, folder string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "lancens", args...)
	cmd.Dir, cmd.Env = folder, append([]string{"TERM=xterm", "GORACE=atexit_sleep_ms=0"}, env...)
	terminal, err := pty.Start(cmd)
	if errors.Is(err, pty.ErrUnsupported) {
		t.Skip("this system has no pseudo-terminals")
	}
	expect.NoError(t, err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // On Linux, the end is an error.
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v:\n%s", err, shown)
	}
	return strings.ReplaceAll(string(shown), "\r\n", "\n")
}

func TestATerminalGetsAlignedColumnsAndColourUnlessItIsOff(t *testing.T) {
	folder := t.TempDir()
	onTerminal(t, folder, nil, "namespace", "create", "ml")
	onTerminal(t, folder, nil, "declare", "表")
	const plain = "TYPE       ID\nnamespace  ml\ntable      表\n"
	style := regexp.MustCompile(`\x1b\[[\d;]*m`)
	for variable, coloured := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		shown := onTerminal(t, folder, []string{variable}, "ls")
		if style.ReplaceAllString(shown, "") != plain || style.MatchString(shown) != coloured {
			t.Errorf("with %s, the terminal shows %q", variable, shown)
		}
	}
}

func TestAColumnIsAsWideAsItsTextLooks(t *testing.T) {
	var b strings.Builder
	g := (&output{Writer: bufio.NewWriter(&b), terminal: true}).grid("ID", "TYPE")
	g.row(blue("images"), plain("table"))
	g.row(blue("表"), plain("table"))
	g.flush()
	expect.Equal(t, b.String(), "ID      TYPE\nimages  table\n表      table\n")
}

func TestCopyShowsItsProgressOnATerminalAndThenClearsIt(t *testing.T) {
	folder := t.TempDir()
	for _, table := range []string{"a", "b"} {
		onTerminal(t, folder, nil, "-c", "./old", "declare", table)
	}
	bar := regexp.MustCompile(`\rCopying[^\r\n]*\( *\d/2\)[^\n]*\r +\rNamespaces: `)
	if shown := onTerminal(t, folder, nil, "copy", "./old", "."); !bar.MatchString(shown) {
		t.Errorf("the terminal shows %q", shown)
	}
	if shown := onTerminal(t, folder, nil, "copy", "./old", ".", "-v"); strings.Contains(shown, "Copying") {
		t.Errorf("the bar is drawn over the log: %q", shown)
	}
}
