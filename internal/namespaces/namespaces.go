// Package namespaces finds and creates namespaces on any catalog, with only the
// calls that all of them have.
package namespaces

import (
	"context"
	"errors"

	"github.com/lancens/lancens"
)

// Exists reports whether a namespace exists. An outage is an error, not a "no".
func Exists(ctx context.Context, ns lancens.Namespace, id []string) (bool, error) {
	_, err := ns.NamespaceExists(ctx, &lancens.NamespaceExistsRequest{ID: id})
	if errors.Is(err, lancens.ErrNamespaceNotFound) {
		return false, nil
	}
	return err == nil, err
}

// Ensure creates a namespace and its parents, where they are missing.
func Ensure(ctx context.Context, ns lancens.Namespace, id []string) error {
	if exists, err := Exists(ctx, ns, id); exists || err != nil || len(id) == 0 {
		return err
	}
	if err := Ensure(ctx, ns, id[:len(id)-1]); err != nil {
		return err
	}
	_, err := ns.CreateNamespace(ctx, &lancens.CreateNamespaceRequest{ID: id})
	if errors.Is(err, lancens.ErrNamespaceAlreadyExists) {
		return nil
	}
	return err
}
