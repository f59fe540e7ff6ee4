package manifest

import (
	"context"
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/lancens/lancens/internal/lance/datafile"
)

// columns are a segment's string columns, by field.
type columns [metadataField + 1]*datafile.Column

func (c *columns) row(number int, kind Kind) (Row, error) {
	location, err := c[locationField].Value(number)
	if err != nil {
		return Row{}, err
	}
	metadata, err := c[metadataField].Value(number)
	return Row{Kind: kind, Location: location.Text, Metadata: metadata.Text}, err
}

func parseKind[T string | []byte](text T) Kind {
	switch string(text) {
	case "table":
		return Table
	case "namespace":
		return Namespace
	}
	return other
}

// An index holds a segment in memory, in a few arrays without pointers, which
// cost the garbage collector nothing. Each way to search it is built when it is
// first needed.
type index struct {
	keys    string   // all of them, end to end
	ends    []uint32 // of each row's key
	kinds   []Kind
	columns columns // as stored, without the ids

	byKey    func() *hashTable
	byParent func() map[family]*sortedRows
	tables   func() *sortedRows
	byFolder func() (*folderIndex[uint32], error)
	weights  func() (weights, error)
}

func loadIndex(ctx context.Context, s *segment) (*index, error) {
	x := &index{kinds: make([]Kind, s.count)}
	var group errgroup.Group
	for field := range x.columns {
		load := func() error { return x.load(ctx, s, field) }
		if s.isLarge() {
			group.Go(load)
		} else if err := load(); err != nil {
			return nil, err
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	x.byKey = sync.OnceValue(x.hashKeys)
	x.byParent = sync.OnceValue(x.groupByParent)
	x.tables = sync.OnceValue(x.allTables)
	x.byFolder = sync.OnceValues(x.indexFolders)
	x.weights = sync.OnceValues(x.weigh)
	return x, nil
}

func (x *index) load(ctx context.Context, s *segment, field int) (err error) {
	switch field {
	case idField:
		return x.loadKeys(ctx, s)
	case typeField:
		err = s.columns[field].each(ctx, func(row int, text []byte) error {
			x.kinds[row] = parseKind(text)
			return nil
		})
		if err != nil || !slices.Contains(x.kinds, other) {
			return err // The kinds say all that the column does.
		}
	}
	x.columns[field], err = s.columns[field].read(ctx, 0, s.count)
	return err
}

// keyGrowth bounds how much larger than their file the keys of a segment can
// be. Distinct strings don't compress that far.
const keyGrowth = 64

func (x *index) loadKeys(ctx context.Context, s *segment) error {
	var keys strings.Builder
	x.ends = make([]uint32, 0, s.count)
	err := s.columns[idField].each(ctx, func(row int, id []byte) error {
		if row == s.count/8 {
			keys.Grow(8 * keys.Len()) // The rest are probably much like the first eighth.
		}
		keys.Write(s.keyOf(id))
		if int64(keys.Len()) > min(s.size*keyGrowth+1<<20, math.MaxInt32) {
			return damaged("its ids are out of proportion to their file")
		}
		x.ends = append(x.ends, uint32(keys.Len()))
		return nil
	})
	if err == nil && len(x.ends) != s.count {
		return damaged("a row has no id")
	}
	x.keys = keys.String()
	return err
}

func (x *index) key(row uint32) string {
	if row == 0 {
		return x.keys[:x.ends[0]]
	}
	return x.keys[x.ends[row-1]:x.ends[row]]
}

// A hashTable maps strings to the rows that may hold them, in 8 bytes a row.
// Its numbers are one more than a row's, so that 0 ends a chain.
type hashTable struct {
	seed        maphash.Seed
	heads, next []uint32
}

func newHashTable(rows int) *hashTable {
	return &hashTable{maphash.MakeSeed(), make([]uint32, rows+1), make([]uint32, rows)}
}

func (t *hashTable) head(s string) *uint32 {
	return &t.heads[maphash.String(t.seed, s)>>32*uint64(len(t.heads))>>32]
}

func (t *hashTable) add(s string, row uint32) {
	head := t.head(s)
	t.next[row], *head = *head, row+1
}

func (t *hashTable) candidates(s string) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for n := *t.head(s); n != 0 && yield(n-1); {
			n = t.next[n-1]
		}
	}
}

func (x *index) hashKeys() *hashTable {
	t := newHashTable(len(x.ends))
	for row := range uint32(len(x.ends)) {
		t.add(x.key(row), row)
	}
	return t
}

// A family is the rows of one kind whose keys are a prefix and one more level.
type family struct {
	prefix string
	kind   Kind
}

// sortedRows are rows that are put in the order of their keys on first use.
type sortedRows struct {
	once sync.Once
	rows []uint32
}

func (x *index) groupByParent() map[family]*sortedRows {
	families := map[family]*sortedRows{}
	var last family
	var members *sortedRows
	for row := range uint32(len(x.ends)) {
		key := x.key(row)
		if f := (family{key[:strings.LastIndexByte(key, separator[0])+1], x.kinds[row]}); members == nil || f != last {
			if last, members = f, families[f]; members == nil {
				members = new(sortedRows)
				families[f] = members
			}
		}
		members.rows = append(members.rows, row)
	}
	return families
}

func (x *index) allTables() *sortedRows {
	all := &sortedRows{rows: make([]uint32, 0, len(x.kinds))}
	for row, kind := range x.kinds {
		if kind == Table {
			all.rows = append(all.rows, uint32(row))
		}
	}
	return all
}

// from returns those of the rows whose keys are not less than key.
func (x *index) from(s *sortedRows, key string) []uint32 {
	if s == nil {
		return nil
	}
	s.once.Do(func() {
		slices.SortFunc(s.rows, func(a, b uint32) int { return strings.Compare(x.key(a), x.key(b)) })
	})
	return s.rows[sort.Search(len(s.rows), func(i int) bool { return x.key(s.rows[i]) >= key }):]
}
