package wire

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"

	"github.com/lancens/lancens"
)

// A Request is a call as a server receives it.
type Request struct {
	Operation *lancens.Operation

	// Value is the request for [lancens.Operation.Invoke]. It has no identity or
	// context, at any depth, until [Request.Forward] gives it some.
	Value any

	// ID is the id that the path names. The root, and a batch, have none.
	ID []string

	// Identity and Context are those of the JSON body. Lance 13's client sends
	// them nowhere else.
	Identity lancens.Identity
	Context  map[string]string

	plan      *plan
	delimiter string
}

// Decode reads the request that matched the route. The caller bounds its body,
// as with [http.MaxBytesReader]. Every error is [lancens.ErrInvalidInput].
func (r Route) Decode(from *http.Request) (*Request, error) {
	query, err := url.ParseQuery(from.URL.RawQuery)
	if err != nil {
		return nil, invalid("the query is malformed: %w", err)
	}
	req := &Request{
		Operation: r.Operation, Value: r.Operation.NewRequest(),
		plan: r.plan, delimiter: cmp.Or(query.Get(delimiterParameter), DefaultDelimiter),
	}
	if err := CheckDelimiter(req.delimiter); err != nil {
		return nil, err
	}
	if err := req.readBody(from); err != nil {
		return nil, err
	}
	if err := r.plan.request.decodeQuery(query, req.value()); err != nil {
		return nil, err
	}
	if err := req.readPath(r); err != nil {
		return nil, err
	}
	if err := req.takeCaller(); err != nil {
		return nil, err
	}
	return req, nil
}

func (r *Request) value() reflect.Value { return reflect.ValueOf(r.Value).Elem() }

// readBody also reads one on a route that the spec gives none, because older
// clients put options there.
func (r *Request) readBody(from *http.Request) error {
	m := &r.plan.request
	if m.stream != nil {
		*pointer[io.Reader](m.stream, r.value()) = from.Body
		return nil
	}
	if from.Body == nil || from.Body == http.NoBody {
		return nil
	}
	body, err := io.ReadAll(from.Body)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return invalid("the body is over the limit of %d bytes", tooLarge.Limit)
	}
	if body = bytes.TrimSpace(body); err == nil && !isBlank(body) {
		err = m.decodeBody(body, r.value())
	}
	if err != nil {
		return invalid("the JSON body is malformed: %w", err)
	}
	return nil
}

func (r *Request) readPath(route Route) error {
	m := &r.plan.request
	if m.id == nil {
		return nil
	}
	joined, err := unescapeSegment(route.id)
	if err != nil {
		return err
	}
	r.ID = splitID(joined, r.delimiter)
	id := pointer[[]string](m.id, r.value())
	if err := checkBodyID(*id, r.ID, r.delimiter); err != nil {
		return err
	}
	*id = r.ID
	if m.path == nil {
		return nil
	}
	name, err := unescapeSegment(route.indexName)
	if err != nil {
		return err
	}
	inBody := pointer[string](m.path, r.value())
	if *inBody != "" && *inBody != name {
		return invalid("the path names the index %.300q but the body names %.300q", name, *inBody)
	}
	*inBody = name
	return nil
}

// takeCaller moves the identity and context out of the value. A request inside
// another has the same caller, so it loses its own.
func (r *Request) takeCaller() error {
	m, v := &r.plan.request, r.value()
	if identity := *pointer[*lancens.Identity](m.identity, v); identity != nil {
		r.Identity = *identity
	}
	r.Context = *pointer[map[string]string](m.context, v)
	r.Forward(nil, nil)

	dropInnerCallers(r.Value)
	if explain, ok := r.Value.(*lancens.ExplainTableQueryPlanRequest); ok {
		inner := explain.Query.ID
		explain.Query.ID = nil
		return checkBodyID(inner, r.ID, r.delimiter)
	}
	return nil
}

// Forward sets the identity and the context that the backend will see.
func (r *Request) Forward(identity *lancens.Identity, context map[string]string) {
	*pointer[*lancens.Identity](r.plan.request.identity, r.value()) = identity
	*pointer[map[string]string](r.plan.request.context, r.value()) = context
}
