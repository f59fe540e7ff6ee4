package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/dataset"
)

const (
	keyRoot            = "root"
	keyDatasetMetadata = "dataset_metadata_enabled"
	keyDropCheck       = "drop_check"

	checkCatalog   = "catalog"
	checkNamespace = "namespace"
	checkNone      = "none"

	defaultConcurrency = 32
)

var properties = []lancens.Property{
	{Key: keyRoot, Help: "The folder for new namespaces, and for new tables in a namespace that has no location."},
	{
		Key: keyDatasetMetadata, Type: lancens.TypeBool, Default: "false",
		Help: "Read schemas, statistics, versions, tags, branches and indices from the datasets.",
	},
	{
		Key: keyDropCheck, Values: []string{checkCatalog, checkNamespace, checkNone}, Default: checkCatalog,
		Help: "Where a drop looks for other tables that use the files, before it deletes them.",
	},
}

// Kind completes k with a driver. The result can be registered, or connected to
// directly.
//
// It adds the properties that all external catalogs have: root, storage.*,
// credential_vendor.*, dataset_metadata_enabled and drop_check. Like any
// [lancens.Kind.Open], open contacts no service.
func Kind(k lancens.Kind, open func(context.Context, *lancens.Config) (*Catalog, error)) lancens.Kind {
	k.Properties = slices.Concat(k.Properties, properties, access.Properties)
	k.Open = func(ctx context.Context, cfg *lancens.Config) (*lancens.Backend, error) {
		c, err := newConn(cfg)
		if err != nil {
			return nil, err
		}
		catalog, err := open(ctx, cfg)
		if err != nil {
			return nil, errors.Join(err, c.access.Close())
		}
		c.Catalog = *catalog
		c.MinDepth = max(c.MinDepth, 2) // No driver holds tables at the root.
		c.Concurrency = cmp.Or(c.Concurrency, defaultConcurrency)
		return c.backend(cfg.Bool(keyDatasetMetadata)), nil
	}
	return k
}

// A conn is one connection: the rules of this package over one driver.
type conn struct {
	Catalog
	root      place // zero if there is none
	dropCheck string
	access    *access.Access
	logger    *slog.Logger
	cursors   cursors
}

func newConn(cfg *lancens.Config) (_ *conn, err error) {
	c := &conn{dropCheck: cfg.String(keyDropCheck), logger: cfg.Logger}
	if cfg.Has(keyRoot) {
		if c.root, err = parsePlace(cfg.String(keyRoot)); err != nil {
			return nil, fmt.Errorf("the property root: %w", err)
		}
	}
	c.access, err = access.New(cfg)
	return c, err
}

func (c *conn) close() error {
	if c.Close == nil {
		return c.access.Close()
	}
	return errors.Join(c.Close(), c.access.Close())
}

func (c *conn) backend(readDatasets bool) *lancens.Backend {
	b := &lancens.Backend{MinDepth: c.MinDepth, MaxDepth: c.MaxDepth, FoldsCase: c.FoldsCase, Close: c.close}
	if !c.root.IsZero() {
		b.Root = c.root.String()
	}
	b.Handle(lancens.OpCreateNamespace, c.createNamespace, "mode", "properties")
	b.Handle(lancens.OpListNamespaces, c.listNamespaces, "page_token", "limit")
	b.Handle(lancens.OpDescribeNamespace, c.describeNamespace)
	b.Handle(lancens.OpNamespaceExists, c.namespaceExists)
	b.Handle(lancens.OpDropNamespace, c.dropNamespace, "mode", "behavior")

	b.Handle(lancens.OpDeclareTable, c.declareTable, "location", "properties")
	b.Handle(lancens.OpRegisterTable, c.registerTable, "mode", "properties")
	b.Handle(lancens.OpDescribeTable, c.describeTable,
		slices.Concat([]string{"with_table_uri", "check_declared"}, dataset.DescribeOptions)...)
	b.Handle(lancens.OpTableExists, c.tableExists, "version")
	b.Handle(lancens.OpListTables, c.listTables, "page_token", "limit", "include_declared")
	b.Handle(lancens.OpListAllTables, c.listAllTables, "page_token", "limit", "include_declared")
	b.Handle(lancens.OpRenameTable, c.renameTable, "new_namespace_id")
	b.Handle(lancens.OpDeregisterTable, c.deregisterTable)
	b.Handle(lancens.OpDropTable, c.dropTable)

	b.Emulate(lancens.OpRegisterTable, "Overwrite removes the old entry, and then creates the new one", "mode")
	b.Refuse(lancens.OpBatchCommitTables, "the catalog cannot change several tables at once; make the calls one by one")
	if c.UnlistedTop != "" {
		b.Refuse(lancens.OpListAllTables, c.UnlistedTop)
	}
	const twoSteps = "the new entry is created, and the old one then removed"
	switch {
	case c.Rename == nil && c.NoRename != "":
		b.Refuse(lancens.OpRenameTable, c.NoRename)
	case c.Rename == nil:
		b.Emulate(lancens.OpRenameTable, "the catalog has no rename, so "+twoSteps)
	case c.RenameLimit != "" && c.NoRename != "":
		b.Doubt(lancens.OpRenameTable, c.RenameLimit+"; otherwise "+c.NoRename)
	case c.RenameLimit != "":
		b.Emulate(lancens.OpRenameTable, c.RenameLimit+"; otherwise "+twoSteps)
	}

	if readDatasets {
		dataset.HandleReads(b, c.resolve)
		dataset.EmulateReads(b, "read from the dataset on storage")
	} else {
		dataset.RefuseReads(b, "the catalog holds only the table's location; open that with Lance, or set "+keyDatasetMetadata+"=true")
	}
	dataset.RefuseWrites(b, "no commit spans the catalog and the dataset; open the table's location with Lance")
	return b
}
