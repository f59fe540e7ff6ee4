// Package dir is the directory catalog: namespaces and tables kept in a folder,
// on a disk or an object store, with no service to run.
//
// It uses the layout of Lance's own directory catalog, so Go programs and Lance
// can share one catalog at the same time. Importing the package registers the
// kind "dir". A root on a cloud store also needs the import of that store's
// package.
package dir

import (
	"context"
	"log/slog"
	"slices"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/impls/dir/internal/manifest"
	"github.com/lancens/lancens/internal/access"
	"github.com/lancens/lancens/internal/dataset"
	"github.com/lancens/lancens/storage"
)

func init() { lancens.Register(kind(nil)) }

// Connect is [lancens.Connect] for a catalog that is reached through the given
// store. The property "root" says where the store's root is, since callers are
// told their tables' locations.
func Connect(ctx context.Context, store storage.Store, properties map[string]string, options ...lancens.Option) (*lancens.Client, error) {
	return kind(store).Connect(ctx, properties, options...)
}

const (
	keyRoot      = "root"
	keyManifest  = "manifest_enabled"
	keyListing   = "dir_listing_enabled"
	keyRetries   = "commit_retries"
	keyTracking  = "table_version_tracking_enabled"
	noEffectHelp = "Accepted for Lance's sake, with no effect: "
)

var properties = []lancens.Property{
	{Key: keyRoot, Required: true, Help: "The catalog's folder, as a path or a URL."},
	{Key: keyManifest, Type: lancens.TypeBool, Default: "true", Help: "Keep the catalog in the __manifest table. Without it there are only root tables, with no properties."},
	{Key: keyListing, Type: lancens.TypeBool, Default: "true", Help: "Count a folder NAME.lance in the root as a table, and put new root tables in such folders."},
	{Key: keyRetries, Type: lancens.TypeInt, Default: "100", Help: "How often a write starts over after another process commits first."},
	{Key: keyTracking, Type: lancens.TypeBool, Default: "false", Help: "Tell writers to commit their tables' versions through the catalog."},
	{Key: "dir_listing_to_manifest_migration_enabled", Type: lancens.TypeBool, Help: noEffectHelp + "rows and folders are always read together."},
	{Key: "inline_optimization_enabled", Type: lancens.TypeBool, Help: noEffectHelp + "the indices are in memory."},
	{Key: "ops_metrics_enabled", Type: lancens.TypeBool, Help: noEffectHelp + "count calls with an interceptor."},
}

func kind(store storage.Store) lancens.Kind {
	return lancens.Kind{
		Name:       "dir",
		Summary:    "A folder on a disk or an object store, shared with Lance's own directory catalog",
		Properties: slices.Concat(properties, access.Properties),
		Example:    map[string]string{keyRoot: "./data"},
		Open: func(ctx context.Context, cfg *lancens.Config) (*lancens.Backend, error) {
			c, err := open(ctx, cfg, store)
			if err != nil {
				return nil, err
			}
			return c.backend(), nil
		},
	}
}

// A catalog is one connection.
type catalog struct {
	root   storage.Location
	store  storage.Store
	access *access.Access
	logger *slog.Logger

	rows     *manifest.Catalog // nil without the manifest
	listing  bool
	tracking bool
}

func open(ctx context.Context, cfg *lancens.Config, store storage.Store) (c *catalog, err error) {
	c = &catalog{store: store, logger: cfg.Logger, listing: cfg.Bool(keyListing), tracking: cfg.Bool(keyTracking)}
	if !c.listing && !cfg.Bool(keyManifest) {
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "%s and %s are both false, which leaves no way to find a table", keyManifest, keyListing)
	}
	if c.root, err = storage.ParseLocation(cfg.String(keyRoot)); err != nil {
		return nil, err
	}
	if c.access, err = access.New(cfg); err != nil {
		return nil, err
	}
	if store == nil {
		if c.store, err = c.access.Open(ctx, c.root, nil); err != nil {
			return nil, err
		}
	}
	if cfg.Bool(keyManifest) {
		_, local := c.root.FilePath()
		c.rows = manifest.New(c.store, manifest.Options{Local: local, Retries: cfg.Int(keyRetries), Logger: c.logger})
	}
	return c, nil
}

func (c *catalog) close() error {
	if c.rows != nil {
		c.rows.Close()
	}
	return c.access.Close()
}

func (c *catalog) backend() *lancens.Backend {
	b := &lancens.Backend{MinDepth: 1, Root: c.root.String(), Close: c.close}
	b.Handle(lancens.OpCreateNamespace, c.createNamespace, "mode", "properties")
	b.Handle(lancens.OpListNamespaces, c.listNamespaces, "limit", "page_token")
	b.Handle(lancens.OpDescribeNamespace, c.describeNamespace)
	b.Handle(lancens.OpNamespaceExists, c.namespaceExists)
	b.Handle(lancens.OpDropNamespace, c.dropNamespace, "mode", "behavior")

	b.Handle(lancens.OpDeclareTable, c.declareTable, "location", "properties")
	b.Handle(lancens.OpRegisterTable, c.registerTable, "mode", "properties")
	b.Handle(lancens.OpDescribeTable, c.describeTable, slices.Concat(dataset.DescribeOptions, []string{"with_table_uri", "check_declared"})...)
	b.Handle(lancens.OpTableExists, c.tableExists, "version")
	b.Handle(lancens.OpListTables, c.listTables, "limit", "page_token", "include_declared")
	b.Handle(lancens.OpListAllTables, c.listAllTables, "limit", "page_token", "include_declared")
	b.Handle(lancens.OpRenameTable, c.renameTable, "new_namespace_id")
	b.Handle(lancens.OpDeregisterTable, c.deregisterTable)
	b.Handle(lancens.OpDropTable, c.dropTable)

	dataset.HandleReads(b, c.resolve)
	dataset.HandleWrites(b, c.resolve, c.tracking)

	b.Handle(lancens.OpBatchCommitTables, c.batchCommitTables, "declare_table", "deregister_table")
	b.Refuse(lancens.OpBatchCommitTables, "a table's versions lie outside __manifest, so no one commit covers them; make separate calls",
		"create_table_version", "delete_table_versions")

	if c.rows == nil {
		const reason = "it needs the __manifest table; set " + keyManifest + "=true"
		b.MaxDepth = 1
		for _, op := range []string{
			lancens.OpCreateNamespace, lancens.OpDropNamespace,
			lancens.OpRegisterTable, lancens.OpRenameTable, lancens.OpBatchCommitTables,
		} {
			b.Refuse(op, reason)
		}
		b.Refuse(lancens.OpDeclareTable, reason, "location", "properties")
	}
	return b
}
