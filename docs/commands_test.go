package docs_test

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/lancens/lancens/internal/cli"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/server"
	"github.com/lancens/lancens/storage"
)

// TestMain puts the lancens command on the PATH.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"lancens": func() { os.Exit(cli.Main()) }})
}

// shell runs a line in a folder, whose config.toml holds the profiles.
func shell(t *testing.T, folder, line string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Dir = folder
	cmd.Env = append(os.Environ(), "LANCENS_CONFIG=config.toml", "LANCENS_CATALOG=", "GORACE=atexit_sleep_ms=0")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

// A console block runs in a folder that holds the dataset lake/imports/images.
// In its output, "..." stands for any text.
func TestConsoleBlocksShowWhatHappens(t *testing.T) {
	for _, b := range blocks(t, "console") {
		folder := t.TempDir()
		expect.NoError(t, sample.Write(t.Context(), table.Dataset{Store: storage.Local(folder), Folder: "lake/imports/images"}))
		for _, exchange := range strings.Split("\n"+b.Text, "\n$ ")[1:] {
			line, shown, _ := strings.Cut(exchange, "\n")
			pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(codeLines(shown), "\n")), `\.\.\.`, ".*")
			if got := shell(t, folder, line); !regexp.MustCompile(`^` + pattern + `$`).MatchString(strings.Join(codeLines(got), "\n")) {
				t.Errorf("%s: %s printed\n%s", b.Page, line, got)
			}
		}
	}
}

func TestConfigurationFilesLoad(t *testing.T) {
	for _, b := range blocks(t, "toml") {
		path := filepath.Join(t.TempDir(), "config.toml")
		expect.NoError(t, os.WriteFile(path, []byte(b.Text), 0o600))
		if !strings.Contains(b.Text, "[[caller]]") {
			shell(t, filepath.Dir(path), "lancens profiles")
			continue
		}
		verify := func(context.Context, string) (map[string]any, error) { return nil, nil }
		if _, err := server.LoadCallers(path, verify, slog.Default()); err != nil {
			t.Errorf("%s: %v", b.Page, err)
		}
	}
}
