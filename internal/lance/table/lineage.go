package table

import (
	"encoding/json"
	"fmt"
	"slices"
	"uuid"
)

// A Lineage lists the forks from the main branch down to a branch, each as a
// pair of the version forked from and a random id. Lance's clean-up reads it
// to tell which versions other branches need. The main branch's is empty.
type Lineage struct {
	Forks []json.RawMessage `json:"version_mapping"`
}

// Fork returns the lineage of a new branch that starts from a version of this one.
func (l Lineage) Fork(version uint64) *Lineage {
	id := uuid.NewV4()
	return &Lineage{append(slices.Clone(l.Forks), fmt.Appendf(nil, `[%d,"%x"]`, version, id[:]))}
}

// Lineage returns the branch's lineage. Early releases recorded none, and later
// ones make one up from two FNV-1a hashes of the record, which a child's
// lineage must repeat.
func (b *Branch) Lineage(name string) Lineage {
	if b.Identifier != nil {
		return *b.Identifier
	}
	parent := ""
	if b.ParentBranch != nil {
		parent = *b.ParentBranch
	}
	const offset, prime, tweak = 0xcbf29ce484222325, 0x100000001b3, 0x9e3779b97f4a7c15
	high, low := uint64(offset), uint64(offset^tweak)
	for _, c := range fmt.Appendf(nil, "branch_name=%s\nparent_branch=%s\nparent_version=%d\ncreate_at=%d", name, parent, b.ParentVersion, b.CreateAt) {
		high, low = (high^uint64(c))*prime, (low^uint64(c))*prime
	}
	return Lineage{[]json.RawMessage{fmt.Appendf(nil, `[0,"%016x%016x"]`, high, low)}}
}
