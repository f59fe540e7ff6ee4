package dataset

import (
	"bytes"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/lance/sample"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// staged stages version 3.
func (f *fixture) staged() *lancens.CreateTableVersionRequest {
	key, size, err := sample.Stage(f.ctx, f.files)
	return &lancens.CreateTableVersionRequest{ID: id, Version: 3, ManifestPath: "a/t/" + expect.Must(key, err), ManifestSize: size}
}

func deleteVersions(bounds ...int64) *lancens.BatchDeleteTableVersionsRequest {
	req := &lancens.BatchDeleteTableVersionsRequest{ID: id}
	for i := 0; i < len(bounds); i += 2 {
		req.Ranges = append(req.Ranges, lancens.VersionRange{StartVersion: bounds[i], EndVersion: bounds[i+1]})
	}
	return req
}

func TestOnlyAStagedManifestOfTheNextVersionIsCommitted(t *testing.T) {
	f := newFixture(t)
	good := f.staged()
	file := expect.Must(f.files.Store.Get(f.ctx, good.ManifestPath[len("a/t/"):]))
	expect.Must(0, f.files.Store.Put(f.ctx, "outside", file))
	expect.Must(0, f.files.Store.Put(f.ctx, "tree/b/_versions/staged", file))
	// Only a decoder that enters each fragment sees that a file's name is not UTF-8.
	expect.Must(0, f.files.Store.Put(f.ctx, "_versions/garbled", bytes.ReplaceAll(file, []byte(".lance"), []byte(".lanc\xff"))))
	expect.Must(0, f.files.Store.Put(f.ctx, "_versions/text", []byte("hello")))
	expect.Must(0, f.files.Store.Put(f.ctx, "_versions/old", expect.Must(f.files.Store.Get(f.ctx, f.files.ManifestKey(table.Version{Number: 1})))))
	for _, path := range []string{
		"a/t/outside", "a/t/_versions/../outside", "a/t/_versions/..", "a/t/_versions/", "a/t2/_versions/x", "a/t/tree/b/_versions/staged",
		"a/t/_versions/garbled", "a/t/_versions/text", "a/t/_versions/old", "a/t/_versions/missing", "a/t/" + f.files.ManifestKey(table.Version{Number: 2}),
	} {
		f.refused(&lancens.CreateTableVersionRequest{ID: id, Version: 3, ManifestPath: path}, lancens.ErrInvalidInput)
	}
	f.refused(&lancens.CreateTableVersionRequest{ID: id, Version: 3, Branch: "b", ManifestPath: "a/t/tree/b/_versions/staged"}, lancens.ErrInvalidInput)
	f.refused(&lancens.CreateTableVersionRequest{ID: id, Version: 3, ManifestPath: good.ManifestPath, ManifestSize: 1}, lancens.ErrInvalidInput)
	for _, version := range []int64{0, 2, 4} {
		f.refused(&lancens.CreateTableVersionRequest{ID: id, Version: version, ManifestPath: good.ManifestPath}, lancens.ErrConcurrentModification)
	}

	expect.Must(0, f.call(good))
	f.refused(good, lancens.ErrConcurrentModification)
	// The same bytes are the same commit.
	expect.Must(0, f.files.Store.Put(f.ctx, good.ManifestPath[len("a/t/"):], file))
	expect.Must(0, f.call(good))
	equal(t, "latest", f.latest().Version, 3)
}

func TestNoVersionIsCommittedIntoAGap(t *testing.T) {
	f := newFixture(t)
	late := f.staged()
	f.edit(func(*tablepb.Manifest) {})
	f.edit(func(*tablepb.Manifest) {})
	expect.Must(0, f.call(deleteVersions(3, 4)))
	f.refused(late, lancens.ErrConcurrentModification)
	equal(t, "hint", expect.Must(f.files.ReadHint(f.ctx)), 4)
}

func TestDeletingVersionsSparesAllIfOneIsNeeded(t *testing.T) {
	f := newFixture(t)
	for range 4 {
		f.edit(func(*tablepb.Manifest) {})
	}
	expect.Must(0, f.call(&lancens.CreateTableTagRequest{ID: id, Tag: "v", Version: 4}))
	expect.Must(0, f.call(&lancens.CreateTableBranchRequest{ID: id, Name: "b", FromVersion: 5}))
	for _, bounds := range [][]int64{{0, -1}, {6, 7}, {1, 5}, {1, 2, 5, 6}, {3, 2}} {
		f.refused(deleteVersions(bounds...), lancens.ErrInvalidInput)
	}
	equal(t, "deleted", expect.Must(f.BatchDeleteTableVersions(f.ctx, deleteVersions(2, 4, 0, 3, 7, 1<<62))).DeletedCount, 3)
	equal(t, "versions", expect.Must(f.files.Versions(f.ctx)), []table.Version{{Number: 4}, {Number: 5}, {Number: 6}})
}
