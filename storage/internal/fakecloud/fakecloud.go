// Package fakecloud sets up the tests of the vendors' stores, so that they
// reach only the loopback servers that they start.
package fakecloud

import (
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
)

// Secret is a value that no error may hold. It is valid base64.
const Secret = "MARKERMARKER"

// Main runs a package's tests with none of the user's cloud settings.
func Main(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		switch vendor, _, _ := strings.Cut(name, "_"); vendor {
		case "AWS", "AZURE", "AZURITE", "GOOGLE", "STORAGE":
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		_ = os.Setenv(name, value)
	}
	os.Exit(m.Run())
}

// Serve returns the URL of a server that lives until the test ends.
func Serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// Location parses a location that must be valid.
func Location(t *testing.T, s string) storage.Location {
	t.Helper()
	return expect.Call(storage.ParseLocation(s)).OK(t)
}

// Open opens a store that must open.
func Open(t *testing.T, location string, options map[string]string) storage.Store {
	t.Helper()
	return expect.Call(storage.Open(t.Context(), Location(t, location), options)).OK(t)
}

// Check stops the test unless err matches want, which may be nil, and holds no
// [Secret]. Only an error that is wanted to may say "not found".
func Check(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) || errors.Is(err, fs.ErrNotExist) != errors.Is(want, fs.ErrNotExist) || err != nil && strings.Contains(err.Error(), Secret) {
		t.Fatalf("error = %v, want %v and no secret", err, want)
	}
}

// Refused checks that a store does not open, and that the error says why.
func Refused(t *testing.T, location string, options map[string]string, why string) {
	t.Helper()
	_, err := storage.Open(t.Context(), Location(t, location), options)
	Check(t, err, fs.ErrInvalid)
	expect.Error(t, err, fs.ErrInvalid, why)
}
