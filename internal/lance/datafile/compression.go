package datafile

import (
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// parseStringEncoding returns how strings are compressed, in an otherwise empty values.
func parseStringEncoding(m message) (v values, err error) {
	kind, m := m.choice()
	switch kind {
	case compressionFSST:
		v.symbols, err = parseSymbolTable(m.bytes(1))
		kind, m = m.message(2).choice()
	case compressionGeneral:
		scheme := m.message(1).uint(1)
		if scheme != codecLZ4 && scheme != codecZstd {
			return v, unsupported("compression scheme %d", scheme)
		}
		v.codec = codec(scheme)
		kind, m = m.message(3).choice()
	}
	if err != nil {
		return v, err
	}
	if kind != compressionVariable || m.has(2) {
		return v, unsupported("string encoding %d", kind)
	}
	width, err := flatWidth(m.message(1))
	if err == nil && width != 4 {
		err = unsupported("string offsets of %d bits", 8*width)
	}
	return v, err
}

// A codec is a general-purpose compression scheme.
type codec uint8

const (
	codecLZ4  = 1
	codecZstd = 2

	// The most that a byte can expand to in each scheme.
	lz4Ratio  = 255
	zstdRatio = 1 << 15

	maxExpanded = 256 << 20
)

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxExpanded))
})

// expand decompresses data into the space of dst.
func (c codec) expand(dst, data []byte) ([]byte, error) {
	in := cursor{data: data}
	if c == codecLZ4 {
		size := in.uint(4)
		if in.short || size > min(uint64(len(data))*lz4Ratio, maxExpanded) {
			return nil, damaged("an LZ4 block of %d bytes claims to hold %d", len(data), size)
		}
		dst = slices.Grow(dst, int(size))[:size]
		if n, err := lz4.UncompressBlock(in.rest(), dst); err != nil || n != len(dst) {
			return nil, damaged("an LZ4 block does not decompress")
		}
		return dst, nil
	}

	// A frame follows its size, except in old files.
	var header zstd.Header
	if header.Decode(data) != nil {
		in.uint(8)
	}
	frame := in.rest()
	if header.Decode(frame) != nil || header.FrameContentSize > uint64(len(frame))*zstdRatio {
		return nil, damaged("a zstd frame has a bad header")
	}
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	if dst, err = decoder.DecodeAll(frame, dst); err != nil {
		return nil, damaged("a zstd frame does not decompress: %v", err)
	}
	return dst, nil
}
