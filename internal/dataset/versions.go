package dataset

import (
	"context"
	"errors"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
)

// storePath returns the path by which Lance's object store knows a key of the table.
func (t Table) storePath(key string) string { return path.Join(t.Location.Key(), key) }

func (t Table) tableVersion(entry table.Entry) lancens.TableVersion {
	v := lancens.TableVersion{
		Version:      int64(entry.Number),
		ManifestPath: t.storePath(entry.Key),
		ManifestSize: entry.Size,
		ETag:         entry.ETag,
	}
	if !entry.Modified.IsZero() {
		v.TimestampMillis = entry.Modified.UnixMilli()
	}
	return v
}

// listVersions reads storage and keeps no list of its own, because some engines
// commit straight to storage even under managed versioning.
func (t Table) listVersions(ctx context.Context, req *lancens.ListTableVersionsRequest) (*lancens.ListTableVersionsResponse, error) {
	b, err := t.branch(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	entries, last, err := b.page(ctx, req)
	if err != nil {
		return nil, err
	}
	resp := new(lancens.ListTableVersionsResponse)
	if last != nil {
		resp.PageToken = strconv.FormatUint(last.Number, 10)
	}
	for _, entry := range entries {
		resp.Versions = append(resp.Versions, t.tableVersion(entry))
	}
	return resp, nil
}

// page returns the versions that a request asks for and, if more follow, the last of them.
func (b branch) page(ctx context.Context, req *lancens.ListTableVersionsRequest) (_ []table.Entry, last *table.Version, _ error) {
	if req.PageToken == "" && req.Descending && req.Limit > 0 && req.Limit < math.MaxInt16 {
		// This is how a writer asks for the latest version.
		entries, err := b.NewestEntries(ctx, req.Limit+1)
		if len(entries) > req.Limit {
			entries, last = entries[:req.Limit], &entries[req.Limit-1].Version
		}
		return entries, last, err
	}
	versions, err := b.versionsAfter(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	if req.Limit > 0 && len(versions) > req.Limit {
		versions, last = versions[:req.Limit], &versions[req.Limit-1]
	}
	entries, err := b.Entries(ctx, versions)
	return entries, last, err
}

// versionsAfter returns the versions that follow the request's token, in its order.
func (b branch) versionsAfter(ctx context.Context, req *lancens.ListTableVersionsRequest) ([]table.Version, error) {
	versions, err := b.Versions(ctx)
	if req.Descending {
		slices.Reverse(versions)
	}
	if err != nil || req.PageToken == "" {
		return versions, err
	}
	last, err := strconv.ParseUint(req.PageToken, 10, 64)
	if err != nil {
		return nil, invalid("page_token: %.40q did not come from a list of versions", req.PageToken)
	}
	return slices.DeleteFunc(versions, func(v table.Version) bool {
		return v.Number == last || v.Number > last == req.Descending
	}), nil
}

func (t Table) describeVersion(ctx context.Context, req *lancens.DescribeTableVersionRequest) (*lancens.DescribeTableVersionResponse, error) {
	b, err := t.branch(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	number := req.Version
	if number == 0 {
		latest, err := b.version(ctx, 0)
		if errors.Is(err, errOnlyDeclared) {
			return nil, lancens.Errorf(lancens.ErrTableVersionNotFound, "%w", errOnlyDeclared)
		}
		if err != nil {
			return nil, err
		}
		number = int64(latest.Number)
	}
	entry, err := b.entry(ctx, number)
	if err != nil {
		return nil, err
	}
	return &lancens.DescribeTableVersionResponse{Version: t.tableVersion(entry)}, nil
}
