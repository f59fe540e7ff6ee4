package datafile

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers of the container's messages.
const (
	descriptorSchema = 1
	descriptorRows   = 2
	schemaFields     = 1

	columnEncoding = 1
	columnPages    = 2

	pageOffsets  = 1
	pageSizes    = 2
	pageRows     = 3
	pageEncoding = 4
	pageFirstRow = 5

	encodingDirect = 2
	directBytes    = 1
	anyType        = 1
	anyValue       = 2
)

// A message is an encoded protobuf message, read field by field. An absent
// field reads as zero. Malformed bytes do too, and are reported by err on the
// message and on all that came from the same call of parse.
//
// The format's messages are trees of one-of choices with a field or two each,
// which read more plainly this way than through generated types.
type message struct {
	data      []byte
	malformed *bool
}

type field struct {
	number protowire.Number
	value  uint64
	data   []byte // not nil if the field is length-delimited
}

func parse(data []byte) message { return message{data, new(bool)} }

func (m message) err() error {
	if *m.malformed {
		return damaged("its metadata is not valid protobuf")
	}
	return nil
}

func (m message) fields(yield func(field) bool) {
	for data := m.data; len(data) > 0; {
		number, kind, n := protowire.ConsumeTag(data)
		f := field{number: number}
		if n >= 0 {
			data = data[n:]
			switch kind {
			case protowire.VarintType:
				f.value, n = protowire.ConsumeVarint(data)
			case protowire.BytesType:
				f.data, n = protowire.ConsumeBytes(data)
			default:
				n = protowire.ConsumeFieldValue(number, kind, data)
			}
		}
		if n < 0 {
			*m.malformed = true
			return
		}
		if data = data[n:]; !yield(f) {
			return
		}
	}
}

func (m message) field(number protowire.Number) (last field) {
	for f := range m.fields {
		if f.number == number {
			last = f
		}
	}
	return last
}

func (m message) has(number protowire.Number) bool     { return m.field(number).number != 0 }
func (m message) uint(number protowire.Number) uint64  { return m.field(number).value }
func (m message) bytes(number protowire.Number) []byte { return m.field(number).data }

func (m message) message(number protowire.Number) message {
	return message{m.bytes(number), m.malformed}
}

// choice returns the field that is set in a message that is a single one-of.
func (m message) choice() (protowire.Number, message) {
	var last field
	for f := range m.fields {
		last = f
	}
	return last.number, message{last.data, m.malformed}
}

func (m message) messages(number protowire.Number) iter.Seq[message] {
	return func(yield func(message) bool) {
		for f := range m.fields {
			if f.number == number && !yield(message{f.data, m.malformed}) {
				return
			}
		}
	}
}

// uints returns a repeated integer field, packed or not.
func (m message) uints(number protowire.Number) (values []uint64) {
	for f := range m.fields {
		if f.number != number {
			continue
		}
		if f.data == nil {
			values = append(values, f.value)
		}
		for data := f.data; len(data) > 0; {
			v, n := protowire.ConsumeVarint(data)
			if n < 0 {
				*m.malformed = true
				return nil
			}
			values, data = append(values, v), data[n:]
		}
	}
	return values
}

// uintField encodes an integer field, which is left out if it is zero.
func uintField(number protowire.Number, value int) []byte {
	if value == 0 {
		return nil
	}
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value))
}

// nested encodes a length-delimited field that holds parts, one after another.
func nested(number protowire.Number, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	data := protowire.AppendTag(make([]byte, 0, size+8), number, protowire.BytesType)
	data = protowire.AppendVarint(data, uint64(size))
	for _, part := range parts {
		data = append(data, part...)
	}
	return data
}
