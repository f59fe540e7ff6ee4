package docs_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens/internal/expect"
)

// Package itest/docs runs the commands of sh blocks that a user of lancens would.
// The others build or test this project, so they are held to what it has.
func TestEveryShellCommandIsRunOrHeldToTheProject(t *testing.T) {
	for _, b := range blocks(t, "sh") {
		folder := root
		for _, command := range b.Commands() {
			words := slices.DeleteFunc(strings.Fields(command), regexp.MustCompile(`^[A-Z_]+=`).MatchString)
			switch program := words[0]; {
			case strings.HasPrefix(command, "lancens "), strings.HasPrefix(command, "go mod "): // run by itest/docs
			case program == "cd":
				folder = filepath.Join(folder, words[1])
			case program == "go" && words[1] == "run":
				if !strings.Contains(read(t, root+"/.ci/run"), "\n"+command+" ") {
					t.Errorf("%s: .ci/run does not run %s", b.Page, command)
				}
			case program == "go" && words[1] == "install":
				expect.Equal(t, goTool(t, folder, append([]string{"list", "-f", "{{.Name}}"}, words[2:]...)...), "main\n")
			case program == "go" && words[1] == "test":
				checkGoTest(t, folder, words[2:])
			case strings.HasPrefix(program, ".ci/"):
				checkScript(t, filepath.Join(folder, program), words[1:])
			case strings.HasPrefix(program, "python"), strings.HasPrefix(program, ".venv/"):
				checkPython(t, filepath.Dir(b.Page), words)
			default:
				t.Errorf("%s: no test covers %s", b.Page, command)
			}
		}
	}
}

func goTool(t *testing.T, folder string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = folder, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("in %s, %s: %v\n%s", folder, cmd, err, &stderr)
	}
	return string(out)
}

// checkGoTest holds "go test PACKAGES FLAGS" to packages that have tests, flags
// that go or those tests declare, and patterns that select one of them.
func checkGoTest(t *testing.T, folder string, args []string) {
	t.Helper()
	pattern, recursive := strings.CutSuffix(args[0], "/...")
	var tests strings.Builder
	for _, path := range expect.Call(filepath.Glob(filepath.Join(folder, pattern, "*_test.go"))).OK(t) {
		tests.WriteString(read(t, path))
	}
	if tests.Len() == 0 || recursive && len(args) > 1 {
		t.Fatalf("in %s, go test %s: want the flags after one package that has tests", folder, args)
	}
	names := regexp.MustCompile(`(?m)^func ((?:Test|Benchmark)\w+)\(`).FindAllStringSubmatch(tests.String(), -1)
	for i, arg := range args {
		switch flag, isFlag := strings.CutPrefix(arg, "-"); {
		case !isFlag:
		case flag == "run" || flag == "bench" || flag == "skip":
			top, _, _ := strings.Cut(strings.Trim(args[i+1], `'"`), "/")
			selects := expect.Call(regexp.Compile(top)).OK(t)
			if !slices.ContainsFunc(names, func(m []string) bool {
				return selects.MatchString(m[1]) && (flag == "skip" || strings.HasPrefix(m[1], "Benchmark") == (flag == "bench"))
			}) {
				t.Errorf("go test %s: %s %s selects nothing", args[0], arg, args[i+1])
			}
		case regexp.MustCompile(`flag\.\w+\("` + regexp.QuoteMeta(flag) + `"`).MatchString(tests.String()):
		case !regexp.MustCompile(`(?m)^\t` + regexp.QuoteMeta(arg) + `\b`).MatchString(goTool(t, folder, "help", "testflag")):
			t.Errorf("go test %s has no flag %s", args[0], arg)
		}
	}
}

// checkScript holds a command to a script that parses, and has the parts that it names.
func checkScript(t *testing.T, path string, parts []string) {
	t.Helper()
	shell(t, ".", "test -x "+path+" && bash -n "+path)
	for _, part := range parts {
		if !strings.Contains(read(t, path), "\n"+part+"() {") {
			t.Errorf("%s has no part %s", path, part)
		}
	}
}

// checkPython holds a command to the release that CI has, and to the files of
// an example that the engine tests install and run.
func checkPython(t *testing.T, example string, words []string) {
	t.Helper()
	if release, ok := strings.CutPrefix(words[0], "python"); ok && release != strings.TrimSpace(read(t, root+"/.python-version")) {
		t.Errorf(".python-version does not name %s", words[0])
	}
	for _, word := range words {
		if ext := filepath.Ext(word); ext == ".py" || ext == ".txt" {
			expect.Call(os.Stat(filepath.Join(example, word))).OK(t)
			if tests := root + "/itest/engines/" + filepath.Base(example) + "_test.go"; !strings.Contains(read(t, tests), `"`+word+`"`) {
				t.Errorf("%s does not use %s", tests, word)
			}
		}
	}
}
