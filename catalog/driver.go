package catalog

import (
	"context"
	"iter"
)

// A Driver translates calls to one catalog. It must be safe for concurrent use.
//
// An id is never the root, except as the parent in Namespaces. Its depth is one
// that the [Catalog] allows, and it is in lower case if the catalog folds case.
// Its names are otherwise the caller's own: escape them, or refuse them with
// [lancens.ErrInvalidInput]. A driver must not modify its arguments.
//
// Errors carry the spec's codes, as from [lancens.Errorf]. Say "not found" only
// when the catalog itself has. Never repeat a write that may have arrived: wrap
// [lancens.ErrUnknownOutcome], and the result is read back. No call may make the
// catalog delete or move files.
type Driver interface {
	// CreateNamespace adds a namespace, whose parent has just been seen, or
	// fails with ErrNamespaceAlreadyExists. The Location is a suggestion under
	// the connection's root, or empty; one in the Properties overrides it.
	CreateNamespace(ctx context.Context, id []string, ns *Namespace) error

	// Namespace loads a namespace, or fails with ErrNamespaceNotFound.
	Namespace(ctx context.Context, id []string) (*Namespace, error)

	// Namespaces yields the bare names of a parent's children, in any order. A
	// missing parent may fail with ErrNamespaceNotFound, or yield nothing.
	Namespaces(ctx context.Context, parent []string) iter.Seq2[string, error]

	// DropNamespace removes a namespace that has just been seen to be empty.
	// It must not ask for a cascade.
	DropNamespace(ctx context.Context, id []string) error

	// CreateTable adds the entry of a Lance table, or fails with
	// ErrTableAlreadyExists. It must also fail if the namespace is missing, which
	// has not always been checked. It stores the Location and all the Properties,
	// which include table_type=lance. It returns the entry as stored, or nil if
	// that is as it was sent.
	CreateTable(ctx context.Context, id []string, t *Table) (*Table, error)

	// Table loads an entry of any format, in one request if it can. For a
	// missing namespace, ErrTableNotFound will do.
	Table(ctx context.Context, id []string) (*Table, error)

	// Tables yields at least what the scope asks for, in any order. A catalog
	// whose listings hold only names yields those with the format [Unknown],
	// and the entries that are needed are loaded concurrently. A missing
	// namespace may fail with ErrNamespaceNotFound, or yield nothing.
	Tables(ctx context.Context, namespace []string, scope Scope) iter.Seq2[*Table, error]

	// DropTable removes an entry that has just been seen to be a Lance table's,
	// and leaves its files.
	DropTable(ctx context.Context, id []string) error
}

// A Namespace is a catalog, database or schema.
type Namespace struct {
	// Properties are what callers give and see.
	Properties map[string]string

	// Location is the folder in which new tables go by default. If it is empty,
	// they go under the connection's root.
	Location string

	// Deletes is a folder that the catalog insists on deleting along with the
	// namespace. The drop is refused unless that folder is seen to hold no file.
	Deletes string
}

// A Table is an entry of a catalog.
type Table struct {
	Name       string // bare; a driver need set it only in a listing
	Format     Format
	Location   string
	Properties map[string]string // as stored, with the markers

	// Managed says that the catalog would delete the files along with the
	// entry, or that they belong to another catalog. Such an entry is never removed.
	Managed bool

	// Fault, on a Foreign entry, is why its format could not be read. Calls on
	// that table fail with it, and other calls treat the entry as foreign.
	Fault error

	// StorageOptions are the credentials that [Catalog.Vend] obtained, under
	// Lance's keys and with expires_at_millis.
	StorageOptions map[string]string

	// Native is the driver's own record of the entry. It comes back to
	// [Catalog.Rename], and to CreateTable when an entry is moved or put back,
	// so that fields such as an owner or a comment survive.
	Native any
}

// A Format says whether an entry is a Lance table.
type Format int

// The formats of an entry.
const (
	Unknown Format = iota // only the name is known
	Lance
	Foreign // any other table, or a view, volume or function
)

// A Scope is the least that a listing must yield. Each includes those before it,
// so a driver that always yields every entry can ignore it.
type Scope int

// The scopes of a listing.
const (
	LanceNames  Scope = iota // the Name and Format of each Lance table
	LanceTables              // their whole entries
	AllTables                // the entries of other formats too
	Everything               // and, as Foreign, whatever else a drop of the namespace would destroy
)

// A Catalog is an open [Driver], with what it declares about its catalog. Only
// the Driver is required.
type Catalog struct {
	Driver Driver

	// MinDepth and MaxDepth bound the levels of a table id. A zero MaxDepth is
	// no bound. With a MinDepth of three or more, the first level is taken to
	// name catalogs that share no tables.
	MinDepth, MaxDepth int

	// FoldsCase says that names are stored in lower case.
	FoldsCase bool

	// FixedTop, if set, is the reason why namespaces of the first level cannot
	// be created or dropped.
	FixedTop string

	// UnlistedTop, if set, is the reason why they cannot be listed.
	UnlistedTop string

	// Permanent reports whether a namespace cannot be dropped by itself, like
	// Hive's "default". While empty, it does not keep its parent from going.
	Permanent func(id []string) bool

	// CheckName says why a new namespace or table cannot have the last name of
	// an id. It is not asked about names that are only looked up.
	CheckName func(id []string, isTable bool) error

	// CheckNamespace returns the error with which CreateNamespace would refuse
	// the properties of ns. Overwrite asks before it drops the old namespace, which
	// it could otherwise put back only as a copy.
	CheckNamespace func(id []string, ns *Namespace) error

	// Reserved lists the table properties that belong to the catalog or the
	// driver, in any letter case. Callers neither see nor set them.
	Reserved []string

	// Concurrency bounds the requests that one call has in flight. Zero is 32.
	Concurrency int

	// Rename moves the loaded entry t in one step. If it is nil, or fails with
	// ErrUnsupported, the new entry is created and the old one then removed.
	Rename func(ctx context.Context, from, to []string, t *Table) error

	// RenameLimit, if set, says when Rename fails with ErrUnsupported.
	RenameLimit string

	// NoRename, if set, is the reason why no table can be renamed in two steps.
	// Then only Rename, if there is one, can do it.
	NoRename string

	// Vend is like [Driver.Table], and also sets the StorageOptions where the
	// catalog has credentials for the table. It is called in place of Table
	// when credentials are wanted.
	Vend func(ctx context.Context, id []string, grant Grant) (*Table, error)

	// Close releases the driver's resources.
	Close func() error
}

// A Grant describes the credentials that [Catalog.Vend] is to obtain.
type Grant struct {
	// ReadOnly forbids credentials that can write. A catalog that cannot narrow
	// them gives none.
	ReadOnly bool

	// Required says that the caller asked for credentials outright, so that a
	// refusal to vend is an error. Otherwise the table comes without them.
	Required bool
}
