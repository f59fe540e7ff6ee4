package table

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/lancens/lancens/storage"
)

// Naming is how a dataset names its manifests. One dataset uses one scheme.
type Naming uint8

const (
	// V2 counts down from 2^64-1 in 20 digits, so the latest version lists first.
	V2 Naming = iota
	// V1 is the plain version number.
	V1
)

const (
	manifestSuffix = ".manifest"
	v2Digits       = 20
	hintName       = "latest_version_hint.json"
)

// A Version names one manifest of a dataset.
type Version struct {
	Number uint64
	Naming Naming
}

// Next returns the version that a commit on top of v takes.
func (v Version) Next() Version { return Version{v.Number + 1, v.Naming} }

// Name returns the name of the manifest's file.
func (v Version) Name() string {
	if v.Naming == V1 {
		return strconv.FormatUint(v.Number, 10) + manifestSuffix
	}
	// The top bit marks a detached version, so the difference has all 20 digits.
	return strconv.FormatUint(math.MaxUint64-v.Number, 10) + manifestSuffix
}

// ParseName is the inverse of [Version.Name]. It refuses the other files that
// lie among manifests: staged, temporary and detached ones, and the hint.
func ParseName(name string) (Version, bool) {
	digits, ok := strings.CutSuffix(name, manifestSuffix)
	if !ok {
		return Version{}, false
	}
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || digits[0] == '0' {
		return Version{}, false
	}
	v := Version{n, V1}
	if len(digits) == v2Digits {
		v = Version{math.MaxUint64 - n, V2}
	}
	return v, v.Number <= math.MaxInt64
}

// ManifestKey returns the store's key for a version's manifest.
func (d Dataset) ManifestKey(v Version) string {
	return d.Key(VersionsFolder + "/" + v.Name())
}

// ErrNoVersion means that nothing has been committed. It matches [fs.ErrNotExist].
var ErrNoVersion = fmt.Errorf("the dataset has no version: %w", fs.ErrNotExist)

// Latest finds the latest version, or returns [ErrNoVersion]. It lists, and
// trusts no hint, so a gap among the versions can't mislead it.
func (d Dataset) Latest(ctx context.Context) (Version, error) {
	newest, err := d.newest(ctx, 1, false)
	if err != nil {
		return Version{}, err
	}
	if len(newest) == 0 {
		return Version{}, ErrNoVersion
	}
	return newest[0].Version, nil
}

// NewestEntries returns up to n versions, the latest first. With V2 names that
// takes one short listing.
func (d Dataset) NewestEntries(ctx context.Context, n int) ([]Entry, error) {
	return d.newest(ctx, n, true)
}

func (d Dataset) newest(ctx context.Context, n int, attributes bool) ([]Entry, error) {
	entries, err := d.leading(ctx, n, attributes)
	if err != nil || len(entries) == 0 || entries[0].Naming == V2 {
		return entries, err
	}
	entries, _, err = d.list(ctx, 0, storage.ListOptions{Attributes: attributes})
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(b.Number, a.Number) })
	return entries[:min(n, len(entries))], err
}

// Versions lists every version, the oldest first.
func (d Dataset) Versions(ctx context.Context) ([]Version, error) {
	entries, _, err := d.list(ctx, 0, storage.ListOptions{})
	versions := versionsOf(entries)
	slices.SortFunc(versions, func(a, b Version) int { return cmp.Compare(a.Number, b.Number) })
	return versions, err
}

func versionsOf(entries []Entry) (versions []Version) {
	for _, entry := range entries {
		versions = append(versions, entry.Version)
	}
	return versions
}

// leading returns the n versions whose names sort first.
func (d Dataset) leading(ctx context.Context, n int, attributes bool) ([]Entry, error) {
	// Staged manifests sort first too, so the first listing leaves room for a few.
	const slack = 3
	entries, seen, err := d.list(ctx, n, storage.ListOptions{Limit: n + slack, Attributes: attributes})
	if err == nil && len(entries) < n && seen == n+slack {
		entries, _, err = d.list(ctx, n, storage.ListOptions{Attributes: attributes})
	}
	return entries, err
}

// list returns up to n versions, or all if n is 0, and how many files it saw.
func (d Dataset) list(ctx context.Context, n int, opts storage.ListOptions) (entries []Entry, seen int, err error) {
	folder := d.Key(VersionsFolder)
	opts.After = folder + "/0" // Hidden files sort before it.
	for object, err := range d.Store.List(ctx, folder, opts) {
		if err != nil {
			return nil, 0, err
		}
		seen++
		v, ok := ParseName(object.Key[len(folder)+1:])
		if !ok {
			continue
		}
		if len(entries) > 0 && entries[0].Naming != v.Naming {
			return nil, 0, corrupt("%s mixes V1 and V2 manifest names; finish migrating it with Lance's migrate_manifest_paths_v2", folder)
		}
		if entries = append(entries, Entry{v, object}); len(entries) == n {
			break
		}
	}
	return entries, seen, nil
}

// An Entry is a version with its manifest's file.
type Entry struct {
	Version
	storage.Object
}

// Entries describes the files of a run of versions, by listing only the stretch
// of names that they span. It leaves out any that no longer exist.
func (d Dataset) Entries(ctx context.Context, versions []Version) ([]Entry, error) {
	if len(versions) == 0 {
		return nil, nil
	}
	keys := make([]string, len(versions))
	for i, v := range versions {
		keys[i] = d.ManifestKey(v)
	}
	last, objects := slices.Max(keys), make(map[string]storage.Object, len(keys))
	opts := storage.ListOptions{After: strings.TrimSuffix(slices.Min(keys), manifestSuffix), Attributes: true}
	for object, err := range d.Store.List(ctx, d.Key(VersionsFolder), opts) {
		if err != nil {
			return nil, err
		}
		if objects[object.Key] = object; object.Key >= last {
			break
		}
	}
	entries := make([]Entry, 0, len(versions))
	for i, v := range versions {
		if object, ok := objects[keys[i]]; ok {
			entries = append(entries, Entry{v, object})
		}
	}
	return entries, nil
}

// Find looks a version up under either naming scheme.
func (d Dataset) Find(ctx context.Context, number uint64) (Entry, error) {
	v := Version{number, V2}
	object, err := d.Store.Stat(ctx, d.ManifestKey(v))
	if errors.Is(err, fs.ErrNotExist) {
		v.Naming = V1
		object, err = d.Store.Stat(ctx, d.ManifestKey(v))
	}
	return Entry{v, object}, err
}

// WriteHint records a committed version in the file from which Lance searches
// upwards on stores that list in no order. A missing hint does no harm, and nor
// does a stale one while there is no gap among the versions above it.
func (d Dataset) WriteHint(ctx context.Context, number uint64) error {
	return d.Store.Put(ctx, d.Key(VersionsFolder+"/"+hintName), fmt.Appendf(nil, `{"version":%d}`, number))
}

// ReadHint returns the version that the hint names, which may be stale or gone.
func (d Dataset) ReadHint(ctx context.Context) (uint64, error) {
	file, err := d.ReadFile(ctx, d.Key(VersionsFolder+"/"+hintName))
	if err != nil {
		return 0, err
	}
	var hint struct{ Version uint64 }
	if err := json.Unmarshal(file, &hint); err != nil {
		return 0, corrupt("%s: %v", hintName, err)
	}
	return hint.Version, nil
}
