package docs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/manual"
)

func blocks(t *testing.T, languages ...string) []manual.Block {
	t.Helper()
	return manual.Blocks(t, root, languages...)
}

// codeLines leaves out blank lines and differences in spacing.
func codeLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// Only a text block, which is a diagram or a program's output, has no test.
func TestEveryBlockIsOfAKindThatIsChecked(t *testing.T) {
	for _, b := range blocks(t) {
		if !slices.Contains([]string{"go", "python", "sql", "sh", "console", "toml", "text"}, b.Language) {
			t.Errorf("%s: no test checks a block of %q:\n%s", b.Page, b.Language, b.Text)
		}
	}
}

func TestSQLIsWhatTheEngineTestsSend(t *testing.T) {
	tests := read(t, "../itest/engines/duckdb_test.go")
	for _, b := range blocks(t, "sql") {
		for _, statement := range codeLines(b.Text) {
			if !strings.Contains(tests, strconv.Quote(strings.TrimSuffix(statement, ";"))) {
				t.Errorf("%s: no test sends %s", b.Page, statement)
			}
		}
	}
}

// Code in the docs is cut from files that the tests compile or run. A line of
// "// ..." or "# ..." stands for lines left out.
func TestCodeIsAnExcerptOfTestedCode(t *testing.T) {
	extensions := map[string]string{"go": ".go", "python": ".py"}
	sources := map[string][]string{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err == nil && !entry.IsDir() && (ext == ".go" || ext == ".py") {
			sources[ext] = append(sources[ext], "\n"+strings.Join(codeLines(read(t, path)), "\n")+"\n")
		}
		return err
	})
	expect.NoError(t, err)
	gap := regexp.MustCompile(`\n(//|#) \.\.\.\n`)
	for _, b := range blocks(t, "go", "python") {
		pieces := gap.Split("\n"+strings.Join(codeLines(b.Text), "\n")+"\n", -1)
		if !slices.ContainsFunc(sources[extensions[b.Language]], func(source string) bool { return holdsInOrder(source, pieces) }) {
			t.Errorf("%s: no source file holds\n%s", b.Page, b.Text)
		}
	}
}

func holdsInOrder(source string, pieces []string) bool {
	for _, piece := range pieces {
		_, rest, ok := strings.Cut(source, "\n"+strings.Trim(piece, "\n")+"\n")
		if piece != "" && !ok {
			return false
		} else if ok {
			source = "\n" + rest
		}
	}
	return true
}

func TestLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	notInAnchor := regexp.MustCompile(`[^\w -]`)
	for page, text := range manual.Pages(t, root) {
		for _, m := range link.FindAllStringSubmatch(manual.Fence.ReplaceAllString(text, ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if m[2] != "" && !slices.ContainsFunc(codeLines(read(t, target)), func(line string) bool {
				anchor := strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), ""))
				return strings.HasPrefix(line, "#") && strings.ReplaceAll(anchor, " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s has no heading %s", page, target, m[2])
			}
		}
	}
}

func TestEveryKindsPageHasTheSameHeadings(t *testing.T) {
	want := []string{"## Connect", "## Properties", "## How ids map", "## Auth", "## Limits", "## Tested against"}
	for _, kind := range lancens.Kinds() {
		page := strings.TrimRight(kind.Name, "23") + ".md" // hive2 and hive3 share one
		if got := regexp.MustCompile(`(?m)^## .*`).FindAllString(read(t, page), -1); !slices.Equal(got, want) {
			t.Errorf("%s has the headings %q", page, got)
		}
	}
}
