package lancens_test

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/lancens/lancens"
)

func TestEachMethodIsItsOwnOperation(t *testing.T) {
	c := connect(t, func(*lancens.Backend) {})
	routes := map[string]bool{}
	for _, op := range lancens.Operations() {
		routes[op.Path] = true
		_, err := op.Invoke(t.Context(), c, op.NewRequest())
		if e, ok := errors.AsType[*lancens.Error](err); !ok || e.Op != op.Name || !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: %v", op.Name, err)
		}
	}
	methods := reflect.TypeFor[lancens.Namespace]()
	if len(routes) != 54 || methods.NumMethod() != 54 {
		t.Errorf("%d routes and %d methods, want 54", len(routes), methods.NumMethod())
	}
	for _, op := range lancens.Operations() {
		if _, ok := reflect.TypeFor[lancens.Namespace]().MethodByName(pascal(op.Name)); !ok {
			t.Errorf("%s has no method of that name", op.Name)
		}
	}
}

func pascal(snake string) (name string) {
	for word := range strings.SplitSeq(snake, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

func TestTheMatrixIsReadFromTheHandlers(t *testing.T) {
	c := connect(t, func(b *lancens.Backend) {
		b.MinDepth, b.MaxDepth, b.FoldsCase = 2, 2, true
		b.Handle(lancens.OpTableExists, empty[lancens.TableExistsRequest, lancens.TableExistsResponse])
		b.Handle(lancens.OpRenameTable, empty[lancens.RenameTableRequest, lancens.RenameTableResponse], "new_namespace_id")
		b.Emulate(lancens.OpRenameTable, "two steps")
	})
	caps, err := c.Capabilities(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if len(caps.Operations) != 54 || caps.MinDepth != 2 || caps.MaxDepth != 2 || !caps.FoldsCase {
		t.Errorf("got %+v", caps)
	}
	got, _ := json.Marshal(caps.Operations["rename_table"])
	if want := `{"support":"emulated","reason":"two steps","options":{"new_namespace_id":{"support":"native"}}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for query, want := range map[string]bool{
		"table_exists": true, "table_exists version": false, "rename_table new_namespace_id": true,
		"drop_table": false, "no_such_thing": false, "rename_table no_such_option": false,
	} {
		if words := strings.Fields(query); caps.Supports(words[0], words[1:]...) != want {
			t.Errorf("Supports(%s) is not %t", query, want)
		}
	}
}

func TestAServerThatCannotSayLeavesTheMatrixUnknown(t *testing.T) {
	c := connect(t, func(b *lancens.Backend) {
		b.Forward(succeed, "not said")
		b.Discover = func(context.Context) (*lancens.Capabilities, error) { return nil, nil }
	})
	caps, err := c.Capabilities(t.Context())
	if err != nil || caps.Operations["query_table"].Support != lancens.Unknown || caps.Supports("query_table") {
		t.Errorf("got %+v, %v", caps, err)
	}
}

func TestMistakesInABackendPanic(t *testing.T) {
	handler := empty[lancens.DropTableRequest, lancens.DropTableResponse]
	for name, mistake := range map[string]func(*lancens.Backend){
		"another operation's types": func(b *lancens.Backend) { b.Handle(lancens.OpDeclareTable, handler) },
		"an unknown operation":      func(b *lancens.Backend) { b.Handle("drop", handler) },
		"an unknown option":         func(b *lancens.Backend) { b.Handle(lancens.OpDropTable, handler, "purge") },
		"emulation with no handler": func(b *lancens.Backend) { b.Emulate(lancens.OpDropTable, "somehow") },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			mistake(&lancens.Backend{})
		})
	}
}
