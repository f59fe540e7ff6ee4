// Package sample writes a small dataset that Lance can read, for checks that
// must run without Lance.
package sample

import (
	"context"
	"fmt"
	"uuid"

	"github.com/RoaringBitmap/roaring/v2"
	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/lance/datafile"
	"github.com/lancens/lancens/internal/lance/table"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// The rows of the dataset's only fragment, and how many of them version 2 deletes.
const (
	Rows    = 10
	Deleted = 3
)

// Write commits two versions of a dataset with the string columns "id", which
// is required, and "name".
func Write(ctx context.Context, d table.Dataset) error {
	fields := []*tablepb.Field{
		{Id: 0, ParentId: -1, Name: "id", LogicalType: "string", Encoding: tablepb.Field_VAR_BINARY},
		{Id: 1, ParentId: -1, Name: "name", LogicalType: "string", Encoding: tablepb.Field_VAR_BINARY, Nullable: true},
	}
	file, err := writeData(ctx, d, fields)
	if err != nil {
		return err
	}
	fragment := &tablepb.Fragment{Files: []*tablepb.DataFile{file}, PhysicalRows: Rows}
	m := table.NewManifest(fields, string(datafile.V21))
	m.Fragments, m.MaxFragmentId = []*tablepb.Fragment{fragment}, new(uint32(0))
	txn := table.NewTransaction(0)
	txn.Operation = &tablepb.Transaction_Overwrite_{Overwrite: &tablepb.Transaction_Overwrite{Fragments: m.Fragments, Schema: fields}}
	first := table.Version{Number: 1}
	if err := d.Commit(ctx, first, m, nil, txn); err != nil {
		return err
	}

	deleted := roaring.New()
	for row := range Deleted {
		deleted.AddInt(row)
	}
	if fragment.DeletionFile, err = d.WriteDeletions(ctx, fragment.Id, first.Number, deleted); err != nil {
		return err
	}
	txn = table.NewTransaction(first.Number)
	txn.Operation = &tablepb.Transaction_Delete{Delete: &tablepb.Transaction_Opaque{}}
	return d.Commit(ctx, first.Next(), m, nil, txn)
}

func writeData(ctx context.Context, d table.Dataset, fields []*tablepb.Field) (*tablepb.DataFile, error) {
	w, err := datafile.NewWriter(datafile.V21)
	if err != nil {
		return nil, err
	}
	file := &tablepb.DataFile{Path: uuid.NewV4().String() + ".lance"}
	file.FileMajorVersion, file.FileMinorVersion = datafile.V21.Numbers()
	schema := make([][]byte, len(fields))
	for i, field := range fields {
		for row := range Rows {
			w.Add(datafile.Value{Text: fmt.Sprint(field.Name, row), Valid: true})
		}
		w.EndColumn()
		file.Fields, file.ColumnIndices = append(file.Fields, field.Id), append(file.ColumnIndices, int32(i))
		if schema[i], err = proto.Marshal(field); err != nil {
			return nil, err
		}
	}
	data := w.Finish(Rows, schema)
	file.FileSizeBytes = uint64(len(data))
	return file, d.Store.Put(ctx, d.Key(table.DataFolder+"/"+file.Path), data)
}

// Stage writes a manifest that repeats the latest version as the next one,
// where a writer under managed versioning would. It returns its key and size.
func Stage(ctx context.Context, d table.Dataset) (key string, size int64, err error) {
	latest, err := d.Latest(ctx)
	if err != nil {
		return "", 0, err
	}
	m, err := d.Read(ctx, latest)
	if err != nil {
		return "", 0, err
	}
	txn := table.NewTransaction(m.Version)
	txn.Operation = &tablepb.Transaction_Append_{Append: &tablepb.Transaction_Append{}}
	m.Version++
	file, err := table.Encode(m.Manifest, nil, txn)
	if err != nil {
		return "", 0, err
	}
	key = d.ManifestKey(latest.Next()) + "-" + txn.Uuid
	return key, int64(len(file)), d.Store.Put(ctx, key, file)
}
