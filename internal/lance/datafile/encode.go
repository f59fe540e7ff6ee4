package datafile

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// chunkSize is the most that a chunk's strings and offsets may take. It keeps
// every size in the chunk's header within 16 bits.
const chunkSize = 8 << 10

func flatEncoding(bits int) []byte { return nested(compressionFlat, uintField(1, bits)) }

func variableEncoding() []byte { return nested(compressionVariable, nested(1, flatEncoding(32))) }

// miniBlockPage writes strings in the layout that Lance scans fastest, or
// reports false if they are too long for it.
func (w *Writer) miniBlockPage(s *pageValues) bool {
	nullable := slices.Contains(s.valid, false)
	wordSize, large := 2, []byte(nil)
	if w.format == V22 {
		wordSize, large = 4, uintField(miniBlockLargeChunks, 1)
	}
	var words []byte
	w.chunks = slices.Grow(w.chunks[:0], len(s.data)+7*len(s.ends)+32)
	chunks := w.chunks
	for first := 0; first < len(s.ends); {
		// Each chunk but the last holds a power of two of values, from 2 up.
		size := func(n int) int { return 4*(n+1) + s.ends[first+n-1] - s.start(first) }
		left := len(s.ends) - first
		n := min(left, 1024)
		for n > 2 && size(n) > chunkSize {
			n = 1 << (bits.Len(uint(n-1)) - 1)
		}
		if size(n) > chunkSize {
			return false
		}
		start := len(chunks)
		chunks = s.appendChunk(chunks, first, n, wordSize, nullable)
		word := ((len(chunks)-start)/8 - 1) << 4
		if n < left {
			word |= bits.TrailingZeros(uint(n))
		}
		words = appendWord(words, wordSize, word)
		first += n
	}

	layer, def := byte(layerValidItem), []byte(nil)
	if nullable {
		layer, def = layerNullableItem, nested(miniBlockDef, flatEncoding(16))
	}
	w.page(len(s.ends), nested(layoutMiniBlock, def, nested(miniBlockValues, variableEncoding()),
		nested(miniBlockLayers, []byte{layer}), uintField(miniBlockBuffers, 1), uintField(miniBlockItems, len(s.ends)), large),
		words, chunks)
	return true
}

func (s *pageValues) appendChunk(dst []byte, first, n, wordSize int, nullable bool) []byte {
	base, table := s.start(first), 4*(n+1)
	data := s.data[base:s.ends[first+n-1]]
	size := (table + len(data) + 3) &^ 3 // Lance reads the whole buffer as 32-bit words.
	if nullable {
		dst = appendWord(appendWord(dst, 2, n), 2, 2*n) // the number and size of the levels
		dst = pad(appendWord(dst, wordSize, size), 8)
		for _, valid := range s.valid[first : first+n] {
			dst = append(dst, level(!valid), 0)
		}
	} else {
		dst = appendWord(appendWord(dst, 2, 0), wordSize, size)
	}
	dst = binary.LittleEndian.AppendUint32(pad(dst, 8), uint32(table))
	for _, end := range s.ends[first : first+n] {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(table+end-base))
	}
	return pad(append(dst, data...), 8)
}

func appendWord(dst []byte, size, value int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(value))[:len(dst)+size]
}

func level(set bool) byte {
	if set {
		return 1
	}
	return 0
}

// A zipper builds a full-zip page.
type zipper struct {
	data, positions []byte
	items, visible  int
}

func (z *zipper) startRow() {
	z.positions = binary.LittleEndian.AppendUint32(z.positions, uint32(len(z.data)))
}

// add appends an item that has a value slot, and is null unless valid.
func (z *zipper) add(rep byte, value []byte, valid bool) {
	z.addLevels(rep, level(!valid))
	z.visible++
	if valid {
		z.data = append(binary.LittleEndian.AppendUint32(z.data, uint32(len(value))), value...)
	}
}

const zippedDefBits = 2

func (z *zipper) addLevels(rep, def byte) {
	z.data = append(z.data, rep<<zippedDefBits|def)
	z.items++
}

func (w *Writer) zippedPage(z *zipper, layers ...byte) {
	rows := len(z.positions) / 4
	z.startRow()
	w.page(rows, nested(layoutFullZip,
		uintField(fullZipRepBits, len(layers)-1), uintField(fullZipDefBits, zippedDefBits), uintField(fullZipLengthBits, 32),
		uintField(fullZipItems, z.items), uintField(fullZipVisibleItems, z.visible),
		nested(fullZipValues, variableEncoding()), nested(fullZipLayers, layers)),
		z.data, z.positions)
}

func (w *Writer) zippedStrings(s *pageValues) {
	var z zipper
	for i, end := range s.ends {
		z.startRow()
		z.add(0, s.data[s.start(i):end], s.valid[i])
	}
	w.zippedPage(&z, layerNullableItem)
}

func (w *Writer) zippedLists(rows int, lists map[int][]Value) {
	const nullList, emptyList = 2, 3
	var z zipper
	for row := range rows {
		z.startRow()
		list, ok := lists[row]
		switch {
		case !ok:
			z.addLevels(1, nullList)
		case len(list) == 0:
			z.addLevels(1, emptyList)
		}
		for i, item := range list {
			z.add(level(i == 0), []byte(item.Text), item.Valid)
		}
	}
	w.zippedPage(&z, layerNullableItem, layerNullOrEmptyList)
}

// flatArrayEncoding describes a page buffer of integers in format 2.0.
func flatArrayEncoding(bits, buffer int) []byte {
	return nested(arrayFlat, uintField(1, bits), nested(2, uintField(1, buffer)))
}

func offsetsEncoding() []byte {
	return nested(arrayNullable, nested(nullableNone, nested(1, flatArrayEncoding(64, 0))))
}

func (w *Writer) binaryPage(s *pageValues) {
	adjustment := len(s.data) + 1
	ends := make([]byte, 0, 8*len(s.ends))
	for i, end := range s.ends {
		ends = appendUints(ends, end+adjustment*int(level(!s.valid[i])))
	}
	w.page(len(s.ends), nested(arrayBinary,
		nested(1, offsetsEncoding()), nested(2, flatArrayEncoding(8, 1)), uintField(3, adjustment)), ends, s.data)
}

func (w *Writer) listOffsets(rows int, lists map[int][]Value) {
	items := 0
	for _, list := range lists {
		items += len(list)
	}
	var ends []byte
	end, adjustment := 0, items+1
	for row := range rows {
		list, ok := lists[row]
		end += len(list)
		ends = appendUints(ends, end+adjustment*int(level(!ok)))
	}
	w.page(rows, nested(arrayList, nested(1, offsetsEncoding()), uintField(2, adjustment), uintField(3, items)), ends)
}
