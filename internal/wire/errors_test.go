package wire_test

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/wire"
)

func failed(code lancens.Code, cause error) error {
	return &lancens.Error{Code: code, Op: lancens.OpDropTable, ID: []string{"ml", "t"}, Err: cause}
}

func overTheWire(err error) (*httptest.ResponseRecorder, error) {
	w := httptest.NewRecorder()
	wire.WriteError(w, err)
	return w, wire.DecodeError(lancens.OpDropTable, []string{"ml", "t"}, w.Code, w.Body.Bytes())
}

func TestEveryCodeSurvivesTheWireWithoutItsNameInTheMessage(t *testing.T) {
	for code := lancens.ErrUnsupported; code <= lancens.ErrTableBranchAlreadyExists; code++ {
		for _, cause := range []error{nil, errors.New("the reason")} {
			w, got := overTheWire(failed(code, cause))
			want := code.Error()
			if cause != nil {
				want += ": the reason"
			} else if code.HTTPStatus() >= 500 {
				want += ": the call failed"
			}
			if w.Code != code.HTTPStatus() || strings.Contains(w.Body.String(), code.Error()) || !errors.Is(got, code) || got.Error() != want {
				t.Errorf("code %d went as %d %s, and came as %q", code, w.Code, w.Body, got)
			}
		}
	}
}

func TestMessageSaysWhatFailedAndWhy(t *testing.T) {
	for want, err := range map[string]error{
		"drop_table ml.t: there is no such table":              failed(lancens.ErrTableNotFound, nil),
		"drop_table ml.t: another tag has that name":           failed(lancens.ErrTableTagAlreadyExists, nil),
		"drop_table ml.t: version 9: there is no such version": failed(lancens.ErrTableVersionNotFound, fmt.Errorf("version 9: %w", lancens.ErrTableVersionNotFound)),
		"disk on fire": errors.New("disk on fire"),
	} {
		expect.Equal(t, wire.ErrorResponse(err).Error, want)
	}
}

func TestOutcomeSurvivesTheWire(t *testing.T) {
	for _, unknown := range []bool{true, false} {
		cause := errors.New("the store timed out")
		if unknown {
			cause = fmt.Errorf("%w: %w", cause, lancens.ErrUnknownOutcome)
		}
		_, got := overTheWire(failed(lancens.ErrServiceUnavailable, cause))
		var remote interface{ Settled() bool }
		if errors.Is(got, lancens.ErrUnknownOutcome) != unknown || !errors.As(got, &remote) || remote.Settled() == unknown {
			t.Errorf("%v came as %#v", cause, got)
		}
	}
}

func TestOnlyTheSpecsBodyIsAnError(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{404, `{"code":4,"error":"Table not found: t"}`, "table not found: t"},
		{500, `{"code":4,"detail":"t"}`, "table not found: t"},
		{501, `{"code":0}`, "not supported"},
		{409, `{"code":24,"error":"new"}`, "error code 24: new"},
		{404, ``, "<nil>"},
		{404, `<html>`, "<nil>"},
		{404, `{"error":"no route"}`, "<nil>"},
		{400, `{"code":400,"error":"bad"}`, "<nil>"},
		{404, `{"error":{"code":4}}`, "<nil>"},
		{404, `{"code":5,"message":"Not Found"}`, "<nil>"},
		{499, `{"code":1,"message":"canceled"}`, "<nil>"},
		{504, `{"code":4,"message":"deadline exceeded"}`, "<nil>"},
	} {
		expect.Equal(t, fmt.Sprint(wire.DecodeError(lancens.OpDropTable, nil, test.status, []byte(test.body))), test.want)
	}
}
