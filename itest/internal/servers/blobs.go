package servers

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/lancens/lancens/itest/internal/install"
	"github.com/lancens/lancens/itest/internal/proc"
)

// FakeGCS emulates the JSON API of Google Cloud Storage, with no bucket yet. It
// checks no credentials.
func FakeGCS() Spec {
	flags := []string{"-scheme", "http", "-backend", "memory", "-log-level", "error"}
	return Spec{
		Name: "fake-gcs-server", Ready: "/storage/v1/b",
		Local: func(tb testing.TB, s *Server) *exec.Cmd {
			tb.Helper()
			bin := install.Go(tb, "github.com/fsouza/fake-gcs-server@v1.56.1")
			return proc.Command(filepath.Join(bin, "fake-gcs-server"), append(flags, "-host", "127.0.0.1", "-port", s.Port)...)
		},
		Image: &Image{Name: "fsouza/fake-gcs-server:1.56.1", Port: "4443", Cmd: flags},
	}
}

// Azurite emulates Azure Blob Storage, with the account devstoreaccount1 and no
// container yet. It has no hierarchical namespace.
func Azurite() Spec {
	flags := []string{"--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"}
	return Spec{
		Name: "azurite", Ready: "/",
		Local: func(tb testing.TB, s *Server) *exec.Cmd {
			tb.Helper()
			bin := install.NPM(tb, "azurite@3.38.0")
			return proc.Command(filepath.Join(bin, "azurite-blob"), append(flags, "--blobHost", "127.0.0.1", "--blobPort", s.Port)...)
		},
		Image: &Image{
			Name: "mcr.microsoft.com/azure-storage/azurite:3.38.0", Port: "10000",
			Cmd: append([]string{"azurite-blob", "--blobHost", "0.0.0.0"}, flags...),
		},
	}
}
