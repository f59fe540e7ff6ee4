package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/contextkey"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/internal/wire"
)

// ServeHTTP answers one request.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := h.begin(w)
	defer x.end(r)
	x.record.Err = h.serve(x, r)
}

// serve goes through the checks from the cheapest up, and reads no body before
// it knows the caller.
func (h *Handler) serve(x *exchange, r *http.Request) error {
	if err := h.refuseWebPages(r); err != nil {
		return err
	}
	path, ok := h.belowBase(r.URL.EscapedPath())
	if !ok {
		return lancens.Errorf(lancens.ErrUnsupported, "the routes of this server start with %s/", h.basePath)
	}
	own := "" // the path, if it may be a route that the spec lacks
	if r.Method == http.MethodGet || r.Method == http.MethodHead {
		own = path
	}
	if own == "/healthz" || own == "/readyz" {
		return h.serveHealth(x, r, own)
	}

	route, unknown := wire.Match(r.Method, path)
	if unknown == nil {
		x.record.Operation = route.Operation.Name
	}
	caller, err := h.authenticate(r)
	if err != nil {
		return err
	}
	x.record.Caller = caller.Name
	if own == "/metrics" && h.cfg.Metrics != nil {
		return h.serveMetrics(x, r, caller) // before the limit, since overload is when metrics matter
	}
	if err := x.acquire(1); err != nil {
		return err
	}
	switch {
	case own == wire.CapabilitiesPath && h.catalog != nil:
		return h.serveCapabilities(x, r)
	case unknown != nil:
		return unknown
	}
	return h.serveOperation(x, r, caller, route)
}

// belowBase returns what follows the base path, with one slash before it and
// none after. Clients join their URI to a route as text, which doubles slashes.
func (h *Handler) belowBase(path string) (string, bool) {
	rest, ok := strings.CutPrefix(oneSlash(path), h.basePath)
	return oneSlash(rest), ok && strings.HasPrefix(rest, "/")
}

func oneSlash(path string) string {
	for strings.HasPrefix(path, "//") {
		path = path[1:]
	}
	if len(path) > 1 {
		path = strings.TrimRight(path, "/")
	}
	return path
}

func (h *Handler) serveMetrics(x *exchange, r *http.Request, caller *Caller) error {
	x.record.Operation, x.routine = "metrics", true
	if len(caller.Namespace) > 0 {
		return lancens.Errorf(lancens.ErrPermissionDenied, "metrics are about the whole catalog, and the caller is held to a namespace")
	}
	h.cfg.Metrics.ServeHTTP(x, r)
	return nil
}

func (h *Handler) serveCapabilities(x *exchange, r *http.Request) error {
	x.record.Operation = "capabilities"
	capabilities, err := h.catalog.Capabilities(r.Context())
	if err != nil {
		return err
	}
	return wire.WriteJSON(x, http.StatusOK, capabilities)
}

func (h *Handler) serveOperation(x *exchange, r *http.Request, caller *Caller, route wire.Route) error {
	r, err := x.limitBody(r, route.Streams())
	if err != nil {
		return err
	}
	req, err := route.Decode(r)
	if err != nil {
		return x.body.blame(err)
	}
	x.record.ID = req.ID
	h.forward(r, req)
	if isLongListing(req.Value) {
		// It waits with its slot held, so the queue is bounded.
		if err := h.listings.Acquire(r.Context(), 1); err != nil {
			return err
		}
		defer h.listings.Release(1)
	}

	resp, err := h.invoke(r.Context(), caller, req)
	if err != nil {
		if e, ok := errors.AsType[*lancens.Error](err); ok && e.Op == "" {
			err = &lancens.Error{Code: e.Code, Op: req.Operation.Name, ID: req.ID, Err: err}
		}
		return err
	}
	return req.Respond(x, resp)
}

// invoke calls the catalog, if the caller may.
func (h *Handler) invoke(ctx context.Context, caller *Caller, req *wire.Request) (any, error) {
	op := req.Operation
	switch reader := h.cfg.ReadOnly || !caller.Writer; {
	case reader && op.Writes:
		return nil, lancens.Errorf(lancens.ErrPermissionDenied, "the caller may only read")
	case reader:
		ctx = lancens.WithReadOnly(ctx)
	case op.Writes:
		var done func()
		ctx, done = outlive(ctx)
		defer done()
	}
	if err := h.confine(caller, req.Value); err != nil {
		return nil, err
	}
	if len(caller.Namespace) == 0 {
		return op.Invoke(ctx, h.ns, req.Value)
	}
	return h.scopeOf(ctx, caller).invoke(vending.Confine(ctx), h.ns, req)
}

// forward gives the request the identity and the headers that may pass. Headers
// named in a body never do, since a proxy that sets or checks them cannot see it.
func (h *Handler) forward(r *http.Request, req *wire.Request) {
	var (
		identity *lancens.Identity
		entries  map[string]string
	)
	if h.cfg.ForwardIdentity {
		if sent := cmp.Or(credentials(r), req.Identity); sent != (lancens.Identity{}) {
			identity = &sent
		}
	}
	for _, name := range h.cfg.ForwardHeaders {
		if values := r.Header.Values(name); len(values) > 0 {
			if entries == nil {
				entries = map[string]string{}
			}
			entries[contextkey.ForHeader(name)] = strings.Join(values, ", ")
		}
	}
	req.Forward(identity, entries)
}
