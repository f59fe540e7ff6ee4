package unity

import (
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/catalogapi"
)

// classify knows the codes of Databricks, and of open-source servers old and
// new. Those that end in "Exception" come from the Delta API, which has rename.
func classify(r *catalogapi.Refusal, about catalogapi.Subject) (lancens.Code, bool) {
	switch r.Name {
	case "NOT_FOUND", "RESOURCE_DOES_NOT_EXIST", "TABLE_NOT_FOUND", "TABLE_DOES_NOT_EXIST", "NoSuchTableException":
		return about.Missing, true
	case "CATALOG_NOT_FOUND", "CATALOG_DOES_NOT_EXIST", "NoSuchCatalogException",
		"SCHEMA_NOT_FOUND", "SCHEMA_DOES_NOT_EXIST", "NoSuchSchemaException":
		return lancens.ErrNamespaceNotFound, true
	case "ALREADY_EXISTS", "RESOURCE_ALREADY_EXISTS", "AlreadyExistsException",
		"CATALOG_ALREADY_EXISTS", "SCHEMA_ALREADY_EXISTS", "TABLE_ALREADY_EXISTS":
		return about.Taken, true
	case "UnsupportedTableFormatException": // From 0.8.0 that API renames only Delta tables.
		return lancens.ErrUnsupported, true
	case "CATALOG_NOT_EMPTY", "SCHEMA_NOT_EMPTY":
		return lancens.ErrNamespaceNotEmpty, true
	case "FAILED_PRECONDITION", "INVALID_STATE":
		if message := strings.ToLower(r.Message); strings.Contains(message, "not empty") || strings.HasPrefix(message, "cannot delete") {
			return lancens.ErrNamespaceNotEmpty, true
		}
	case "ABORTED", "RESOURCE_CONFLICT":
		return lancens.ErrConcurrentModification, true
	case "RESOURCE_EXHAUSTED", "REQUEST_LIMIT_EXCEEDED":
		return lancens.ErrThrottling, true
	case "TEMPORARILY_UNAVAILABLE":
		return lancens.ErrServiceUnavailable, true
	case "UNAUTHENTICATED":
		return lancens.ErrUnauthenticated, true
	case "PERMISSION_DENIED":
		return lancens.ErrPermissionDenied, true
	}
	// Something else that the request relies on, such as an external location.
	return lancens.ErrInvalidInput, strings.HasSuffix(r.Name, "_DOES_NOT_EXIST")
}
