// Package dataset answers the operations that concern a table's dataset rather
// than its entry in a catalog: schema, statistics, versions, tags, branches,
// indices and the changes that touch only metadata.
//
// The dataset on storage is the only truth about these, so they are written
// once, for every kind of catalog, over a [Resolver].
package dataset

import (
	"context"
	"errors"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
)

// A Table is where a catalog says that a table's dataset is, or will be.
type Table struct {
	Location storage.Location

	// Store has Location as its root.
	Store storage.Store
}

// A Resolver finds a table by its id. It returns the catalog's own error if
// there is no such table.
type Resolver func(ctx context.Context, id []string) (Table, error)

func (t Table) main() table.Dataset { return table.Dataset{Store: t.Store} }

// DescribeOptions are the options of DescribeTable that [Describe] adds to
// those of a catalog that never opens a dataset.
var DescribeOptions = []string{"load_detailed_metadata", "version", "tag", "branch"}

// An operation is a handler that is yet to be given its resolver.
type operation struct {
	name     string
	register func(*lancens.Backend, Resolver)
}

// op adapts a method of [Table] to a handler for the table that the call names.
func op[Req, Resp any](name string, method func(Table, context.Context, *Req) (*Resp, error), options ...string) operation {
	return operation{name, func(b *lancens.Backend, resolve Resolver) {
		b.Handle(name, func(ctx context.Context, req *Req) (*Resp, error) {
			id := lancens.CallFrom(ctx).ID()
			if name == lancens.OpDescribeTransaction {
				if id = id[:len(id)-1]; len(id) == 0 {
					return nil, invalid("id: it must be a table's id, followed by a transaction's UUID or a version")
				}
			}
			t, err := resolve(ctx, id)
			if err != nil {
				return nil, err
			}
			return method(t, ctx, req)
		}, options...)
	}}
}

func reads() []operation {
	return []operation{
		op(lancens.OpGetTableStats, Table.stats, "branch"),
		op(lancens.OpCountTableRows, Table.countRows, "version", "branch"),
		op(lancens.OpListTableVersions, Table.listVersions, "branch", "page_token", "limit", "descending"),
		op(lancens.OpDescribeTableVersion, Table.describeVersion, "version", "branch"),
		op(lancens.OpListTableTags, Table.listTags, "page_token", "limit"),
		op(lancens.OpGetTableTagVersion, Table.tagVersion),
		op(lancens.OpListTableBranches, Table.listBranches, "page_token", "limit"),
		op(lancens.OpListTableIndices, Table.listIndices, "version", "branch", "page_token", "limit"),
		op(lancens.OpDescribeTransaction, Table.describeTransaction),
	}
}

func writes() []operation {
	return []operation{
		op(lancens.OpCreateTableTag, Table.createTag, "branch"),
		op(lancens.OpUpdateTableTag, Table.updateTag, "branch"),
		op(lancens.OpDeleteTableTag, Table.deleteTag),
		op(lancens.OpCreateTableBranch, Table.createBranch, "from_branch", "from_version"),
		op(lancens.OpDeleteTableBranch, Table.deleteBranch),
		op(lancens.OpRestoreTable, Table.restore, "branch"),
		op(lancens.OpAlterTableAddColumns, Table.addColumns, "branch"),
		op(lancens.OpAlterTableAlterColumns, Table.alterColumns, "branch", "rename"),
		op(lancens.OpAlterTableDropColumns, Table.dropColumns, "branch"),
		op(lancens.OpUpdateFieldMetadata, Table.updateFieldMetadata, "branch", "replace"),
		op(lancens.OpUpdateTableSchemaMetadata, Table.updateSchemaMetadata, "branch"),
	}
}

func managedWrites() []operation {
	return []operation{
		op(lancens.OpCreateTableVersion, Table.createVersion, "branch", "manifest_size", "e_tag", "naming_scheme"),
		op(lancens.OpBatchDeleteTableVersions, Table.deleteVersions, "branch"),
	}
}

// HandleReads registers the operations that only read a dataset.
func HandleReads(b *lancens.Backend, resolve Resolver) {
	for _, o := range reads() {
		o.register(b, resolve)
	}
	b.Refuse(lancens.OpCountTableRows, "it takes a scan of the rows; count them with Lance", "predicate")
}

// EmulateReads marks as emulated what [HandleReads] has registered, and the
// options of DescribeTable and TableExists that open the dataset.
func EmulateReads(b *lancens.Backend, reason string) { markReads(b.Emulate, reason) }

// RefuseReads gives the reason why all that [EmulateReads] would mark is unsupported.
func RefuseReads(b *lancens.Backend, reason string) { markReads(b.Refuse, reason) }

func markReads(mark func(name, reason string, options ...string), reason string) {
	for _, o := range reads() {
		mark(o.name, reason)
	}
	mark(lancens.OpDescribeTable, reason, DescribeOptions...)
	mark(lancens.OpTableExists, reason, "version")
}

// HandleWrites registers the operations that change a dataset. With managed
// versioning those include committing a writer's manifest and deleting versions.
func HandleWrites(b *lancens.Backend, resolve Resolver, managedVersioning bool) {
	for _, o := range writes() {
		o.register(b, resolve)
	}
	for _, o := range managedWrites() {
		if managedVersioning {
			o.register(b, resolve)
		} else {
			b.Refuse(o.name, "managed versioning is off; set table_version_tracking_enabled=true")
		}
	}
	const rewrites = "it would write data files; do it with Lance"
	b.Emulate(lancens.OpAlterTableAddColumns, "only a null, such as CAST(NULL AS bigint); any other value would write data files", "expression")
	b.Refuse(lancens.OpAlterTableAddColumns, rewrites, "computed", "virtual_column")
	b.Emulate(lancens.OpAlterTableAlterColumns, "only true; ruling out nulls takes a scan of the rows", "nullable")
	b.Refuse(lancens.OpAlterTableAlterColumns, rewrites, "data_type", "virtual_column")
	b.Refuse(lancens.OpAlterTableBackfillColumns, rewrites)
	b.Refuse(lancens.OpBatchCreateTableVersions, "commits to several datasets can't be atomic; call create_table_version for each")
}

// RefuseWrites gives the reason why all that [HandleWrites] registers is unsupported.
func RefuseWrites(b *lancens.Backend, reason string) {
	for _, o := range append(writes(), managedWrites()...) {
		b.Refuse(o.name, reason)
	}
}

func invalid(format string, args ...any) error {
	return lancens.Errorf(lancens.ErrInvalidInput, format, args...)
}

// halfDone marks the failure of a call that may have changed something already.
func halfDone(err error) error {
	if err == nil || errors.Is(err, lancens.ErrUnknownOutcome) {
		return err
	}
	return lancens.Errorf(lancens.CodeOf(err), "%w: %w", lancens.ErrUnknownOutcome, err)
}

func unsupported(format string, args ...any) error {
	return lancens.Errorf(lancens.ErrUnsupported, format, args...)
}
