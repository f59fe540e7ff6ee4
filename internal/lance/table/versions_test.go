package table

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fsync"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/storagetest"
)

func put(t *testing.T, store storage.Store, keys ...string) {
	t.Helper()
	for _, key := range keys {
		expect.Error(t, store.Put(fsync.Volatile(t.Context()), key, []byte("{}")), nil)
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]Version{"18446744073709551614.manifest": {1, V2}, "12.manifest": {12, V1}} {
		got, ok := ParseName(name)
		equal(t, name, []any{got, ok, want.Name()}, []any{want, true, name})
	}
	for _, name := range []string{
		"", ".manifest", "01.manifest", "+1.manifest", "1.manifest-uuid", "d9223372036854775809.manifest",
		"9223372036854775809.manifest", "99999999999999999999.manifest", hintName,
	} {
		_, ok := ParseName(name)
		equal(t, name, ok, false)
	}
}

func TestLatestSeesPastGapsAndOtherFiles(t *testing.T) {
	for _, naming := range []Naming{V1, V2} {
		d := Dataset{storage.Memory(), "t"}
		put(t, d.Store, "t/_versions/.tmp1", "t/_versions/d1.manifest", "t/_versions/"+hintName)
		for i := range 9 {
			put(t, d.Store, fmt.Sprint(d.ManifestKey(Version{11, naming}), "-", i))
		}
		_, err := d.Latest(t.Context())
		expect.Error(t, err, ErrNoVersion)
		equal(t, "exists", expect.Must(d.Exists(t.Context())), false)

		all := []Version{{2, naming}, {9, naming}, {10, naming}}
		for _, v := range all {
			put(t, d.Store, d.ManifestKey(v))
		}
		equal(t, "exists", expect.Must(d.Exists(t.Context())), true)
		equal(t, "latest", expect.Must(d.Latest(t.Context())), all[2])
		equal(t, "newest", versionsOf(expect.Must(d.NewestEntries(t.Context(), 2))), []Version{all[2], all[1]})
		equal(t, "all", expect.Must(d.Versions(t.Context())), all)
		equal(t, "found", expect.Must(d.Find(t.Context(), 9)).Version, all[1])
		entries := expect.Must(d.Entries(t.Context(), slices.Insert(all, 1, Version{3, naming})))
		equal(t, "entries", []any{len(entries), entries[2].Number, entries[2].Size}, []any{3, uint64(10), int64(2)})
	}
}

func TestLatestTakesOneListingWithV2Names(t *testing.T) {
	var calls storagetest.Recorder
	d := Dataset{Store: storagetest.Wrap(storage.Memory(), calls.Intercept)}
	for n := range uint64(20) {
		put(t, d.Store, d.ManifestKey(Version{Number: n + 1}))
	}
	calls.Take()
	equal(t, "latest", expect.Must(d.Latest(t.Context())).Number, 20)
	equal(t, "calls", len(calls.Take()), 1)
}

func TestMixedNamingIsCorrupt(t *testing.T) {
	d := Dataset{Store: storage.Memory()}
	put(t, d.Store, d.ManifestKey(Version{1, V1}), d.ManifestKey(Version{2, V2}))
	_, err := d.Latest(t.Context())
	expect.Error(t, err, ErrCorrupt)
}

func TestTheHintReadsBack(t *testing.T) {
	d := Dataset{Store: storage.Memory()}
	expect.Error(t, d.WriteHint(t.Context(), 5), nil)
	equal(t, "hint", expect.Must(d.ReadHint(t.Context())), 5)
}
