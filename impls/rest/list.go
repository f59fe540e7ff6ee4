package rest

import (
	"context"
	"reflect"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/page"
)

// The fields that every listing has. Its items are the response's first field,
// a list or a map.
const (
	limitField = "Limit"
	tokenField = "PageToken"
)

func isListing(op *lancens.Operation) bool {
	_, ok := op.Response.FieldByName(tokenField)
	return ok
}

var errEndless = lancens.Errorf(lancens.ErrInternal, "the server gave a page token twice, so its list would never end")

// list follows a server's tokens until the limit is met or the list ends. A
// server may choose its own page size, but our callers get the whole list when
// they set no limit, and a short page only at the end.
func (s *server) list(ctx context.Context, op *lancens.Operation, request any) (any, error) {
	req := reflect.New(op.Request).Elem()
	req.Set(reflect.ValueOf(request).Elem())
	token, missing := req.FieldByName(tokenField), req.FieldByName(limitField)
	limit := int(missing.Int())
	responses := page.Follow(token.String(), errEndless, func(from string) ([]reflect.Value, string, error) {
		token.SetString(from)
		response, err := s.exchange(ctx, op, req.Addr().Interface())
		if err != nil {
			return nil, "", err
		}
		v := reflect.ValueOf(response).Elem()
		return []reflect.Value{v}, v.FieldByName(tokenField).String(), nil
	})

	var joined reflect.Value // the latest response, with the items of all
	for response, err := range responses {
		if err != nil {
			return nil, err
		}
		items := response.Field(0)
		if joined.IsValid() && joined.Field(0).Len() > 0 {
			items.Set(concat(joined.Field(0), items))
		}
		if joined = response; limit > 0 && items.Len() >= limit {
			break
		}
		missing.SetInt(int64(max(limit-items.Len(), 0)))
	}
	return joined.Addr().Interface(), nil
}

func concat(earlier, more reflect.Value) reflect.Value {
	if earlier.Kind() == reflect.Slice {
		return reflect.AppendSlice(earlier, more)
	}
	for key, value := range more.Seq2() {
		earlier.SetMapIndex(key, value)
	}
	return earlier
}
