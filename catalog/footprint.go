package catalog

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// An overlap says how a folder relates to the tables of a catalog.
type overlap int

const (
	apart       overlap = iota
	holdsTable          // a table lies somewhere below it
	sharesFiles         // a dataset in it could not go without taking a table's files
)

const branchesFolder = "tree"

// A footprint is where the tables of a catalog lie. No catalog can be asked for
// the entries at a location, so it is built from a listing.
type footprint struct {
	above    map[storage.Location]overlap // the folders at or above some table
	datasets map[storage.Location]bool
}

// survey finds the tables that might share files with those of a namespace.
// What the caller may not see is left out.
func (c *conn) survey(ctx context.Context, namespace []string) (footprint, error) {
	f := footprint{map[storage.Location]overlap{}, map[storage.Location]bool{}}
	if c.dropCheck == checkNone {
		return f, nil
	}
	hidden := func(err error) bool { return isMissing(err) || errors.Is(err, lancens.ErrPermissionDenied) }
	top := namespace
	if c.dropCheck == checkCatalog {
		if top = nil; c.MinDepth > 2 || c.UnlistedTop != "" {
			top = namespace[:1]
		}
	}
	namespaces, err := c.descend(ctx, top, hidden)
	if err != nil {
		return f, err
	}
	// Other formats can be slow to list, so only the namespace itself is
	// searched for them. It is searched even if its parent hides it.
	namespaces = slices.DeleteFunc(namespaces, func(id []string) bool { return slices.Equal(id, namespace) })
	near, err := c.listAll(ctx, [][]string{namespace}, AllTables, hidden)
	if err != nil {
		return f, err
	}
	far, err := c.listAll(ctx, namespaces, LanceTables, hidden)
	if err != nil {
		return f, err
	}
	entries, err := c.complete(ctx, slices.Concat(near, far), entry.isBareName, c.Driver.Table, hidden)
	if err != nil {
		return f, err
	}
	for _, e := range entries {
		if l, err := locate(e.Table); err == nil {
			f.add(l)
			f.add(l.FollowLinks())
		}
	}
	return f, nil
}

func (f footprint) add(l storage.Location) {
	if f.datasets[l] {
		return
	}
	f.datasets[l] = true
	for folder, next := range ancestors(l) {
		// All of a dataset's other subfolders start with an underscore.
		if next == "" || next == table.DataFolder || next == branchesFolder || strings.HasPrefix(next, "_") {
			f.above[folder] = sharesFiles
		} else {
			f.above[folder] = max(f.above[folder], holdsTable)
		}
	}
}

func (f footprint) overlap(l storage.Location) overlap {
	worst := apart
	for _, l := range []storage.Location{l, l.FollowLinks()} {
		worst = max(worst, f.above[l])
		for folder, next := range ancestors(l) {
			if next == branchesFolder && f.datasets[folder] {
				return sharesFiles
			}
		}
	}
	return worst
}

// ancestors yields l and each folder above it, with the name that leads from
// that folder towards l.
func ancestors(l storage.Location) iter.Seq2[storage.Location, string] {
	return func(yield func(storage.Location, string) bool) {
		for next := ""; yield(l, next) && l != l.Parent(); {
			l, next = l.Parent(), l.Base()
		}
	}
}
