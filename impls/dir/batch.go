package dir

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lancens/lancens"
)

// batchCommitTables applies declares and deregisters in order, in one commit.
func (c *catalog) batchCommitTables(ctx context.Context, req *lancens.BatchCommitTablesRequest) (*lancens.BatchCommitTablesResponse, error) {
	declarations := make([]*declaration, len(req.Operations))
	for i, op := range req.Operations {
		var err error
		switch {
		case (op.DeclareTable == nil) == (op.DeregisterTable == nil):
			err = lancens.Errorf(lancens.ErrInvalidInput, "it must have exactly one request")
		case op.DeclareTable != nil:
			declare := *op.DeclareTable
			declare.Identity = cmp.Or(declare.Identity, req.Identity)
			declarations[i], err = c.prepare(ctx, &declare)
		}
		if err != nil {
			return nil, inOperation(i, err)
		}
	}

	removed := make([]entry, len(req.Operations))
	err := c.update(ctx, func(w *write) (err error) {
		for i, op := range req.Operations {
			if op.DeclareTable != nil {
				err = w.declare(ctx, declarations[i])
			} else {
				removed[i], err = w.deregisterRow(ctx, op.DeregisterTable.ID, removed[i])
			}
			if err != nil {
				return inOperation(i, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	results := make([]lancens.CommitTableResult, len(req.Operations))
	for i, d := range declarations {
		if d != nil {
			results[i].DeclareTable = c.declared(d)
		} else {
			results[i].DeregisterTable = c.removed(removed[i])
		}
	}
	return &lancens.BatchCommitTablesResponse{Results: results}, nil
}

// deregisterRow refuses a table without a row, which no commit can remove.
func (w *write) deregisterRow(ctx context.Context, id []string, earlier entry) (entry, error) {
	e, err := w.sameTable(ctx, id, earlier)
	if err != nil {
		return e, err
	}
	if !e.hasRow {
		return e, lancens.Errorf(lancens.ErrUnsupported, "the table is only a folder, so it cannot be deregistered atomically; register it first")
	}
	return e, w.remove(ctx, e, keepFiles)
}

func inOperation(i int, err error) error {
	return fmt.Errorf("operations[%d]: %w", i, err)
}
