package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lancens/lancens"
)

func (a *app) tagCommand() *cobra.Command {
	create := a.tagPointer("create", "Name a version of a table", func(ctx context.Context, ns *lancens.Client, req *lancens.CreateTableTagRequest) (any, error) {
		return ns.CreateTableTag(ctx, req)
	})
	update := a.tagPointer("update", "Point a tag at another version", func(ctx context.Context, ns *lancens.Client, req *lancens.CreateTableTagRequest) (any, error) {
		return ns.UpdateTableTag(ctx, (*lancens.UpdateTableTagRequest)(req))
	})
	remove := &cobra.Command{
		Use:               "delete TABLE TAG",
		Short:             "Remove a tag, and keep its version",
		Example:           "  lancens tag delete ml.images golden",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeID(true),
		RunE: a.onExistingCatalog(withID(func(ctx context.Context, ns *lancens.Client, id, rest []string) error {
			resp, err := ns.DeleteTableTag(ctx, &lancens.DeleteTableTagRequest{ID: id, Tag: rest[0]})
			if err != nil {
				return err
			}
			return a.done(resp, "Deleted the tag %s of %s", rest[0], lancens.FormatID(id))
		})),
	}
	return parentCommand(&cobra.Command{Use: "tag", Short: "Create, update or delete a tag"}, create, update, remove)
}

// tagPointer is a command that points a tag at a version, by default the latest.
func (a *app) tagPointer(verb, short string, point func(context.Context, *lancens.Client, *lancens.CreateTableTagRequest) (any, error)) *cobra.Command {
	var branch string
	cmd := &cobra.Command{
		Use:               verb + " TABLE TAG [VERSION]",
		Short:             short + ", by default the latest",
		Example:           fmt.Sprintf("  lancens tag %s ml.images golden\n  lancens tag %[1]s ml.images golden 7 --branch dev", verb),
		Args:              cobra.RangeArgs(2, 3),
		ValidArgsFunction: a.completeID(true),
		RunE: a.onExistingCatalog(withID(func(ctx context.Context, ns *lancens.Client, id, rest []string) error {
			version, err := findVersion(ctx, ns, id, branch, rest[1:])
			if err != nil {
				return err
			}
			resp, err := point(ctx, ns, &lancens.CreateTableTagRequest{ID: id, Tag: rest[0], Version: version, Branch: branch})
			if err != nil {
				return err
			}
			return a.done(resp, "Tagged version %d of %s as %s", version, lancens.FormatID(id), rest[0])
		})),
	}
	cmd.Flags().StringVar(&branch, "branch", "", "take the version from a `BRANCH`")
	return cmd
}

// findVersion returns the version that an optional argument names, if it exists.
func findVersion(ctx context.Context, ns *lancens.Client, id []string, branch string, arg []string) (int64, error) {
	req := &lancens.DescribeTableVersionRequest{ID: id, Branch: branch}
	if len(arg) > 0 {
		var err error
		if req.Version, err = strconv.ParseInt(strings.TrimSpace(arg[0]), 10, 64); err != nil || req.Version < 1 {
			return 0, lancens.Errorf(lancens.ErrInvalidInput, "the version %q is not a number from 1 up", arg[0])
		}
	}
	resp, err := ns.DescribeTableVersion(ctx, req)
	if err != nil {
		return 0, err
	}
	return resp.Version.Version, nil
}
