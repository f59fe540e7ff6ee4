package dataset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// createVersion commits a manifest that a writer has staged.
func (t Table) createVersion(ctx context.Context, req *lancens.CreateTableVersionRequest) (*lancens.CreateTableVersionResponse, error) {
	b, err := t.branchFolder(req.Branch)
	if err != nil {
		return nil, err
	}
	key, err := t.stagedKey(b, req.ManifestPath)
	if err != nil {
		return nil, err
	}
	file, err := t.main().ReadFile(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		// The repeat of a call that worked finds its manifest moved. A conflict
		// makes Lance look whether the version is its own.
		if _, err := b.entry(ctx, req.Version); !errors.Is(err, lancens.ErrTableVersionNotFound) {
			return nil, cmp.Or(err, versionTaken(req.Version))
		}
		return nil, invalid("manifest_path: there is no file at %q", req.ManifestPath)
	}
	if err != nil {
		return nil, err
	}
	v, err := t.publish(ctx, b, req, file)
	if err != nil {
		return nil, err
	}
	// The commit stands, whatever becomes of the rest.
	_ = t.Store.Delete(ctx, key)
	_ = b.WriteHint(fsync.Volatile(ctx), v.Number)
	object, err := t.Store.Stat(ctx, b.ManifestKey(v))
	if err != nil {
		object = storage.Object{Key: b.ManifestKey(v), Size: int64(len(file))}
	}
	return &lancens.CreateTableVersionResponse{Version: new(t.tableVersion(table.Entry{Version: v, Object: object}))}, nil
}

// stagedKey confines a staged manifest to the folder of the branch's manifests.
// The file is deleted after the commit, so it must not be one of those.
func (t Table) stagedKey(b branch, manifestPath string) (string, error) {
	folder := b.Key(table.VersionsFolder)
	dir, name := path.Split(strings.TrimPrefix(manifestPath, "/"))
	if dir != t.storePath(folder)+"/" || name == "." || !fs.ValidPath(name) || strings.Contains(name, `\`) {
		return "", invalid("manifest_path: %q is not a file in %q", manifestPath, t.storePath(folder))
	}
	if _, committed := table.ParseName(strings.ToLower(name)); committed {
		return "", invalid("manifest_path: %q is the name of a committed version, not of a staged one", name)
	}
	return folder + "/" + name, nil
}

// publish checks a staged manifest and makes it the requested version. It is no
// error if that version has these very bytes already.
func (t Table) publish(ctx context.Context, b branch, req *lancens.CreateTableVersionRequest, file []byte) (table.Version, error) {
	m, err := table.Decode(file)
	switch {
	case err != nil:
		return table.Version{}, invalid("manifest_path: %w", err)
	case req.ManifestSize != 0 && req.ManifestSize != int64(len(file)):
		return table.Version{}, invalid("manifest_size: the staged manifest has %d bytes, not %d", len(file), req.ManifestSize)
	}
	next, err := t.nextVersion(ctx, b, req)
	if err != nil {
		return next, err
	}
	v := table.Version{Number: uint64(req.Version), Naming: next.Naming}
	switch {
	case v.Number < next.Number:
		stored, err := t.main().ReadFile(ctx, b.ManifestKey(v))
		if err == nil && !bytes.Equal(stored, file) {
			return v, versionTaken(req.Version)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return v, err
		}
		fallthrough
	case v.Number > next.Number:
		return v, lancens.Errorf(lancens.ErrConcurrentModification, "the next version is %d, not %d", next.Number, v.Number)
	case m.Version != v.Number:
		return v, invalid("manifest_path: it is the manifest of version %d, not %d", m.Version, v.Number)
	case refName(m.Branch) != b.name:
		return v, invalid("manifest_path: it is a manifest of the branch %q", cmp.Or(m.GetBranch(), table.MainBranch))
	}
	if err = b.Publish(ctx, v, file); errors.Is(err, table.ErrConflict) {
		err = versionTaken(req.Version)
	}
	return v, err
}

// nextVersion returns the only version that a commit may take. The request
// chooses the naming only of the first: Lance can't read a mix.
func (t Table) nextVersion(ctx context.Context, b branch, req *lancens.CreateTableVersionRequest) (table.Version, error) {
	first := table.Version{Number: 1}
	if req.NamingScheme == "V1" {
		first.Naming = table.V1
	}
	latest, err := b.Latest(ctx)
	empty := errors.Is(err, table.ErrNoVersion)
	if err != nil && !empty {
		return first, err
	}
	if b.name != "" {
		record, err := t.branchRecord(ctx, b.name)
		switch {
		case err == nil:
			first.Number = record.ParentVersion
		case empty && errors.Is(err, lancens.ErrTableBranchNotFound) && req.Version > 0:
			// Lance commits a branch's first version before it records the branch.
			first.Number = uint64(req.Version)
		default:
			return first, err
		}
	}
	if empty {
		return first, nil
	}
	return latest.Next(), nil
}

func versionTaken(number int64) error {
	return lancens.Errorf(lancens.ErrConcurrentModification, "version %d has already been committed", number)
}

// deleteVersions removes manifests, unless one of them has to stay. The files
// that only they named are left to Lance's clean-up.
func (t Table) deleteVersions(ctx context.Context, req *lancens.BatchDeleteTableVersionsRequest) (*lancens.BatchDeleteTableVersionsResponse, error) {
	b, err := t.branch(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	versions, err := b.Versions(ctx)
	if err != nil {
		return nil, err
	}
	doomed, err := inRanges(versions, req.Ranges)
	if err != nil || len(doomed) == 0 {
		return &lancens.BatchDeleteTableVersionsResponse{}, err
	}
	needed, err := t.dependents(ctx, b)
	if err != nil {
		return nil, err
	}
	// A feature that is unknown here may have its own way of keeping versions.
	head, err := b.ReadSummary(ctx, versions[len(versions)-1])
	if err != nil {
		return nil, err
	}
	if err := table.CheckWrite(head.Manifest.Manifest, readable); err != nil {
		return nil, err
	}
	latest := head.Version
	keys := make([]string, len(doomed))
	for i, v := range doomed {
		if v.Number == latest {
			return nil, invalid("version %d is the latest, and can't be deleted", v.Number)
		}
		if dependent, ok := needed[v.Number]; ok {
			return nil, invalid("version %d can't be deleted while %s needs it", v.Number, dependent)
		}
		keys[i] = b.ManifestKey(v)
	}
	// Lance searches upwards from the hint, and would take a gap for the end.
	if err := b.WriteHint(ctx, latest); err != nil {
		return nil, err
	}
	if err := t.Store.Delete(ctx, keys...); err != nil {
		return nil, halfDone(err)
	}
	return &lancens.BatchDeleteTableVersionsResponse{DeletedCount: int64(len(keys))}, nil
}

// inRanges returns those of the sorted versions that lie in some range.
func inRanges(versions []table.Version, ranges []lancens.VersionRange) ([]table.Version, error) {
	position := func(number int64) int {
		// A negative number, which means "through the latest", wraps past them all.
		i, _ := slices.BinarySearchFunc(versions, uint64(number), func(v table.Version, n uint64) int { return cmp.Compare(v.Number, n) })
		return i
	}
	var found []table.Version
	done := 0
	byStart := func(a, b lancens.VersionRange) int { return cmp.Compare(a.StartVersion, b.StartVersion) }
	for _, r := range slices.SortedFunc(slices.Values(ranges), byStart) {
		if r.EndVersion >= 0 && r.EndVersion < r.StartVersion {
			return nil, invalid("ranges: %d to %d ends before it starts", r.StartVersion, r.EndVersion)
		}
		if start, end := max(done, position(r.StartVersion)), position(r.EndVersion); start < end {
			found, done = append(found, versions[start:end]...), end
		}
	}
	return found, nil
}

// dependents names, by version, a tag or another branch that needs that version of b.
func (t Table) dependents(ctx context.Context, b branch) (map[uint64]string, error) {
	tags, err := t.main().Tags().All(ctx)
	if err != nil {
		return nil, err
	}
	branches, err := t.main().Branches().All(ctx)
	if err != nil {
		return nil, err
	}
	needed := map[uint64]string{}
	for name, tag := range tags {
		if refName(tag.Branch) == b.name {
			needed[tag.Version] = fmt.Sprintf("the tag %q", name)
		}
	}
	for name, record := range branches {
		if refName(record.ParentBranch) == b.name {
			needed[record.ParentVersion] = fmt.Sprintf("the branch %q", name)
		}
	}
	return needed, nil
}
