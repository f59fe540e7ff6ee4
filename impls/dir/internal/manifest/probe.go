package manifest

import (
	"context"
	"errors"
	"io/fs"

	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/internal/lance/table"
)

const (
	// maxProbes is how many versions to step through before a listing is cheaper.
	maxProbes = 64

	// listingPage is how many keys an object store lists in one request.
	listingPage = 1000
)

// newest finds the latest version, even beyond a gap: a commit into a gap would
// succeed and never be seen. An object store lists the latest V2 name first, and
// the one before it comes free. Elsewhere a listing grows with the catalog's
// history, so it is the last resort.
func (h *head) newest(ctx context.Context, known table.Version, list bool) ([]table.Entry, error) {
	if !list && (h.local || known.Naming == table.V1 && known.Number > listingPage) {
		if v, sure, err := h.probe(ctx, known); sure || err != nil {
			return []table.Entry{{Version: v}}, err
		}
	}
	return h.dataset.NewestEntries(ctx, 2)
}

// probe steps forward from the later of v and the hint. It is sure of a version
// that exists and has neither of its next two. Writers that keep the hint are
// found through it, and those that don't, and clean up, delete the oldest first.
func (h *head) probe(ctx context.Context, v table.Version) (latest table.Version, sure bool, err error) {
	if h.local {
		if hint, err := h.dataset.ReadHint(ctx); err == nil {
			v.Number = max(v.Number, hint)
		}
	}
	if v.Number == 0 {
		return v, false, nil
	}
	for range maxProbes {
		found, err := h.exists(ctx, v.Next())
		if err == nil && !found {
			found, err = h.exists(ctx, v.Next().Next())
		}
		if err != nil {
			return v, false, err
		}
		if !found {
			sure, err = h.exists(ctx, v)
			return v, sure, err
		}
		v = v.Next()
	}
	return v, false, nil
}

func (h *head) exists(ctx context.Context, v table.Version) (bool, error) {
	_, err := h.dataset.Store.Stat(ctx, h.dataset.ManifestKey(v))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// writeHint records the current version, unless that is done or of no use.
func (h *head) writeHint(ctx context.Context) error {
	if !h.local {
		return nil
	}
	h.hinting.Lock()
	defer h.hinting.Unlock()
	version := h.current.Load().version
	if version == h.hinted || version.Number == 0 {
		return nil
	}
	h.hinted = version
	return h.dataset.WriteHint(fsync.Volatile(context.WithoutCancel(ctx)), version.Number)
}
