package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/namespaces"
)

func (a *app) namespaceCommand() *cobra.Command {
	return parentCommand(&cobra.Command{Use: "namespace", Aliases: []string{"ns"}, SuggestFor: []string{"create", "mkdir"}, Short: "Create or drop a namespace"},
		a.createNamespaceCommand(), a.dropNamespaceCommand())
}

func (a *app) createNamespaceCommand() *cobra.Command {
	var parents bool
	cmd := &cobra.Command{
		Use:   "create NAMESPACE",
		Short: "Create a namespace",
		Example: `  lancens namespace create ml --set owner=vision
  lancens namespace create ml.vision.raw --parents`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeID(false),
	}
	properties := propertiesFlag(cmd)
	cmd.Flags().BoolVar(&parents, "parents", false, "create missing parents too, and succeed if it exists")
	cmd.RunE = a.onCatalog(withID(func(ctx context.Context, ns *lancens.Client, id, _ []string) error {
		req := &lancens.CreateNamespaceRequest{ID: id, Properties: *properties}
		if parents && len(id) > 0 {
			if err := namespaces.Ensure(ctx, ns, id[:len(id)-1]); err != nil {
				return err
			}
			req.Mode = lancens.ModeExistOk
		}
		resp, err := ns.CreateNamespace(ctx, req)
		if errors.Is(err, lancens.ErrNamespaceNotFound) {
			return hinted{err, "Add --parents to create its parents too."}
		} else if err != nil {
			return err
		}
		return a.done(resp, "Created namespace %s", lancens.FormatID(id))
	}))
	return cmd
}

// propertiesFlag adds --set, for the properties of the object that cmd creates.
func propertiesFlag(cmd *cobra.Command) *map[string]string {
	var (
		pairs      []string
		properties map[string]string
	)
	cmd.Flags().StringArrayVar(&pairs, "set", nil, "store a property with it, as `KEY=VALUE`")
	cmd.PreRunE = func(*cobra.Command, []string) (err error) {
		properties, err = parsePairs(pairs)
		return err
	}
	return &properties
}
