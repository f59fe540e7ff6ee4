package table

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// withFragments returns a manifest in which fragment i has 10 rows, and i%3 deleted.
func withFragments(n uint64) *tablepb.Manifest {
	m := NewManifest([]*tablepb.Field{{Name: "id", ParentId: -1, LogicalType: "int64"}}, "2.1")
	for i := range n {
		fragment := &tablepb.Fragment{Id: i, PhysicalRows: 10, Files: []*tablepb.DataFile{{Path: fmt.Sprintf("%050d.lance", i), Fields: []int32{0}}}}
		if i%3 > 0 {
			fragment.DeletionFile = &tablepb.DeletionFile{NumDeletedRows: i % 3}
		}
		m.Fragments = append(m.Fragments, fragment)
	}
	return m
}

func TestACommitReadsBackWithUnknownFieldsAndDerivedFlags(t *testing.T) {
	d, v := Dataset{storage.Memory(), "a/t"}, Version{7, V1}
	m, txn := withFragments(2), NewTransaction(6)
	indices := &tablepb.IndexSection{Indices: []*tablepb.Index{{Name: "i"}}}
	unknown := protowire.AppendVarint(protowire.AppendTag(nil, 99, protowire.VarintType), 1)
	for _, message := range []proto.Message{m, m.Fields[0], m.Fragments[0], indices.Indices[0]} {
		message.ProtoReflect().SetUnknown(unknown)
	}
	m.Config, m.TransactionSectionV2, m.TransactionFile, m.Tag = map[string]string{"k": "v"}, new(uint64(3)), "old.txn", "old"
	expect.Error(t, d.Commit(t.Context(), v, m, indices, txn), nil)

	got := expect.Must(d.Read(t.Context(), v))
	equal(t, "manifest", got.Manifest, m)
	equal(t, "indices", expect.Must(got.Indices()), indices)
	equal(t, "transaction", expect.Must(d.Transaction(t.Context(), got)), txn)
	equal(t, "what belonged to the old version", got.TransactionFile+got.Tag, "")
	equal(t, "flags", []uint64{got.ReaderFeatureFlags, got.WriterFeatureFlags}, []uint64{FlagDeletionFiles, FlagDeletionFiles | FlagConfig})
}

func TestATransactionIsReadFromItsOwnFile(t *testing.T) {
	d, txn := Dataset{Store: storage.Memory()}, NewTransaction(1)
	expect.Error(t, d.Store.Put(t.Context(), "_transactions/1-x.txn", expect.Must(proto.Marshal(txn))), nil)
	read := func(name string) (*tablepb.Transaction, error) {
		return d.Transaction(t.Context(), &Manifest{Manifest: &tablepb.Manifest{TransactionFile: name}})
	}
	equal(t, "transaction", expect.Must(read("1-x.txn")), txn)
	for name, want := range map[string]error{"": fs.ErrNotExist, "gone.txn": fs.ErrNotExist, "../x": ErrCorrupt} {
		_, err := read(name)
		expect.Error(t, err, want)
	}
}

func TestAManifestUnderAnotherVersionsNameIsCorrupt(t *testing.T) {
	d, m := Dataset{Store: storage.Memory()}, withFragments(0)
	m.Version = 1
	expect.Error(t, d.Publish(t.Context(), Version{Number: 2}, expect.Must(Encode(m, nil, NewTransaction(0)))), nil)
	_, err := d.Read(t.Context(), Version{Number: 2})
	expect.Error(t, err, ErrCorrupt)
}

func TestPublishTellsWhatHappened(t *testing.T) {
	for _, tc := range []struct {
		name   string
		before string
		fault  func(*storagetest.Fault)
		want   error
	}{
		{"another writer won", "theirs", func(*storagetest.Fault) {}, ErrConflict},
		{"a repeated request met itself", "ours", func(*storagetest.Fault) {}, nil},
		{"the reply was lost", "", func(f *storagetest.Fault) { f.ApplyThenFail(1) }, nil},
		{"the request may still arrive", "", func(f *storagetest.Fault) { f.Fail(1, storage.ErrUnknownOutcome) }, storage.ErrUnknownOutcome},
		{"the winner can't be read", "theirs", func(f *storagetest.Fault) { f.Fail(2, storage.ErrUnavailable) }, storage.ErrUnknownOutcome},
		{"the store refused", "", func(f *storagetest.Fault) { f.Fail(1, fs.ErrPermission) }, fs.ErrPermission},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var fault storagetest.Fault
			d, v := Dataset{Store: storagetest.Wrap(storage.Memory(), fault.Intercept)}, Version{Number: 1}
			if tc.before != "" {
				expect.Error(t, d.Publish(t.Context(), v, []byte(tc.before)), nil)
			}
			tc.fault(&fault)
			err := d.Publish(t.Context(), v, []byte("ours"))
			expect.Error(t, err, tc.want)
			equal(t, "reads as not found", errors.Is(err, fs.ErrNotExist), false)
		})
	}
}

func TestUnknownFeaturesAreUnsupported(t *testing.T) {
	m := withFragments(0)
	m.WriterFeatureFlags = 1 << 40
	expect.Error(t, CheckRead(m, PlainFlags), nil)
	expect.Error(t, CheckWrite(m, PlainFlags), errors.ErrUnsupported)
	m.ReaderFeatureFlags, m.WriterFeatureFlags = FlagBasePaths, 0
	expect.Error(t, CheckRead(m, PlainFlags), errors.ErrUnsupported)
	expect.Error(t, CheckWrite(m, PlainFlags), errors.ErrUnsupported)
	expect.Error(t, CheckWrite(m, FlagBasePaths), nil)
	m.DataFormat.Version, m.Fields[0].Dictionary = "0.1", &tablepb.Field_Dictionary{Length: 1}
	expect.Error(t, CheckWrite(m, FlagBasePaths), errors.ErrUnsupported)
}

func TestASummaryCountsRows(t *testing.T) {
	m := withFragments(3)
	s := expect.Must(Summarize(expect.Must(Encode(m, nil, NewTransaction(0)))))
	equal(t, "counts", s.Counts, []Count{{0, 10, 0}, {1, 9, 1}, {2, 8, 2}})
	equal(t, "uncounted", s.Uncounted, false)
	equal(t, "full manifest", expect.Must(s.Full()).Manifest, m)

	m.Fragments[1].DeletionFile.NumDeletedRows = 0
	equal(t, "uncounted", expect.Must(Summarize(expect.Must(Encode(m, nil, NewTransaction(0))))).Uncounted, true)
	m.Fragments[1].DeletionFile.NumDeletedRows = 11
	_, err := Summarize(expect.Must(Encode(m, nil, NewTransaction(0))))
	expect.Error(t, err, ErrCorrupt)
}

// What both decoders accept, they must agree on.
func FuzzDecode(f *testing.F) {
	f.Add(expect.Must(Encode(withFragments(3), &tablepb.IndexSection{Indices: []*tablepb.Index{{Name: "i"}}}, NewTransaction(1))))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff" + footerTail))
	f.Fuzz(func(t *testing.T, file []byte) {
		s, summaryErr := Summarize(file)
		m, err := Decode(file)
		if err != nil {
			expect.Error(t, err, ErrCorrupt)
			return
		}
		if _, err := m.Indices(); err != nil {
			expect.Error(t, err, ErrCorrupt)
		}
		_, _ = Dataset{Store: storage.Memory()}.Transaction(t.Context(), m)
		if summaryErr != nil {
			expect.Error(t, summaryErr, ErrCorrupt)
			return
		}
		equal(t, "fragments", len(s.Counts), len(m.Fragments))
		for i, fragment := range m.Fragments {
			deleted := fragment.DeletionFile.GetNumDeletedRows()
			equal(t, "count", s.Counts[i], Count{fragment.Id, fragment.PhysicalRows - min(deleted, fragment.PhysicalRows), deleted})
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	file := expect.Must(Encode(withFragments(10_000), nil, NewTransaction(0)))
	b.Run("full", func(b *testing.B) {
		for b.Loop() {
			expect.Must(Decode(file))
		}
	})
	b.Run("summary", func(b *testing.B) {
		for b.Loop() {
			expect.Must(Summarize(file))
		}
	})
}
