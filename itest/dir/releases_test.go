package dir_test

import (
	"fmt"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/python"
	"github.com/lancens/lancens/storage"
)

// releases each leave another kind of catalog: formats 2.0 to 2.2, both naming
// schemes, indices, clean-up settings, and either place for a transaction.
var releases = map[string]python.Env{
	"1.0.0":  python.Release("1.0.0").With("lance-namespace==0.2.1", "lance-namespace-urllib3-client==0.2.1"),
	"4.0.2":  python.Release("4.0.2"),
	"7.1.0":  python.Release("7.1.0"),
	"13.0.0": python.Release("13.0.0"),
	"15.0.0": python.Pylance,
}

func TestTakesTurnsWithEachRelease(t *testing.T) {
	t.Parallel()
	for release, env := range releases {
		t.Run(release, func(t *testing.T) {
			lance := env.Start(t, script)
			for _, creator := range []string{"lance", "lancens"} {
				t.Run("created by "+creator, func(t *testing.T) {
					p := open(t, lance, t.TempDir(), false)
					if creator == "lance" {
						lance.Call(t, "create", python.Args{"root": p.root, "id": []string{"ns"}}, nil)
					} else {
						expect.NoError(t, p.create("ns"))
					}
					var want []string
					for i := range 4 {
						theirs, ours := fmt.Sprint("theirs", i), fmt.Sprint("ours", i)
						p.theirs("declare", nil, "ns", theirs)
						p.theirs("declare", nil, "ns", "a")
						p.theirs("declare", nil, "ns", "b")
						p.theirs("drop", nil, "ns", "a")
						expect.NoError(t, p.declare("ns", ours), p.declare("ns", "a"), p.drop("ns", "b"))
						p.theirs("drop", nil, "ns", "a")

						want = append(want, theirs, ours)
						p.wantTables([]string{"ns"}, want...)
						for _, name := range want {
							var location string
							p.theirs("describe", &location, "ns", name)
							wantSamePlace(t, p.describe("ns", name).Location, location)
						}
					}
					expect.Alike(t, len(p.rows()), len(want)+1)
				})
			}
			t.Run("after a rewrite into two files", func(t *testing.T) {
				p := open(t, lance, t.TempDir(), false)
				names := p.rewriteIntoTwoFiles()
				var location string
				p.theirs("describe", &location, "heavy", names[7])
				wantSamePlace(t, p.describe("heavy", names[7]).Location, location)
				p.theirs("drop", nil, "heavy", names[0])
				p.wantTables([]string{"heavy"}, names[1:]...)
			})
		})
	}
}

func wantSamePlace(t *testing.T, ours, theirs string) {
	t.Helper()
	location, err := storage.ParseLocation(theirs)
	expect.NoError(t, err)
	expect.Alike(t, ours, location.String())
}

func TestSharesEscapedNames(t *testing.T) {
	t.Parallel()
	lance := python.Pylance.Start(t, script)
	old := releases["13.0.0"].Start(t, script)
	root := t.TempDir()
	before := open(t, old, root, false)

	// A release that doesn't escape stores "%" as it is, and so do we until a name needs more.
	expect.NoError(t, before.create("x"))
	before.theirs("declare", nil, "x", "50%25")
	expect.NoError(t, before.declare("x", "y"))
	before.wantTables([]string{"x"}, "50%25", "y")

	p := open(t, lance, root, false)
	expect.NoError(t, p.declare("x$y"))
	p.theirs("declare", nil, "x", "a$%b")
	p.wantTables([]string{"x"}, "50%25", "a$%b", "y")
	p.wantTables(nil, "x$y")
	var location string
	p.theirs("describe", &location, "x", "a$%b")
	expect.Alike(t, p.describe("x", "a$%b").Location, location)
}

func TestLancesDefaultModeSeesOurRootTables(t *testing.T) {
	t.Parallel()
	p := open(t, python.Pylance.Start(t, script), t.TempDir(), true)
	expect.NoError(t, p.declare("ours"), p.declare("with space"), p.declare("gone"), p.declare("old"))
	p.theirs("declare", nil, "theirs")
	p.lance.Call(t, "write", python.Args{"uri": p.root + "/plain.lance", "rows": 3}, nil)
	p.lance.Call(t, "write", python.Args{"uri": p.describe("gone").Location, "rows": 3}, nil)
	p.wantTables(nil, "ours", "with space", "gone", "old", "theirs", "plain")
	for _, name := range p.tables() {
		var location string
		p.theirs("describe", &location, name)
		wantSamePlace(t, p.describe(name).Location, location)
	}

	gone, err := p.DeregisterTable(t.Context(), &lancens.DeregisterTableRequest{ID: []string{"gone"}})
	expect.NoError(t, err, p.drop("plain"), p.drop("theirs"))
	expect.NoError(t, expect.ErrOf(p.RenameTable(t.Context(), &lancens.RenameTableRequest{ID: []string{"old"}, NewTableName: "new"})), p.drop("new"))
	p.theirs("drop", nil, "ours")
	p.wantTables(nil, "with space")

	expect.NoError(t, expect.ErrOf(p.RegisterTable(t.Context(), &lancens.RegisterTableRequest{ID: gone.ID, Location: gone.Location})))
	p.theirs("declare", nil, "plain")
	p.wantTables(nil, "with space", "gone", "plain")
}
