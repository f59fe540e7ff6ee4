package dataset

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// commitAttempts is how often a commit may lose the race for a version.
const commitAttempts = 30

// A draft is a version, decoded in full, that is edited in place to become
// another. So all that an edit doesn't touch is carried over, known to us or not.
type draft struct {
	*table.Manifest
	at      table.Version // where it was read from
	indices *tablepb.IndexSection
	schema  schema
}

// checkOut opens a version for writing. Zero is the latest.
func (b branch) checkOut(ctx context.Context, number int64) (*draft, error) {
	v, err := b.version(ctx, number)
	if err != nil {
		return nil, err
	}
	d := &draft{at: v}
	if d.Manifest, err = b.Read(ctx, v); err != nil {
		return nil, b.versionError(v.Number, err)
	}
	if err := table.CheckWrite(d.Manifest.Manifest, writable); err != nil {
		return nil, err
	}
	if d.indices, err = d.Indices(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(d.indices.GetIndices(), func(i *tablepb.Index) bool { return i.Name == memWALIndex }) {
		return nil, unsupported("the dataset has a MemWAL, whose rows only Lance can keep in step with a commit")
	}
	d.schema, err = parseSchema(d.Fields)
	return d, err
}

// save commits a draft as version v of the branch.
func (b branch) save(ctx context.Context, v table.Version, d *draft, txn *tablepb.Transaction) error {
	if err := b.Commit(ctx, v, d.Manifest.Manifest, d.indices, txn); err != nil {
		return err
	}
	_ = b.WriteHint(fsync.Volatile(ctx), v.Number) // The commit stands without it.
	return nil
}

// An edit changes the draft of the latest version, and sets the operation that
// Lance would record for that change. Other writers resolve conflicts by it.
type edit func(d *draft, txn *tablepb.Transaction) error

// A receipt tells of a commit.
type receipt struct {
	version     int64
	transaction string
}

// commit adds a version to a branch. It never rebases: after a lost race it runs
// the edit, with all its checks, on the version that won.
func (t Table) commit(ctx context.Context, branchName string, change edit) (receipt, error) {
	pause := &backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, RandomizationFactor: 1, Multiplier: 1.5, MaxInterval: time.Second}
	done, err := backoff.Retry(ctx, func() (receipt, error) {
		done, err := t.tryCommit(ctx, branchName, change)
		if err != nil && !errors.Is(err, table.ErrConflict) {
			err = backoff.Permanent(err)
		}
		return done, err
	}, backoff.WithBackOff(pause), backoff.WithMaxTries(commitAttempts))
	if err = backoff.LastError(err); errors.Is(err, table.ErrConflict) {
		err = lancens.Errorf(lancens.ErrConcurrentModification, "other writers took the next version %d times in a row", commitAttempts)
	}
	return done, err
}

func (t Table) tryCommit(ctx context.Context, branchName string, change edit) (receipt, error) {
	b, err := t.branch(ctx, branchName)
	if err != nil {
		return receipt{}, err
	}
	d, err := b.checkOut(ctx, 0)
	if err != nil {
		return receipt{}, err
	}
	next, txn := d.at.Next(), table.NewTransaction(d.Version)
	if err := change(d, txn); err != nil {
		return receipt{}, err
	}
	return receipt{int64(next.Number), txn.Uuid}, b.save(ctx, next, d, txn)
}

func (t Table) restore(ctx context.Context, req *lancens.RestoreTableRequest) (*lancens.RestoreTableResponse, error) {
	b, err := t.branch(ctx, req.Branch)
	if err != nil {
		return nil, err
	}
	if req.Version == 0 {
		return nil, invalid("version: a value is required")
	}
	done, err := t.commit(ctx, req.Branch, func(d *draft, txn *tablepb.Transaction) error {
		old, err := b.checkOut(ctx, req.Version)
		if err != nil {
			return err
		}
		txn.Operation = &tablepb.Transaction_Restore_{Restore: &tablepb.Transaction_Restore{Version: old.Version}}
		return d.restore(old)
	})
	return &lancens.RestoreTableResponse{TransactionID: done.transaction}, err
}

// restore replaces the draft by an old version, but for what never goes back:
// the ids that have been handed out, and the features that can't be turned off.
func (d *draft) restore(old *draft) error {
	switch lost := d.WriterFeatureFlags &^ old.WriterFeatureFlags; {
	case lost&table.FlagStableRowIDs != 0:
		return invalid("version %d can't be restored: stable row ids were turned on after it", old.Version)
	case lost&table.FlagUniqueFieldIDs != 0:
		return invalid("version %d can't be restored: non-reusable field ids were turned on after it", old.Version)
	}
	const sticky = table.FlagMixedFileVersions | table.FlagManagedBlobs
	old.ReaderFeatureFlags |= d.ReaderFeatureFlags & sticky
	old.WriterFeatureFlags |= d.WriterFeatureFlags & sticky
	old.NextRowId = max(old.NextRowId, d.NextRowId)
	if d.MaxFragmentId != nil {
		old.MaxFragmentId = new(max(old.GetMaxFragmentId(), *d.MaxFragmentId))
	}
	if d.MaxAllocatedFieldId != nil {
		old.MaxAllocatedFieldId = new(max(old.GetMaxAllocatedFieldId(), *d.MaxAllocatedFieldId))
	}
	*d = *old
	return nil
}
