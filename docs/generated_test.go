// These tests keep the docs true. "go test ./docs -update" writes the parts that
// come from the code.
package docs_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
	_ "github.com/lancens/lancens/impls/all"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/manual"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

const root = ".." // of the checkout

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(data)
}

// generated matches <!-- NAME:ARGUMENT -->, what follows, and <!-- /NAME -->.
var generated = regexp.MustCompile(`(?s)(<!-- (\w+):([\w/.-]+) -->\n).*?(<!-- /\w+ -->)`)

func TestGeneratedPartsAreCurrent(t *testing.T) {
	generators := map[string]func(*testing.T, string) string{"properties": propertyTable, "capabilities": matrix}
	seen := map[string]bool{}
	for path, old := range manual.Pages(t, root) {
		current := generated.ReplaceAllStringFunc(old, func(part string) string {
			m := generated.FindStringSubmatch(part)
			seen[m[2]+":"+m[3]] = true
			return m[1] + generators[m[2]](t, m[3]) + m[4]
		})
		switch {
		case current == old:
		case *update:
			expect.NoError(t, os.WriteFile(path, []byte(current), 0o600))
		default:
			t.Errorf("%s is out of date; run go test ./docs -update\n%s", path, cmp.Diff(old, current))
		}
	}
	for name := range propertySets() {
		if !seen["properties:"+name] && name != "hive2" { // whose properties are hive3's
			t.Errorf("no page has the properties of %s", name)
		}
	}
	if !seen["capabilities:all"] {
		t.Error("no page has the capability matrix")
	}
}

func matrix(t *testing.T, _ string) string {
	t.Helper()
	var matrices []*lancens.Capabilities
	for _, name := range []string{"dir", "rest", "glue", "hive2", "hive3", "unity", "polaris", "iceberg"} {
		kind, err := lancens.LookupKind(name)
		expect.NoError(t, err)
		caps, err := kind.Capabilities(t.Context(), nil)
		expect.NoError(t, err)
		matrices = append(matrices, caps)
	}
	if len(matrices) != len(lancens.Kinds()) {
		t.Error("a kind has no column")
	}
	return compat.Markdown(matrices...)
}

// propertySets gives each table's properties. Those about storage are the same
// for every kind, so they stand once, in a table of their own.
func propertySets() map[string][]lancens.Property {
	sets := map[string][]lancens.Property{"storage": access.Properties}
	for _, kind := range lancens.Kinds() {
		sets[kind.Name] = slices.DeleteFunc(slices.Clone(kind.Properties), func(p lancens.Property) bool {
			return slices.ContainsFunc(access.Properties, func(shared lancens.Property) bool { return shared.Key == p.Key })
		})
	}
	for _, provider := range lancens.Providers() {
		sets["provider/"+provider.Name] = provider.Properties
	}
	return sets
}

// propertyTable only names the properties that the HTTP client gives several kinds.
func propertyTable(t *testing.T, name string) string {
	t.Helper()
	properties, ok := propertySets()[name]
	if !ok {
		t.Fatalf("there are no properties of %q", name)
	}
	escape := strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;").Replace
	var b strings.Builder
	b.WriteString("| Property | Value | Meaning |\n| --- | --- | --- |\n")
	var onRest []lancens.Property
	if name != "rest" && !strings.HasPrefix(name, "provider/") {
		onRest = propertySets()["rest"]
	}
	var shared []string
	for _, p := range properties {
		if slices.ContainsFunc(onRest, func(r lancens.Property) bool { return reflect.DeepEqual(r, p) }) {
			shared = append(shared, p.Key)
			continue
		}
		keys := strings.Join(append([]string{p.Key}, p.Aliases...), "`, `")
		fmt.Fprintf(&b, "| `%s` | %s | %s |\n", keys, escape(p.Describe()), escape(p.Help))
	}
	if shared != nil {
		fmt.Fprintf(&b, "\nThese are as on [rest](rest.md#properties): `%s`.\n", strings.Join(shared, "`, `"))
	}
	if kind, err := lancens.LookupKind(name); err == nil && len(kind.Properties) > len(properties) {
		b.WriteString("\nIt also takes the [storage and vending properties](storage.md#properties).\n")
	}
	return b.String()
}
