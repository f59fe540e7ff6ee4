package dataset

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/RoaringBitmap/roaring/v2"
	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/internal/page"
)

// Lance keeps some state of its own as indices of these names.
const (
	fragmentReuseIndex = "__lance_frag_reuse"
	memWALIndex        = "__lance_mem_wal"
)

func isSystemIndex(index *tablepb.Index) bool {
	return index.Name == fragmentReuseIndex || index.Name == memWALIndex
}

// userIndices returns the segments of each index that a user made, by its name.
func userIndices(m *table.Manifest) (map[string][]*tablepb.Index, error) {
	section, err := m.Indices()
	if err != nil {
		return nil, err
	}
	indices := map[string][]*tablepb.Index{}
	for _, segment := range section.GetIndices() {
		if !isSystemIndex(segment) {
			indices[segment.Name] = append(indices[segment.Name], segment)
		}
	}
	return indices, nil
}

func (t Table) listIndices(ctx context.Context, req *lancens.ListTableIndicesRequest) (*lancens.ListTableIndicesResponse, error) {
	s, err := t.counted(ctx, req.Branch, req.Version)
	if err != nil {
		return nil, err
	}
	indices, err := userIndices(s.Manifest)
	if err != nil {
		return nil, err
	}
	columns, err := parseSchema(s.Fields)
	if err != nil {
		return nil, err
	}
	// After a compaction that put off the remapping of indices, their bitmaps
	// name fragments that are gone, and don't tell which rows they cover.
	all, _ := s.Indices()
	countable := !slices.ContainsFunc(all.GetIndices(), func(i *tablepb.Index) bool { return i.Name == fragmentReuseIndex })

	names, token := page.Of(slices.Sorted(maps.Keys(indices)), req.PageToken, req.Limit)
	resp := &lancens.ListTableIndicesResponse{PageToken: token}
	for _, name := range names {
		index, err := describeIndex(indices[name], columns)
		if err == nil {
			err = countIndexed(&index, indices[name], s.Counts, countable)
		}
		if err != nil {
			return nil, fmt.Errorf("index %q: %w", name, err)
		}
		resp.Indexes = append(resp.Indexes, index)
	}
	return resp, nil
}

func describeIndex(segments []*tablepb.Index, columns schema) (lancens.IndexContent, error) {
	first := segments[0]
	id := first.Uuid.GetUuid()
	if len(id) != len(uuid.UUID{}) {
		return lancens.IndexContent{}, fmt.Errorf("%w: the UUID of the index %q has %d bytes", table.ErrCorrupt, first.Name, len(id))
	}
	index := lancens.IndexContent{
		IndexName:    first.Name,
		IndexUUID:    uuid.UUID(id).String(),
		Columns:      []string{},
		Status:       "SUCCEEDED",
		IndexType:    indexType(first),
		TypeURL:      first.IndexDetails.GetTypeUrl(),
		NumSegments:  len(segments),
		IndexVersion: new(int(first.GetIndexVersion())),
		SizeBytes:    indexSize(segments),
	}
	for _, field := range first.Fields[:max(0, len(first.Fields)-len(first.CoveringFields))] {
		c := columns.byID[field]
		if c == nil || c.isRoot() {
			return index, fmt.Errorf("%w: the schema has no field %d", table.ErrCorrupt, field)
		}
		index.Columns = append(index.Columns, c.path())
	}
	for _, segment := range segments {
		created := time.UnixMilli(int64(segment.GetCreatedAt())).UTC()
		if segment.CreatedAt != nil && (index.CreatedAt.IsZero() || created.Before(index.CreatedAt)) {
			index.CreatedAt = created
		}
	}
	return index, nil
}

// indexSize is nil if the writer of some segment didn't record its files.
func indexSize(segments []*tablepb.Index) *int64 {
	var size int64
	for _, segment := range segments {
		if len(segment.Files) == 0 {
			return nil
		}
		for _, file := range segment.Files {
			size += int64(file.SizeBytes)
		}
	}
	return &size
}

// countIndexed sets the index's row counts, if its bitmaps tell them. They do
// if they are known to be current, or if they cover every fragment.
func countIndexed(index *lancens.IndexContent, segments []*tablepb.Index, counts []table.Count, current bool) error {
	covered := roaring.New()
	for _, segment := range segments {
		if len(segment.FragmentBitmap) == 0 {
			return nil
		}
		fragments, err := table.DecodeBitmap(segment.FragmentBitmap)
		if err != nil {
			return err
		}
		covered.Or(fragments)
	}
	var indexed, unindexed int64
	for _, c := range counts {
		if covered.Contains(uint32(c.Fragment)) {
			indexed += int64(c.Live)
		} else {
			unindexed += int64(c.Live)
		}
	}
	if current || unindexed == 0 {
		index.NumIndexedRows, index.NumUnindexedRows = &indexed, &unindexed
	}
	return nil
}

// indexType names the kind of an index as Lance does: "BTree", "IVF_PQ".
func indexType(index *tablepb.Index) string {
	url := index.IndexDetails.GetTypeUrl()
	kind, ok := strings.CutSuffix(url[strings.LastIndexAny(url, "./")+1:], "IndexDetails")
	if !ok {
		return "Unknown"
	}
	var details tablepb.VectorIndexDetails
	if encoded := index.IndexDetails.Value; kind != "Vector" || len(encoded) == 0 || proto.Unmarshal(encoded, &details) != nil {
		return kind
	}
	kind = "IVF_"
	if details.Hnsw != nil {
		kind += "HNSW_"
	}
	switch {
	case details.GetPq() != nil:
		return kind + "PQ"
	case details.GetSq() != nil:
		return kind + "SQ"
	case details.GetRq() != nil:
		return kind + "RQ"
	}
	return kind + "FLAT"
}
