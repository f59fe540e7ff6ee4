package table

import (
	"context"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// The fields of table.proto that are read without the generated code, as wire tags.
const (
	manifestFragments    = 2<<3 | uint64(protowire.BytesType)
	fragmentID           = 1<<3 | uint64(protowire.VarintType)
	fragmentDeletionFile = 3<<3 | uint64(protowire.BytesType)
	fragmentPhysicalRows = 4<<3 | uint64(protowire.VarintType)
	deletionFileRows     = 4<<3 | uint64(protowire.VarintType)
)

// A Summary is a manifest whose fragments are reduced to their row counts.
// Fragments are nearly all of a large manifest, and counting them in place is
// many times faster than decoding them.
type Summary struct {
	// Manifest lacks its Fragments.
	*Manifest
	Counts []Count

	// Uncounted says that a writer older than Lance 0.8 left some count out.
	Uncounted bool
}

// A Count is the number of rows that a fragment has, and has lost.
type Count struct {
	Fragment      uint64
	Live, Deleted uint64
}

// ReadSummary is [Dataset.Read] for a caller that needs no fragment's files.
func (d Dataset) ReadSummary(ctx context.Context, v Version) (*Summary, error) {
	return d.read(ctx, v, Summarize)
}

// Full decodes the whole manifest.
func (s *Summary) Full() (*Manifest, error) { return Decode(s.file) }

// Rows returns the number of live and of deleted rows.
func (s *Summary) Rows() (live, deleted uint64) {
	for _, c := range s.Counts {
		live, deleted = live+c.Live, deleted+c.Deleted
	}
	return live, deleted
}

// Summarize is [Decode] for a caller that needs no fragment's files.
func Summarize(file []byte) (*Summary, error) {
	message, err := manifestMessage(file)
	if err != nil {
		return nil, err
	}
	s := new(Summary)
	var others []byte
	for len(message) > 0 {
		tag, _, body, size := nextField(message)
		switch {
		case size < 0:
			return nil, corrupt("the manifest doesn't decode: %v", protowire.ParseError(size))
		case tag != manifestFragments:
			others = append(others, message[:size]...)
		case !s.count(body):
			return nil, corrupt("fragment %d of the manifest is malformed", len(s.Counts))
		case len(s.Counts) == 1:
			s.Counts = slices.Grow(s.Counts, len(message)/size) // Fragments are much alike.
		}
		message = message[size:]
	}
	s.Manifest, err = decode(file, others)
	return s, err
}

// count adds a Fragment message to the summary, and reports whether it was valid.
func (s *Summary) count(fragment []byte) bool {
	var id, physical, deleted uint64
	hasDeletions := false
	for len(fragment) > 0 {
		tag, value, body, size := nextField(fragment)
		if size < 0 {
			return false
		}
		switch fragment = fragment[size:]; tag {
		case fragmentID:
			id = value
		case fragmentPhysicalRows:
			physical = value
		case fragmentDeletionFile:
			for hasDeletions = true; len(body) > 0; body = body[size:] {
				if tag, value, _, size = nextField(body); size < 0 {
					return false
				}
				if tag == deletionFileRows {
					deleted = value
				}
			}
		}
	}
	s.Uncounted = s.Uncounted || physical == 0 || hasDeletions && deleted == 0
	s.Counts = append(s.Counts, Count{id, physical - min(deleted, physical), deleted})
	return physical == 0 || deleted <= physical
}

// nextField parses the first field of a message: its tag, its value if that
// is a varint or bytes, and its whole size, which is negative for an error.
func nextField(message []byte) (tag, value uint64, body []byte, size int) {
	number, kind, tagSize := protowire.ConsumeTag(message)
	if tagSize < 0 {
		return 0, 0, nil, tagSize
	}
	switch rest := message[tagSize:]; kind {
	case protowire.VarintType:
		value, size = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		body, size = protowire.ConsumeBytes(rest)
	default:
		size = protowire.ConsumeFieldValue(number, kind, rest)
	}
	if size < 0 {
		return 0, 0, nil, size
	}
	return protowire.EncodeTag(number, kind), value, body, tagSize + size
}
