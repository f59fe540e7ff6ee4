package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/lancens/lancens"
)

// historyPageSize lets a long history stream.
const historyPageSize = 1000

func (a *app) versionsCommand() *cobra.Command {
	req := lancens.ListTableVersionsRequest{Descending: true}
	cmd := a.tableListing("versions", "List a table's versions, newest first", func(ctx context.Context, ns *lancens.Client, id, _ []string) error {
		if req.ID = id; a.json {
			return a.printResponse(ns.ListTableVersions(ctx, &req))
		}
		most := req.Limit
		req.Limit = cmp.Or(most, historyPageSize)
		return a.printRows(lancens.Versions(ctx, ns, &req), most, []string{"VERSION", "WRITTEN"}, func(v lancens.TableVersion) []text {
			return []text{strong(v.Version), a.timeText(time.UnixMilli(v.TimestampMillis))}
		})
	})
	cmd.Example += "\n  lancens versions ml.images --branch dev -n 5"
	cmd.Flags().StringVar(&req.Branch, "branch", "", "list those of a `BRANCH`")
	cmd.Flags().IntVarP(&req.Limit, "limit", "n", 0, "list at most `N`")
	return cmd
}

func (a *app) tagsCommand() *cobra.Command {
	return a.tableListing("tags", "List a table's tags", func(ctx context.Context, ns *lancens.Client, id, _ []string) error {
		req := &lancens.ListTableTagsRequest{ID: id}
		if a.json {
			return a.printResponse(ns.ListTableTags(ctx, req))
		}
		return a.printRows(lancens.Tags(ctx, ns, req), 0, []string{"TAG", "VERSION", "BRANCH"}, func(tag lancens.Named[lancens.TagContents]) []text {
			return []text{strong(tag.Name), plain(tag.Contents.Version), plain(cmp.Or(tag.Contents.Branch, "main"))}
		})
	})
}

func (a *app) branchesCommand() *cobra.Command {
	return a.tableListing("branches", "List a table's branches other than main", func(ctx context.Context, ns *lancens.Client, id, _ []string) error {
		req := &lancens.ListTableBranchesRequest{ID: id}
		if a.json {
			return a.printResponse(ns.ListTableBranches(ctx, req))
		}
		return a.printRows(lancens.Branches(ctx, ns, req), 0, []string{"BRANCH", "FROM", "VERSION", "CREATED"}, func(b lancens.Named[lancens.BranchContents]) []text {
			from := b.Contents
			return []text{strong(b.Name), plain(cmp.Or(from.ParentBranch, "main")), plain(from.ParentVersion), a.timeText(time.Unix(from.CreateAt, 0))}
		})
	})
}

func (a *app) tableListing(name, short string, list func(context.Context, *lancens.Client, []string, []string) error) *cobra.Command {
	return &cobra.Command{
		Use:               name + " TABLE",
		Short:             short,
		Example:           "  lancens " + name + " ml.images",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeID(true),
		RunE:              a.onExistingCatalog(withID(list)),
	}
}

func (a *app) timeText(t time.Time) text {
	switch {
	case t.UnixMilli() == 0:
		return plain("")
	case a.out.terminal:
		return plain(t.Format(time.DateTime))
	}
	return plain(t.UTC().Format(time.RFC3339))
}
