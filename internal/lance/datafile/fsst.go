package datafile

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A symbolTable gives the bytes that each FSST code stands for.
type symbolTable struct {
	symbols [256]uint64 // little-endian
	lengths [256]uint8  // 0 for a code that is not in use
}

// escapeCode says that the next byte stands for itself.
const escapeCode = 255

// parseSymbolTable returns nil for a table that says that values are stored as they are.
func parseSymbolTable(data []byte) (*symbolTable, error) {
	c := cursor{data: data}
	header := c.uint(8)
	if c.short {
		return nil, damaged("an FSST table is too short")
	}
	if header>>24&1 == 0 {
		return nil, nil
	}
	t := new(symbolTable)
	count := uint64(uint8(header))
	for code := range count {
		t.symbols[code] = c.uint(8)
	}
	copy(t.lengths[:], c.take(count))
	if c.short || slices.Max(t.lengths[:]) > 8 {
		return nil, damaged("an FSST table is malformed")
	}
	return t, nil
}

// expand decodes codes into the space of dst.
func (t *symbolTable) expand(dst, codes []byte) ([]byte, error) {
	// Each symbol is written as a whole word, and the next overwrites the excess.
	dst = slices.Grow(dst, 8*len(codes))[:8*len(codes)]
	n := 0
	for i := 0; i < len(codes); i++ {
		switch code := codes[i]; {
		case t.lengths[code] != 0:
			binary.LittleEndian.PutUint64(dst[n:], t.symbols[code])
			n += int(t.lengths[code])
		case code == escapeCode && i+1 < len(codes):
			i++
			dst[n] = codes[i]
			n++
		default:
			return nil, damaged("FSST code %d has no symbol", code)
		}
	}
	return dst[:n], nil
}

// differ reports whether codes surely stand for a value that doesn't start with
// prefix. It decodes no more than it takes to see that.
func (t *symbolTable) differ(codes, prefix []byte) bool {
	if t == nil {
		return false
	}
	for _, code := range codes {
		n := min(int(t.lengths[code]), len(prefix))
		if n == 0 {
			break
		}
		for i, want := range prefix[:n] {
			if byte(t.symbols[code]>>(8*i)) != want {
				return true
			}
		}
		prefix = prefix[n:]
	}
	return false
}

// endings marks the bytes that an encoding of value can end with. A nil table
// encodes a value as itself.
func (t *symbolTable) endings(value []byte) *[256]bool {
	marks := new([256]bool)
	marks[value[len(value)-1]] = true
	if t == nil {
		return marks
	}
	var symbol [8]byte
	for code, length := range t.lengths {
		binary.LittleEndian.PutUint64(symbol[:], t.symbols[code])
		if length > 0 && bytes.HasSuffix(value, symbol[:length]) {
			marks[code] = true
		}
	}
	return marks
}
