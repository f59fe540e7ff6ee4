package datafile

import "encoding/binary"

// A batch is a run of value slots, still in their stored form. Every layout
// decodes to batches, so the rest of the package knows no layout.
type batch struct {
	first, count int

	values
	constant bool     // every slot holds value 0
	indices  []uint32 // if not nil, slot i holds value indices[i]

	// In a column of strings, a slot is a row, and is null where def is not 0.
	// In a column of lists there is a level for each slot, and one more for
	// each null or empty list; rep is 1 where a row starts.
	rep, def []uint16
	layers   layers
}

// values are byte strings that lie in one buffer.
type values struct {
	starts, ends []byte // little-endian uint32 positions in data
	data         []byte
	symbols      *symbolTable // if not nil, each value is FSST codes
	codec        codec        // if not 0, each value is compressed
}

// contiguous returns the values that the n+1 offsets at the start of table delimit in data.
func contiguous(table []byte, n int, data []byte) (values, error) {
	if n < 0 || len(table)/4 <= n {
		return values{}, damaged("%d bytes cannot hold the offsets of %d values", len(table), n)
	}
	return values{starts: table[:4*n], ends: table[4 : 4*n+4], data: data}, nil
}

// add appends the value that lies from start to end of the data.
func (v *values) add(start, end int) {
	v.starts = binary.LittleEndian.AppendUint32(v.starts, uint32(start))
	v.ends = binary.LittleEndian.AppendUint32(v.ends, uint32(end))
}

var errBadOffset = damaged("a value lies outside its buffer")

func (v *values) stored(i int) ([]byte, error) {
	if uint(i) >= uint(len(v.ends)/4) {
		return nil, errBadOffset
	}
	start, end := binary.LittleEndian.Uint32(v.starts[4*i:]), binary.LittleEndian.Uint32(v.ends[4*i:])
	if start > end || uint64(end) > uint64(len(v.data)) {
		return nil, errBadOffset
	}
	return v.data[start:end], nil
}

func (b *batch) null(slot int) bool { return b.def != nil && b.def[slot] != 0 }

// value returns the value in a slot. It lies in the batch or in *scratch.
func (b *batch) value(slot int, scratch *[]byte) ([]byte, error) {
	switch {
	case b.constant:
		slot = 0
	case b.indices != nil:
		slot = int(b.indices[slot])
	}
	value, err := b.stored(slot)
	switch {
	case err != nil:
		return nil, err
	case b.symbols != nil:
		*scratch, err = b.symbols.expand((*scratch)[:0], value)
	case b.codec != 0:
		*scratch, err = b.codec.expand((*scratch)[:0], value)
	default:
		return value, nil
	}
	return *scratch, err
}
