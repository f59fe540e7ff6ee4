package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lancens/lancens"
)

func (a *app) restoreCommand() *cobra.Command {
	var branch string
	cmd := &cobra.Command{
		Use:               "restore TABLE VERSION",
		Short:             "Make an earlier version of a table the latest",
		Long:              "Make an earlier version of a table the latest. This adds a version, so those in between can still be restored.",
		Example:           "  lancens restore ml.images 7",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeID(true),
	}
	cmd.Flags().StringVar(&branch, "branch", "", "restore a `BRANCH`")
	g := a.guard(cmd)
	cmd.RunE = a.onExistingCatalog(withID(func(ctx context.Context, ns *lancens.Client, id, rest []string) error {
		version, err := findVersion(ctx, ns, id, branch, rest)
		if err != nil {
			return err
		}
		if ok, err := g.approve(ctx, []step{{Action: fmt.Sprint("restore version ", version), ID: id}}, ""); !ok {
			return err
		}
		resp, err := ns.RestoreTable(ctx, &lancens.RestoreTableRequest{ID: id, Version: version, Branch: branch})
		if err != nil {
			return err
		}
		return a.done(resp, "Restored %s to version %d", lancens.FormatID(id), version)
	}))
	return cmd
}
