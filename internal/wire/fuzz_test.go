package wire_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

// FuzzID checks that a server reads the id that was sent, whatever it holds, and
// that no proxy would resolve its path to another.
func FuzzID(f *testing.F) {
	f.Add("x$y", "$")
	f.Add("a b/a+b/%24", ".")
	f.Add("a:/:b", "::")
	f.Add("..", "$")
	f.Add("", "..")
	f.Fuzz(func(t *testing.T, levels, delimiter string) {
		id := slices.DeleteFunc(strings.Split(levels, "/"), func(level string) bool { return level == "" })
		if wire.CheckDelimiter(delimiter) != nil || len(id) > lancens.MaxIDDepth || !utf8.ValidString(levels) {
			return
		}
		out := expect.Call(wire.EncodeRequest(op(lancens.OpDropNamespace), &lancens.DropNamespaceRequest{ID: id}, delimiter)).OK(t)
		expect.Equal(t, expect.Call(deliver(out)).OK(t).ID, id)
		expect.Equal(t, path.Clean(out.Path), out.Path)
	})
}

// FuzzRequest checks that a request is refused with a code, or understood in a
// way that a second server behind this one would share.
func FuzzRequest(f *testing.F) {
	for _, op := range lancens.Operations() {
		out := expect.Call(wire.EncodeRequest(op, fullRequest(op), "$")).OK(f)
		f.Add(out.Method, out.Path+"?"+out.Query.Encode(), out.Body)
	}
	f.Fuzz(func(t *testing.T, method, target string, body []byte) {
		first, err := receive(method, target, bytes.NewReader(body))
		if err != nil {
			if !errors.Is(err, lancens.ErrInvalidInput) && !errors.Is(err, lancens.ErrUnsupported) {
				t.Fatal(err)
			}
			return
		}
		if err := first.Respond(httptest.NewRecorder(), filled(first.Operation.NewResponse())); err != nil {
			t.Fatal(err)
		}
		out, err := wire.EncodeRequest(first.Operation, first.Value, "$")
		if err != nil {
			expect.Equal(t, lancens.CodeOf(err), lancens.ErrInvalidInput)
			return
		}
		second := expect.Call(deliver(out)).OK(t)
		expect.Equal(t, second.Operation.Name, first.Operation.Name)
		expect.Equal(t, second.ID, first.ID)
	})
}

// FuzzAnswer checks that any answer is a response or a coded error.
func FuzzAnswer(f *testing.F) {
	ops := lancens.Operations()
	for i, op := range ops {
		f.Add(uint8(i), 200, expect.Call(json.Marshal(filled(op.NewResponse()))).OK(f))
	}
	f.Add(uint8(0), 503, []byte(`{"code":17,"error":"x","context":{"outcome":"unknown"}}`))
	f.Fuzz(func(t *testing.T, index uint8, status int, body []byte) {
		op := ops[int(index)%len(ops)]
		if resp, err := wire.DecodeResponse(op, nil, body); (resp == nil) != errors.Is(err, lancens.ErrInternal) {
			t.Errorf("got %v and %v", resp, err)
		}
		if err := wire.DecodeError(op.Name, nil, status, body); err != nil && status > 501 && lancens.CodeOf(err).HTTPStatus() == 404 {
			t.Errorf("an outage reads as %v", err)
		}
	})
}
