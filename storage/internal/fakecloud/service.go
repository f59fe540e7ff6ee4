package fakecloud

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"path"
	"sync/atomic"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

// A Service says how a vendor's store is pointed at a fake.
type Service struct {
	Root        string            // the location of a bucket
	EndpointKey string            // the option that takes the fake's URL
	SignIn      map[string]string // the options that name an identity
}

// Options starts a fake, and returns the options that send each request there,
// once. Those in more override them; an empty value is as good as none.
func (s Service) Options(t *testing.T, more map[string]string, handler http.HandlerFunc) map[string]string {
	t.Helper()
	options := map[string]string{s.EndpointKey: Serve(t, handler) + "/", "allow_http": "True", "client_max_retries": "0"}
	maps.Copy(options, s.SignIn)
	maps.Copy(options, more)
	return options
}

// Open returns the bucket of a fake, opened with [Service.Options].
func (s Service) Open(t *testing.T, more map[string]string, handler http.HandlerFunc) storage.Store {
	t.Helper()
	return Open(t, s.Root, s.Options(t, more, handler))
}

// Unsigned returns the handler of a fake that no request may reach.
func Unsigned(t *testing.T) http.HandlerFunc {
	return func(http.ResponseWriter, *http.Request) { t.Error("an unsigned request was sent") }
}

// CheckSignIn checks the error of a write that fails, if at all, before it is sent.
func CheckSignIn(t *testing.T, s storage.Store, want error) {
	t.Helper()
	err := s.Put(t.Context(), "k", nil)
	if Check(t, err, want); errors.Is(err, storage.ErrUnknownOutcome) {
		t.Errorf("Put = %v, though nothing was sent", err)
	}
}

// A Refusal is an error that a service answers with, and the sentinel that it means.
type Refusal struct {
	Status int
	Code   string
	Want   error
}

// CheckRefusals checks a read of a fake that gives each refusal, which write puts
// in the vendor's form. The SDK must not repeat the request.
func (s Service) CheckRefusals(t *testing.T, write func(w http.ResponseWriter, status int, code string), refusals []Refusal) {
	t.Helper()
	for _, r := range refusals {
		t.Run(fmt.Sprint(r.Status, r.Code), func(t *testing.T) {
			var reads atomic.Int64
			_, err := s.Open(t, nil, func(w http.ResponseWriter, request *http.Request) {
				if path.Base(request.URL.Path) == "k" {
					reads.Add(1)
				}
				write(w, r.Status, r.Code)
			}).Get(t.Context(), "k")
			Check(t, err, r.Want)
			expect.Equal(t, reads.Load(), 1)
		})
	}
}
