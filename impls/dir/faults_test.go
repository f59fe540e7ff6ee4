package dir_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

// TestAFailedWriteLeavesTheOldStateOrTheNew fails each store call of each write in turn.
func TestAFailedWriteLeavesTheOldStateOrTheNew(t *testing.T) {
	before := []string{"folder", "ns$t", "t"}
	for _, tt := range []struct {
		name  string
		call  func(*client) error
		after []string
	}{
		{"declare at the root", func(c *client) error { return c.declare("u") }, []string{"folder", "ns$t", "t", "u"}},
		{"declare", func(c *client) error { return c.declare("ns.u") }, []string{"folder", "ns$t", "ns$u", "t"}},
		{"register", func(c *client) error { return c.register("u", "folder.lance") }, []string{"ns$t", "t", "u"}},
		{"rename", func(c *client) error { return c.rename("t", "ns.u") }, []string{"folder", "ns$t", "ns$u"}},
		{"rename a folder", func(c *client) error { return c.rename("folder", "u") }, []string{"ns$t", "t", "u"}},
		{"deregister", func(c *client) error { return c.deregister("t") }, []string{"folder", "ns$t"}},
		{"drop at the root", func(c *client) error { return c.drop("t") }, []string{"folder", "ns$t"}},
		{"drop a folder", func(c *client) error { return c.drop("folder") }, []string{"ns$t", "t"}},
		{"declare at a location", func(c *client) error { return c.declareAt("u", "x") }, []string{"folder", "ns$t", "t", "u"}},
		{"drop", func(c *client) error { return c.drop("ns.t") }, []string{"folder", "t"}},
		{"deregister a folder", func(c *client) error { return c.deregister("folder") }, []string{"ns$t", "t"}},
		{"overwrite a namespace", func(c *client) error {
			return expect.ErrOf(c.CreateNamespace(c.ctx, &lancens.CreateNamespaceRequest{ID: id("ns"), Mode: lancens.ModeOverwrite}))
		}, []string{"folder", "t"}},
		{"register over a folder", func(c *client) error {
			return expect.ErrOf(c.RegisterTable(c.ctx, &lancens.RegisterTableRequest{ID: id("folder"), Location: "x", Mode: lancens.ModeOverwrite}))
		}, before},
		{"batch", func(c *client) error {
			return expect.ErrOf(c.BatchCommitTables(c.ctx, &lancens.BatchCommitTablesRequest{Operations: []lancens.CommitTableOperation{
				{DeregisterTable: &lancens.DeregisterTableRequest{ID: id("t")}}, {DeclareTable: &lancens.DeclareTableRequest{ID: id("u")}},
			}}))
		}, []string{"folder", "ns$t", "u"}},
		{"cascade", func(c *client) error { return c.dropNamespace("ns", lancens.BehaviorCascade) }, []string{"folder", "t"}},
	} {
		for how, arm := range map[string]func(*storagetest.Fault, int){
			"refused":    func(f *storagetest.Fault, n int) { f.Fail(n, syscall.ENOSPC) },
			"reply lost": (*storagetest.Fault).ApplyThenFail,
		} {
			t.Run(tt.name+"/"+how, func(t *testing.T) {
				for n, struck := 1, true; struck; n++ {
					other := connect(t, storage.Memory())
					expect.NoError(t, other.create("ns"), other.declare("ns.t"), other.declare("t"))
					files := slices.Concat(other.putDataset("folder.lance"), other.putDataset("t.lance"), other.putDataset(other.folder("ns.t")))
					var fault storagetest.Fault
					c := connect(t, storagetest.Wrap(other.store, fault.Intercept))

					arm(&fault, n)
					err := tt.call(c)
					struck = fault.Disarm()

					got := other.tables()
					expect.Alike(t, c.tables(), got)
					if err == nil || errors.Is(err, lancens.ErrUnknownOutcome) && !slices.Equal(got, before) {
						expect.Alike(t, got, tt.after)
						continue
					}
					if code := lancens.CodeOf(err); code != lancens.ErrInternal && code != lancens.ErrServiceUnavailable {
						t.Errorf("call %d: an outage reads as %v", n, err)
					}
					expect.Alike(t, got, before)
					c.wantKept(files...)
					expect.NoError(t, tt.call(c))
					other.wantTables(tt.after...)
				}
			})
		}
	}
}

func failing(match func(storagetest.Call) bool, err error) storagetest.Interceptor {
	return func(_ context.Context, call storagetest.Call, apply func() error) error {
		if match(call) {
			return err
		}
		return apply()
	}
}

func isCommit(call storagetest.Call) bool {
	return call.Method == "Create" && strings.HasSuffix(call.Key, ".manifest")
}

func TestAStoreThatRefusesToCommitIsLeftAsItWas(t *testing.T) {
	for _, tt := range []struct{ cause, want error }{
		{errors.ErrUnsupported, lancens.ErrUnsupported},
		{fs.ErrPermission, lancens.ErrPermissionDenied},
	} {
		c := connect(t, storage.Memory())
		expect.NoError(t, c.declare("t"))
		before := c.objects("")
		refused := connect(t, storagetest.Wrap(c.store, failing(isCommit, tt.cause)))
		expect.Error(t, refused.declare("u"), tt.want)
		expect.Error(t, refused.drop("t"), tt.want)
		expect.Alike(t, c.objects(""), before)
	}
}

func TestAFullOrReadOnlyStoreServesReadsAndNamesTheCause(t *testing.T) {
	for _, tt := range []struct {
		cause, want error
		refused     func(storagetest.Call) bool
	}{
		{fs.ErrPermission, lancens.ErrPermissionDenied, storagetest.Call.Writes},
		{syscall.ENOSPC, lancens.ErrInternal, func(call storagetest.Call) bool { return call.Bytes > 0 }},
	} {
		c := connect(t, storage.Memory())
		expect.NoError(t, c.create("ns"), c.declare("ns.t"), c.declare("t"), sample.Write(c.ctx, table.Dataset{Store: c.store, Folder: "t.lance"}))
		before := c.objects("")
		c = connect(t, storagetest.Wrap(c.store, failing(tt.refused, tt.cause)))
		for _, err := range []error{
			c.create("other"), c.declare("u"), c.register("u", "x"), c.rename("t", "u"), c.deregister("t"), c.drop("t"),
			c.dropNamespace("ns", lancens.BehaviorCascade),
			expect.ErrOf(c.CreateTableTag(c.ctx, &lancens.CreateTableTagRequest{ID: id("t"), Tag: "v", Version: 1})),
			expect.ErrOf(c.RestoreTable(c.ctx, &lancens.RestoreTableRequest{ID: id("t"), Version: 1})),
		} {
			expect.Error(t, err, tt.want)
			expect.Error(t, err, tt.cause)
		}
		c.wantTables("ns$t", "t")
		expect.Alike(t, c.objects(""), before)
	}
}

func TestFilesStayWhenACommitsOutcomeIsUnknown(t *testing.T) {
	c := connect(t, storage.Memory())
	committed := false
	unsure := connect(t, storagetest.Wrap(c.store, func(_ context.Context, call storagetest.Call, apply func() error) error {
		if committed && !call.Writes() {
			return storage.ErrUnavailable
		}
		err := apply()
		if committed = committed || isCommit(call); isCommit(call) {
			return storage.ErrUnknownOutcome
		}
		return err
	}))
	expect.Error(t, unsure.declare("t"), lancens.ErrUnknownOutcome)
	c.wantTables("t")
}

func TestAWriteIsSeenDespiteMissingVersions(t *testing.T) {
	for _, missing := range [][]uint64{{2}, {2, 3, 4}, {1, 2, 3, 4}} {
		for name, open := range places {
			t.Run(fmt.Sprint(name, missing), func(t *testing.T) {
				connect := open(t)
				first, second := connect(), connect()
				expect.NoError(t, first.declare("a"), second.declare("b"), second.declare("c"), second.declare("d"), second.declare("e"))
				for _, number := range missing {
					expect.NoError(t, first.store.Delete(t.Context(), "__manifest/_versions/"+table.Version{Number: number}.Name()))
				}
				expect.NoError(t, first.create("ns"), first.declare("ns.t"))
				connect().wantTables("a", "b", "c", "d", "e", "ns$t")
			})
		}
	}
}

func TestAWriteAfterALongPauseIsSeenDespiteAGapAndAStaleHint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := t.TempDir()
		first, second := connectLocal(t, path), connectLocal(t, path)
		expect.NoError(t, first.declare("a"), second.declare("b"), second.declare("c"), second.declare("d"))
		versions := table.Dataset{Store: first.store, Folder: "__manifest"}
		expect.NoError(t, versions.WriteHint(t.Context(), 1),
			first.store.Delete(t.Context(), versions.ManifestKey(table.Version{Number: 2}), versions.ManifestKey(table.Version{Number: 3})))
		time.Sleep(2 * time.Hour)
		expect.NoError(t, first.create("ns"), second.declare("ns.t"))
	})
}

func TestAWriteNoticesThatTheCatalogWasReplaced(t *testing.T) {
	for name, open := range places {
		for _, versions := range []int{1, 2, 3} {
			t.Run(fmt.Sprint(name, "/", versions), func(t *testing.T) {
				connect := open(t, rowsOnly)
				c, want := connect(), []string{"next"}
				expect.NoError(t, c.declare("old"), c.declare("older"), c.store.DeleteFolder(c.ctx, ""))
				for i := range versions {
					want = append(want, fmt.Sprint("t", i))
					expect.NoError(t, connect().declare(want[i+1]))
				}
				expect.NoError(t, c.declare("next"))
				connect().wantTables(want...)
			})
		}
	}
}

func TestAReadSearchesAgainAfterAFailedSearch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fault storagetest.Fault
		writer := connect(t, storage.Memory(), rowsOnly)
		reader := connect(t, storagetest.Wrap(writer.store, fault.Intercept), rowsOnly)
		expect.NoError(t, reader.declare("a"), writer.declare("b"), writer.declare("c"))
		expect.NoError(t, writer.store.Delete(t.Context(), "__manifest/_versions/"+table.Version{Number: 2}.Name()))
		time.Sleep(time.Hour)
		fault.Fail(1, storage.ErrUnavailable)
		expect.Error(t, reader.describe("c"), lancens.ErrServiceUnavailable)
		expect.NoError(t, reader.describe("c"))
	})
}

func TestACommitThatTheDiskDidNotSyncIsNotAcknowledged(t *testing.T) {
	c := connect(t, storagetest.Wrap(storage.Memory(), func(_ context.Context, call storagetest.Call, apply func() error) error {
		if err := apply(); err != nil || !isCommit(call) {
			return err
		}
		return storage.ErrNotDurable
	}))
	expect.Error(t, c.declare("t"), lancens.ErrUnknownOutcome)
	c.wantTables("t")
}

func TestDamageIsAnErrorAndChangesNothing(t *testing.T) {
	for _, folder := range []string{"_versions", "data"} {
		for name, damage := range map[string]func(c *client, key string) error{
			"overwritten": func(c *client, key string) error { return c.store.Put(c.ctx, key, []byte("not Lance")) },
			"emptied":     func(c *client, key string) error { return c.store.Put(c.ctx, key, nil) },
			"removed":     func(c *client, key string) error { return c.store.Delete(c.ctx, key) },
		} {
			if folder == "_versions" && name == "removed" {
				continue
			}
			t.Run(folder+"/"+name, func(t *testing.T) {
				c := connect(t, storage.Memory())
				expect.NoError(t, c.declare("t"), damage(c, c.objects("__manifest/" + folder)[0].Key))
				before := c.objects("")
				c = connect(t, c.store)
				for _, err := range []error{c.describe("t"), c.declare("u"), c.drop("t")} {
					if expect.Error(t, err, lancens.ErrInternal); !strings.Contains(fmt.Sprint(err), "__manifest/"+folder) {
						t.Errorf("the error does not name the file: %v", err)
					}
				}
				expect.Alike(t, c.objects(""), before)
			})
		}
	}
}
