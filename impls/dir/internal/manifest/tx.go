package manifest

import "maps"

// A Tx gathers the changes of one commit. Its view shows them.
type Tx struct {
	View
	dirty bool
}

// Draft returns a transaction on an empty catalog, which is never committed.
func Draft() *Tx { return newTx(nil) }

func newTx(fragments []fragment) *Tx {
	return &Tx{
		fragments: fragments, removed: map[string]bool{}, added: map[string]addition{},
		addedFolders: &folderIndex[string]{lists[string]{}, lists[string]{}},
	}
}

func (tx *Tx) clone() *Tx {
	twin := *tx
	twin.removed, twin.added = maps.Clone(tx.removed), maps.Clone(tx.added)
	return &twin
}

// Put sets the row of an id.
func (tx *Tx) Put(id []string, row Row) { tx.add(Key(id), addition{Row: row}) }

func (tx *Tx) add(key string, a addition) {
	tx.added[key], tx.removed[key], tx.dirty = a, true, true
	tx.addedFolders.add(a.Location, key)
}

// Touch makes a commit even if no row changes, so that every other writer
// checks its conditions again.
func (tx *Tx) Touch() { tx.dirty = true }

// Delete removes the row of an id, if there is one.
func (tx *Tx) Delete(id []string) {
	key := Key(id)
	delete(tx.added, key)
	tx.removed[key], tx.dirty = true, true
}

// Rename moves a row to another id, with the columns that [Row] doesn't show.
func (tx *Tx) Rename(from, to []string, row Row) {
	origin := new(Key(from))
	if a, ok := tx.added[*origin]; ok {
		origin = a.renamedFrom
	}
	tx.Delete(from)
	tx.add(Key(to), addition{row, origin})
}
