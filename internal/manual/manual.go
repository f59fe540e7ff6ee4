// Package manual reads this project's Markdown pages, for the tests that keep
// them true.
package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lancens/lancens/internal/expect"
)

// Pages returns the text of every page in the checkout at root, by its path.
func Pages(tb testing.TB, root string) map[string]string {
	tb.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "*/README.md", "examples/*/*.md"} {
		for _, path := range expect.Call(filepath.Glob(filepath.Join(root, pattern))).OK(tb) {
			texts[path] = string(expect.Call(os.ReadFile(path)).OK(tb))
		}
	}
	return texts
}

// A Block is a fenced block of code in a page.
type Block struct{ Page, Language, Text string }

// Fence matches a [Block].
var Fence = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")

// Blocks returns the blocks of the given languages, or of all. There must be one.
func Blocks(tb testing.TB, root string, languages ...string) []Block {
	tb.Helper()
	var found []Block
	for page, text := range Pages(tb, root) {
		for _, m := range Fence.FindAllStringSubmatch(text, -1) {
			if languages == nil || slices.Contains(languages, m[1]) {
				found = append(found, Block{page, m[1], m[2]})
			}
		}
	}
	if found == nil {
		tb.Fatalf("no page has a block of %v", languages)
	}
	return found
}

var (
	comment   = regexp.MustCompile(`(?m)(^| )#.*`)
	separator = regexp.MustCompile(`\n|&&?`)
)

// Commands returns the simple commands of an sh block, each on one line.
func (b Block) Commands() []string {
	var commands []string
	for _, command := range separator.Split(comment.ReplaceAllString(strings.ReplaceAll(b.Text, "\\\n", " "), ""), -1) {
		if words := strings.Fields(command); len(words) > 0 {
			commands = append(commands, strings.Join(words, " "))
		}
	}
	return commands
}
