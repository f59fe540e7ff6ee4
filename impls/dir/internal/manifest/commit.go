package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
)

// cleanupTimeout bounds the work that follows a commit or its failure.
const cleanupTimeout = 10 * time.Second

// commit writes base with some changes as the next version. It includes the
// compaction of an earlier try if that still fits, or else one that is due.
func (c *Catalog) commit(ctx context.Context, base *snapshot, changes View) error {
	fragments, err := changes.remaining(ctx)
	if err != nil {
		return err
	}
	if !c.compaction.fits(base) {
		c.discardCompaction(ctx)
		c.compaction = c.compact(ctx, base)
	}
	p, err := newPlan(ctx, c.compaction.apply(fragments), changes.added, base.escaped)
	if err != nil {
		return err
	}
	next := base.successor(p.escaped)
	staged := fsync.Staged(ctx)
	if err = c.stage(staged, base, next, p); err == nil {
		err = c.publish(staged, base, next)
	} else if errors.Is(err, storage.ErrUnknownOutcome) {
		// Whatever became of that file, no version names it.
		err = fmt.Errorf("%w, so nothing was committed: %s", storage.ErrUnavailable, err.Error())
	}

	// A file that no version names may be another writer's commit in flight, so
	// only its writer can remove it, and only knowing that it lost.
	compacted := c.compaction.keys(c.dataset)
	if err != nil && !errors.Is(err, storage.ErrUnknownOutcome) {
		c.remove(ctx, without(next.keys(c.dataset), append(base.keys(c.dataset), compacted...)))
		return err
	}
	c.compaction = nil
	if err == nil {
		c.head.install(base, next)
		// No version will name a compaction that this commit merged again, or emptied.
		c.remove(ctx, without(compacted, next.keys(c.dataset)))
		c.sweepIfDue(ctx, next)
	}
	return err
}

// successor starts the version after s, without fragments.
func (s *snapshot) successor(escaped bool) *snapshot {
	m := proto.CloneOf(s.manifest)
	for _, f := range m.Fragments {
		m.MaxFragmentId = new(max(m.GetMaxFragmentId(), uint32(f.Id)))
	}
	m.Fragments = nil
	// Old Lance writers would act on these, and delete version files.
	maps.DeleteFunc(m.Config, func(key, _ string) bool { return strings.HasPrefix(key, "lance.auto_cleanup.") })
	if escaped && !s.escaped {
		if m.TableMetadata == nil {
			m.TableMetadata = map[string]string{}
		}
		m.TableMetadata[readerFlagsKey] = strconv.Itoa(flagEscapedIDs)
		m.TableMetadata[writerFlagsKey] = strconv.Itoa(flagEscapedIDs)
	}
	return &snapshot{version: s.version.Next(), manifest: m, schema: s.schema, escaped: escaped}
}

// stage writes the plan's files. It adds each fragment to next even if its
// write fails, so that the caller can remove whatever may have been written.
func (c *Catalog) stage(ctx context.Context, base, next *snapshot, p *plan) (err error) {
	for _, f := range p.kept {
		if f.unnumbered {
			if err := next.number(f.entry); err != nil {
				return err
			}
		}
		if f.unsaved {
			f.entry = proto.CloneOf(f.entry)
			f.entry.DeletionFile, err = c.dataset.WriteDeletions(ctx, f.entry.Id, base.version.Number, f.deleted)
		}
		f.unnumbered, f.unsaved = false, false
		if next.fragments = append(next.fragments, f); err != nil {
			return err
		}
	}
	files := map[*tablepb.DataFile][]byte{}
	entry, err := p.encode(ctx, base, func(file *tablepb.DataFile, data []byte) error {
		files[file] = slices.Clone(data)
		return nil
	})
	if err != nil || entry == nil {
		return err
	}
	if err := next.number(entry); err != nil {
		return err
	}
	seg, err := next.newSegment(entry, func(file *tablepb.DataFile) (*datafile.File, error) { return datafile.Parse(files[file]) })
	if err != nil {
		return err
	}
	next.fragments = append(next.fragments, fragment{segment: seg, entry: entry})
	for file, data := range files {
		if err := c.putData(ctx, file, data); err != nil {
			return err
		}
	}
	return nil
}

// putData stores a new fragment's file, which nothing reads until a version names it.
func (c *Catalog) putData(ctx context.Context, file *tablepb.DataFile, data []byte) error {
	return c.dataset.Store.Put(ctx, dataKey(c.dataset, file), data)
}

// number gives a fragment the next id.
func (s *snapshot) number(entry *tablepb.Fragment) error {
	if last := s.manifest.MaxFragmentId; last != nil {
		entry.Id = uint64(*last) + 1
	}
	if entry.Id > math.MaxUint32 {
		return fmt.Errorf("%s has used up its fragment ids; one write by Lance resets them: %w", Name, errors.ErrUnsupported)
	}
	s.manifest.MaxFragmentId = new(uint32(entry.Id))
	return nil
}

// publish records the commit as an Overwrite, as Lance does its own: an old
// Lance writer would rebase over an Append, and could double an id.
func (c *Catalog) publish(ctx context.Context, base, next *snapshot) error {
	m := next.manifest
	for _, f := range next.fragments {
		m.Fragments = append(m.Fragments, f.entry)
	}
	slices.SortFunc(m.Fragments, func(a, b *tablepb.Fragment) int { return cmp.Compare(a.Id, b.Id) })
	txn := table.NewTransaction(base.version.Number)
	txn.Operation = &tablepb.Transaction_Overwrite_{Overwrite: &tablepb.Transaction_Overwrite{
		Fragments: m.Fragments, Schema: m.Fields, SchemaMetadata: m.SchemaMetadata,
	}}
	// The indices are left out: they would not cover the new rows.
	return c.dataset.Commit(ctx, next.version, m, nil, txn)
}

// without removes from keys those that are among others.
func without(keys, others []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(others, key) })
}

func (c *Catalog) remove(ctx context.Context, keys []string) {
	if len(keys) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := c.dataset.Store.Delete(ctx, keys...); err != nil {
		c.options.Logger.WarnContext(ctx, "unused files of the catalog were not removed", "error", err)
	}
}
