package cli

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// gridBatch is how many rows a grid holds back to learn its columns' widths.
const gridBatch = 500

// A grid prints rows as they come: aligned under a header on a terminal, and
// separated by tabs in a pipe.
type grid struct {
	out     *output
	pending [][]text
	widths  []int
	rows    int
	header  []string
}

func (o *output) grid(header ...string) *grid { return &grid{out: o, header: header} }

func (g *grid) row(cells ...text) {
	if g.rows++; g.rows == 1 && g.out.terminal && g.header != nil {
		var header []text
		for _, name := range g.header {
			header = append(header, faint(name))
		}
		g.pending = append(g.pending, header)
	}
	if g.pending = append(g.pending, cells); len(g.pending) >= gridBatch {
		g.flush()
	}
}

func (g *grid) flush() {
	if g.out.terminal {
		g.measure()
	}
	for _, cells := range g.pending {
		var b strings.Builder
		for i, cell := range cells {
			b.WriteString(g.out.render(cell))
			switch {
			case i == len(cells)-1:
			case g.out.terminal:
				b.WriteString(strings.Repeat(" ", g.widths[i]-lipgloss.Width(cell.string)+2))
			default:
				b.WriteByte('\t')
			}
		}
		g.out.writeLine(strings.TrimRight(b.String(), " \t"))
	}
	g.pending = g.pending[:0]
	_ = g.out.Flush()
}

func (g *grid) measure() {
	for _, cells := range g.pending {
		for i, cell := range cells {
			if i == len(g.widths) {
				g.widths = append(g.widths, 0)
			}
			g.widths[i] = max(g.widths[i], lipgloss.Width(cell.string))
		}
	}
}

// end finishes a grid. If it had no rows, a person at a terminal is told so.
func (a *app) end(g *grid, emptyFormat string, args ...any) {
	if g.flush(); g.rows == 0 && a.out.terminal {
		a.err.say(emptyFormat, args...)
	}
}

func (g *grid) pairs(label string, pairs map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		g.row(faint(label), plain(key+"="+pairs[key]))
	}
}

// printRows prints a listing, or its first rows if most is not zero.
func (a *app) printRows[T any](items iter.Seq2[T, error], most int, header []string, cells func(T) []text) error {
	grid := a.out.grid(header...)
	defer grid.flush()
	for item, err := range items {
		if err != nil {
			return err
		}
		if grid.row(cells(item)...); grid.rows == most {
			break
		}
	}
	a.end(grid, "None.")
	return nil
}
