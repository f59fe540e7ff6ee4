// Package install puts the programs that the tests need into the user's cache
// folder, once. Test processes may call it at the same time.
package install

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Dir returns the folder with the given name in the cache, and makes it if needed.
func Dir(tb testing.TB, name string) string {
	tb.Helper()
	cache, err := os.UserCacheDir()
	check(tb, err)
	dir := filepath.Join(cache, "lancens-itest", name)
	check(tb, os.MkdirAll(dir, 0o755))
	return dir
}

// Lock excludes other callers with the same path, in any process, until the
// returned function is called.
func Lock(tb testing.TB, path string) (unlock func()) {
	tb.Helper()
	lock := flock.New(path + ".lock")
	check(tb, lock.Lock())
	return func() { check(tb, lock.Unlock()) }
}

// once returns a folder that fill has completed. The folder is named after the
// recipe, so a changed pin installs afresh. An interrupted fill starts over.
func once(tb testing.TB, kind string, recipe any, fill func(dir string)) string {
	tb.Helper()
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", recipe))
	dir := filepath.Join(Dir(tb, kind), fmt.Sprintf("%x", sum[:6]))
	defer Lock(tb, dir)()

	done := filepath.Join(dir, "installed")
	if _, err := os.Stat(done); err != nil {
		check(tb, os.RemoveAll(dir))
		fill(dir)
		check(tb, os.WriteFile(done, fmt.Appendln(nil, recipe), 0o644))
	}
	return dir
}

// Python returns an environment with the given requirements, for the release of
// Python that .python-version names. uv links their files from one cache, so
// environments share large wheels.
func Python(tb testing.TB, requirements ...string) string {
	tb.Helper()
	uv, interpreter := pythonTools(tb)
	return once(tb, "python", []any{interpreter, requirements}, func(dir string) {
		run(tb, uv, "venv", "--quiet", "--no-project", "--python", interpreter, dir)
		run(tb, uv, append([]string{"pip", "install", "--quiet", "--python", dir}, requirements...)...)
	})
}

var foundTools struct {
	sync.Mutex
	uv, interpreter string
}

// pythonTools returns the paths of uv and of the interpreter. Only the first call
// looks for them, since that starts several processes.
func pythonTools(tb testing.TB) (uv, interpreter string) {
	tb.Helper()
	foundTools.Lock()
	defer foundTools.Unlock()
	if foundTools.interpreter == "" {
		const pin = "uv==0.14.1"
		foundTools.uv = filepath.Join(once(tb, "uv", pin, func(dir string) {
			run(tb, "python3", "-m", "pip", "install", "--quiet", "--target", dir, pin)
		}), "bin", "uv")
		foundTools.interpreter = run(tb, foundTools.uv, "python", "find", "--system", "--no-python-downloads")
	}
	return foundTools.uv, foundTools.interpreter
}

// Conda returns a prefix with the given conda-forge packages.
func Conda(tb testing.TB, packages ...string) string {
	tb.Helper()
	return once(tb, "conda", packages, func(dir string) {
		run(tb, "micromamba", append([]string{"create", "--quiet", "--yes", "--prefix", dir, "--channel", "conda-forge"}, packages...)...)
	})
}

// NPM returns the folder that holds the commands of the given npm packages.
func NPM(tb testing.TB, packages ...string) string {
	tb.Helper()
	dir := once(tb, "npm", packages, func(dir string) {
		run(tb, "npm", append([]string{"install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix", dir}, packages...)...)
	})
	return filepath.Join(dir, "node_modules", ".bin")
}

// run returns a command's standard output, without the spaces around it.
func run(tb testing.TB, name string, args ...string) string {
	tb.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(tb.Context(), name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
