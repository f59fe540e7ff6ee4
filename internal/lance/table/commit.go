package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"
	"uuid"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
)

// ErrConflict means that another writer took the version, and that this commit
// has certainly not happened.
var ErrConflict = errors.New("another writer committed first")

// settleTimeout bounds the read that tells whether a failed write took effect.
const settleTimeout = 10 * time.Second

// NewManifest starts the manifest of a new dataset, whose data files have a
// format version such as "2.1".
func NewManifest(fields []*tablepb.Field, format string) *tablepb.Manifest {
	return &tablepb.Manifest{
		Fields:     fields,
		DataFormat: &tablepb.DataFormat{FileFormat: "lance", Version: format},
		// Lance repairs what it takes to be the work of its releases before 1.0,
		// so this is the oldest release whose output ours matches.
		WriterVersion: &tablepb.WriterVersion{Library: "lancens", Version: "1.0.0"},
	}
}

// NewTransaction starts a transaction against a version. The caller sets its operation.
func NewTransaction(readVersion uint64) *tablepb.Transaction {
	return &tablepb.Transaction{ReadVersion: readVersion, Uuid: uuid.NewV4().String()}
}

// Commit makes m version v of the dataset, as [Dataset.Publish] does. The
// indices may be nil.
//
// It sets the number and time of m, the flags that follow from its contents,
// and what [Encode] sets. The rest is written as it is, unknown fields included.
// So is the writer's version: it tells Lance which old faults the dataset may
// have, and a commit here repairs none.
func (d Dataset) Commit(ctx context.Context, v Version, m *tablepb.Manifest, indices *tablepb.IndexSection, txn *tablepb.Transaction) error {
	m.Version, m.Timestamp, m.Tag = v.Number, timestamppb.Now(), txn.Tag
	deriveFlags(m)
	file, err := Encode(m, indices, txn)
	if err != nil {
		return err
	}
	return d.Publish(ctx, v, file)
}

// Publish writes a manifest's file as version v, if that version is free. The
// caller makes sure that v follows the latest version.
//
// An error that matches [storage.ErrUnknownOutcome] leaves open whether the
// commit happened, so the files that it names must stay. After any other error,
// such as [ErrConflict], it did not.
func (d Dataset) Publish(ctx context.Context, v Version, file []byte) error {
	err := d.create(ctx, d.ManifestKey(v), file)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("version %d: %w", v.Number, ErrConflict)
	}
	return err
}

// create is the store's Create for bytes that no other writer would produce. It
// reads back after a refusal too: a request that is sent again collides with itself.
func (d Dataset) create(ctx context.Context, key string, file []byte) error {
	err := d.Store.Create(ctx, key, file)
	if !errors.Is(err, fs.ErrExist) && !errors.Is(err, storage.ErrUnknownOutcome) || errors.Is(err, storage.ErrNotDurable) {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	stored, readErr := d.ReadFile(ctx, key)
	switch {
	case readErr != nil:
		// The causes are given as text, since neither "exists" nor "absent" is known to hold.
		return fmt.Errorf("%w: %s; reading it back: %s", storage.ErrUnknownOutcome, err.Error(), readErr.Error())
	case bytes.Equal(stored, file):
		return nil
	}
	return &fs.PathError{Op: "create", Path: key, Err: fs.ErrExist}
}
