package dir_test

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"
	"testing"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/rest"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/command"
	"github.com/lancens/lancens/itest/internal/proc"
	"github.com/lancens/lancens/itest/internal/python"
)

// A writer makes a call on a table from a process of its own.
type writer func(verb string, id []string) error

// A victim is a writer that can be killed.
type victim struct {
	write   writer
	callers int // how many can use it at once
	kill    func()
}

func lanceWriter(t *testing.T, root string) writer {
	t.Helper()
	lance := python.Pylance.Start(t, script)
	return func(verb string, id []string) error {
		err := lance.Try(verb, python.Args{"root": root, "id": id}, nil)
		if e, ok := errors.AsType[*python.Exception](err); ok && e.Code != nil {
			return lancens.Errorf(lancens.Code(*e.Code), "Lance: %s", e.Message)
		}
		return err
	}
}

func clientWriter(ctx context.Context, ns *lancens.Client) writer {
	return func(verb string, id []string) error {
		switch verb {
		case "drop":
			return expect.ErrOf(ns.DropTable(ctx, &lancens.DropTableRequest{ID: id}))
		case "deregister":
			return expect.ErrOf(ns.DeregisterTable(ctx, &lancens.DeregisterTableRequest{ID: id}))
		case "rename":
			return expect.ErrOf(ns.RenameTable(ctx, &lancens.RenameTableRequest{ID: id, NewTableName: id[len(id)-1] + renamed}))
		}
		return expect.ErrOf(ns.DeclareTable(ctx, &lancens.DeclareTableRequest{ID: id}))
	}
}

func startServer(t *testing.T, root string) victim {
	t.Helper()
	server := command.Serve(t, "dir", map[string]string{"root": root})
	ns, err := lancens.Connect(t.Context(), "rest", map[string]string{"uri": server.URL, "max_retries": "0"})
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, ns.Close()) })
	return victim{clientWriter(t.Context(), ns), 3, server.Stop}
}

// libraryRoot names the variable that makes the test binary a writer on a catalog.
const libraryRoot = "LANCENS_TEST_WRITER"

// TestMain, as a writer, answers each list of a verb and an id with an empty
// line, and ends at the first failure.
func TestMain(m *testing.M) {
	root := os.Getenv(libraryRoot)
	if root == "" {
		m.Run()
		return
	}
	ns, err := lancens.Connect(context.Background(), "dir", map[string]string{"root": root})
	write, calls := clientWriter(context.Background(), ns), json.NewDecoder(os.Stdin)
	for words := []string(nil); err == nil && calls.Decode(&words) == nil; {
		if err = write(words[0], words[1:]); err == nil {
			_, err = os.Stdout.WriteString("\n")
		}
	}
	log.Fatal(err)
}

// startLibrary starts a program that uses the catalog directly.
func startLibrary(t *testing.T, root string) victim {
	t.Helper()
	cmd := proc.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(cmd.Env, libraryRoot+"="+root), os.Stderr
	calls, err := cmd.StdinPipe()
	expect.NoError(t, err)
	replies, err := cmd.StdoutPipe()
	expect.NoError(t, err)
	p := proc.Start(t, cmd)
	t.Cleanup(p.Kill)
	write := func(verb string, id []string) error {
		if err := json.NewEncoder(calls).Encode(append([]string{verb}, id...)); err != nil {
			return err
		}
		return expect.ErrOf(replies.Read(make([]byte, 1)))
	}
	return victim{write, 1, func() { _ = p.Signal(os.Kill); p.Kill() }}
}
