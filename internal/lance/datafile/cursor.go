package datafile

import "encoding/binary"

// A cursor reads through a buffer. Past the end it returns zeros, and is short.
type cursor struct {
	data  []byte
	pos   int
	short bool
}

func (c *cursor) take(n uint64) []byte {
	if n > uint64(len(c.data)-c.pos) {
		c.short = true
		return nil
	}
	c.pos += int(n)
	return c.data[c.pos-int(n) : c.pos : c.pos]
}

func (c *cursor) rest() []byte { return c.take(uint64(len(c.data) - c.pos)) }

// uint reads a little-endian integer of width bytes.
func (c *cursor) uint(width int) uint64 { return littleEndian(c.take(uint64(width))) }

func (c *cursor) align(to int) { c.pos = min(len(c.data), (c.pos+to-1)/to*to) }

func littleEndian(data []byte) (v uint64) {
	switch len(data) {
	case 2:
		return uint64(binary.LittleEndian.Uint16(data))
	case 4:
		return uint64(binary.LittleEndian.Uint32(data))
	case 8:
		return binary.LittleEndian.Uint64(data)
	}
	for i, b := range data {
		v |= uint64(b) << (8 * i)
	}
	return v
}
