package dataset

import (
	"context"
	"errors"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
)

// NeedsStorage reports whether [Describe] opens the dataset.
func NeedsStorage(req *lancens.DescribeTableRequest) bool {
	return req.LoadDetailedMetadata || req.CheckDeclared || req.Tag != "" || refName(&req.Branch) != ""
}

// Describe completes the answer of any kind of catalog, which has set what it holds
// itself: the location, properties and storage options. The id is the table's as
// stored. Open is called only if the request asks something of the dataset.
func Describe(ctx context.Context, id []string, req *lancens.DescribeTableRequest, resp *lancens.DescribeTableResponse, open func() (Table, error)) error {
	last := len(id) - 1
	resp.Namespace, resp.Table = slices.Clone(id[:last]), id[last]
	if req.WithTableURI {
		resp.TableURI = resp.Location
	}
	if !NeedsStorage(req) {
		return nil
	}
	t, err := open()
	if err != nil {
		return err
	}
	return t.describe(ctx, req, resp)
}

// describe adds what the request asks of the dataset.
//
// A table that is only declared gets neither version nor schema: engines take
// those as the sign that it has been written.
func (t Table) describe(ctx context.Context, req *lancens.DescribeTableRequest, resp *lancens.DescribeTableResponse) error {
	branchName, number := req.Branch, req.Version
	if req.Tag != "" {
		tag, err := t.tag(ctx, req.Tag)
		if err != nil {
			return err
		}
		branchName, number = refName(tag.Branch), int64(tag.Version)
	}
	if !req.LoadDetailedMetadata {
		if _, err := t.branch(ctx, branchName); err != nil || !req.CheckDeclared {
			return err
		}
		exists, err := t.main().Exists(ctx)
		resp.IsOnlyDeclared = new(!exists)
		return err
	}

	s, err := t.summary(ctx, branchName, number)
	resp.IsOnlyDeclared = new(errors.Is(err, errOnlyDeclared))
	if *resp.IsOnlyDeclared {
		return nil
	}
	if err != nil {
		return err
	}
	if resp.Schema, err = jsonSchema(s.Fields, s.SchemaMetadata); err != nil {
		return err
	}
	resp.Version, resp.Metadata = int64(s.Version), s.TableMetadata
	if !s.Uncounted {
		_, deleted := s.Rows()
		resp.Stats = &lancens.TableBasicStats{NumDeletedRows: int(deleted), NumFragments: len(s.Counts)}
	}
	return nil
}

// CheckVersion returns [lancens.ErrTableVersionNotFound] unless the main branch
// has the version.
func (t Table) CheckVersion(ctx context.Context, number int64) error {
	_, err := branch{Dataset: t.main()}.entry(ctx, number)
	return err
}

func (t Table) countRows(ctx context.Context, req *lancens.CountTableRowsRequest) (*lancens.CountTableRowsResponse, error) {
	s, err := t.counted(ctx, req.Branch, req.Version)
	if err != nil {
		return nil, err
	}
	live, _ := s.Rows()
	return &lancens.CountTableRowsResponse{Count: int64(live)}, nil
}

func (t Table) stats(ctx context.Context, req *lancens.GetTableStatsRequest) (*lancens.GetTableStatsResponse, error) {
	s, err := t.counted(ctx, req.Branch, 0)
	if err != nil {
		return nil, err
	}
	indices, err := userIndices(s.Manifest)
	if err != nil {
		return nil, err
	}
	size, err := t.dataSize(ctx, s)
	if err != nil {
		return nil, err
	}
	live, _ := s.Rows()
	return &lancens.GetTableStatsResponse{
		TotalBytes:    size,
		NumRows:       int64(live),
		NumIndices:    int64(len(indices)),
		FragmentStats: fragmentStats(s),
	}, nil
}

// dataSize adds up the sizes of a version's data files.
func (t Table) dataSize(ctx context.Context, s *table.Summary) (int64, error) {
	m, err := s.Full()
	if err != nil {
		return 0, err
	}
	var total int64
	for _, fragment := range m.Fragments {
		for _, file := range fragment.Files {
			total += int64(file.FileSizeBytes)
			if file.FileSizeBytes != 0 {
				continue
			}
			if file.BaseId != nil || m.Branch != nil {
				return 0, unsupported("version %d doesn't record the size of %s; the next commit by Lance adds it", m.Version, file.Path)
			}
			object, err := t.Store.Stat(ctx, table.DataFolder+"/"+file.Path)
			if err != nil {
				return 0, err
			}
			total += object.Size
		}
	}
	return total, nil
}

// fullFragment is the number of rows that Lance's compaction aims for.
const fullFragment = 1 << 20

func fragmentStats(s *table.Summary) lancens.FragmentStats {
	n := len(s.Counts)
	if n == 0 {
		return lancens.FragmentStats{}
	}
	lengths := make([]int64, n)
	for i, c := range s.Counts {
		lengths[i] = int64(c.Live)
	}
	slices.Sort(lengths)
	small, _ := slices.BinarySearch(lengths, fullFragment)
	live, _ := s.Rows()
	percentile := func(p int) int64 { return lengths[(n-1)*p/100] }
	return lancens.FragmentStats{
		NumFragments:      int64(n),
		NumSmallFragments: int64(small),
		Lengths: lancens.FragmentSummary{
			Min: lengths[0], Max: lengths[n-1], Mean: int64(live) / int64(n),
			P25: percentile(25), P50: percentile(50), P75: percentile(75), P99: percentile(99),
		},
	}
}
