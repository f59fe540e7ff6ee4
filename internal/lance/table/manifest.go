package table

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// A manifest's file is a run of messages, each after its length as a u32. The
// Manifest is the last, and holds the offsets of the others. Then comes the
// footer: the Manifest's offset as a u64, the version 0.2 as two u16, and "LANC".
const (
	lengthSize = 4
	footerSize = 16
	footerTail = "\x00\x00\x02\x00" + magic
	magic      = "LANC"
)

// A Manifest is the decoded file of one version.
type Manifest struct {
	*tablepb.Manifest
	file []byte
}

// Read returns the manifest of a version. Its feature flags are for the caller
// to check, with [CheckRead] or [CheckWrite].
func (d Dataset) Read(ctx context.Context, v Version) (*Manifest, error) {
	return d.read(ctx, v, Decode)
}

func (d Dataset) read[M interface{ GetVersion() uint64 }](ctx context.Context, v Version, decode func([]byte) (M, error)) (M, error) {
	var none M
	key := d.ManifestKey(v)
	file, err := d.ReadFile(ctx, key)
	if err != nil {
		return none, err
	}
	m, err := decode(file)
	if err != nil {
		return none, fmt.Errorf("%s: %w", key, err)
	}
	if m.GetVersion() != v.Number {
		return none, corrupt("%s holds version %d, not %d", key, m.GetVersion(), v.Number)
	}
	return m, nil
}

// Decode parses a manifest's file, and keeps a reference to it.
func Decode(file []byte) (*Manifest, error) {
	message, err := manifestMessage(file)
	if err != nil {
		return nil, err
	}
	return decode(file, message)
}

func decode(file, message []byte) (*Manifest, error) {
	m := &Manifest{new(tablepb.Manifest), file}
	if err := proto.Unmarshal(message, m.Manifest); err != nil {
		return nil, corrupt("the manifest doesn't decode: %v", err)
	}
	return m, nil
}

func manifestMessage(file []byte) ([]byte, error) {
	end := len(file) - footerSize
	if end < 0 || string(file[len(file)-len(magic):]) != magic {
		return nil, corrupt("not a manifest: it doesn't end in %q", magic)
	}
	offset := binary.LittleEndian.Uint64(file[end:])
	message, err := section(file, offset)
	if err == nil && int(offset)+lengthSize+len(message) != end {
		return nil, corrupt("not a manifest: its last message doesn't end at the footer")
	}
	return message, err
}

// section returns the message at an offset of a file that has a footer.
func section(file []byte, offset uint64) ([]byte, error) {
	body := file[:len(file)-footerSize]
	if offset > uint64(len(body)) || uint64(len(body))-offset < lengthSize {
		return nil, corrupt("offset %d is outside the manifest's %d bytes", offset, len(file))
	}
	length, rest := binary.LittleEndian.Uint32(body[offset:]), body[offset+lengthSize:]
	if uint64(length) > uint64(len(rest)) {
		return nil, corrupt("the message at offset %d overruns the manifest's %d bytes", offset, len(file))
	}
	return rest[:length], nil
}

func (m *Manifest) decodeSection(offset uint64, into proto.Message) error {
	message, err := section(m.file, offset)
	if err != nil {
		return err
	}
	if err := proto.Unmarshal(message, into); err != nil {
		return corrupt("the message at offset %d of version %d doesn't decode: %v", offset, m.Version, err)
	}
	return nil
}

// Size returns the length of the manifest's file.
func (m *Manifest) Size() int { return len(m.file) }

// Indices decodes the version's index section. It is nil if there is none.
func (m *Manifest) Indices() (*tablepb.IndexSection, error) {
	if m.IndexSection == nil {
		return nil, nil
	}
	indices := new(tablepb.IndexSection)
	return indices, m.decodeSection(*m.IndexSection, indices)
}

// Transaction returns the transaction that made a version, from inside its
// manifest or from a file of its own. It matches [fs.ErrNotExist] if there is none.
func (d Dataset) Transaction(ctx context.Context, m *Manifest) (*tablepb.Transaction, error) {
	txn := new(tablepb.Transaction)
	switch name := m.TransactionFile; {
	case m.TransactionSectionV2 != nil:
		return txn, m.decodeSection(*m.TransactionSectionV2, txn)
	case m.TransactionSection != nil:
		return txn, m.decodeSection(*m.TransactionSection, txn)
	case name == "":
		return nil, fmt.Errorf("version %d records no transaction: %w", m.Version, fs.ErrNotExist)
	case strings.ContainsAny(name, `/\`):
		return nil, corrupt("version %d names the transaction file %q", m.Version, name)
	}
	file, err := d.ReadFile(ctx, d.Key(TransactionsFolder+"/"+m.TransactionFile))
	if err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(file, txn); err != nil {
		return nil, corrupt("transaction %s doesn't decode: %v", m.TransactionFile, err)
	}
	return txn, nil
}

// Encode returns the file of a version. The indices may be nil.
//
// It first sets the fields of m that belong to one file, so that m may derive
// from another version: the offsets, and the name of the transaction's file.
func Encode(m *tablepb.Manifest, indices *tablepb.IndexSection, txn *tablepb.Transaction) (file []byte, err error) {
	m.IndexSection, m.TransactionSectionV2, m.VersionAuxData, m.TransactionFile = nil, nil, 0, ""
	if len(indices.GetIndices()) > 0 {
		m.IndexSection = new(uint64(0))
		if file, err = appendMessage(file, indices); err != nil {
			return nil, err
		}
	}
	m.TransactionSection = new(uint64(len(file)))
	if file, err = appendMessage(file, txn); err != nil {
		return nil, err
	}
	offset := len(file)
	if file, err = appendMessage(file, m); err != nil {
		return nil, err
	}
	return append(binary.LittleEndian.AppendUint64(file, uint64(offset)), footerTail...), nil
}

func appendMessage(file []byte, message proto.Message) ([]byte, error) {
	start := len(file)
	file, err := proto.MarshalOptions{}.MarshalAppend(append(file, 0, 0, 0, 0), message)
	if err != nil {
		return nil, fmt.Errorf("encode the manifest: %w", err)
	}
	length := len(file) - start - lengthSize
	if length > math.MaxInt32 {
		return nil, errors.New("encode the manifest: it exceeds 2 GiB")
	}
	binary.LittleEndian.PutUint32(file[start:], uint32(length))
	return file, nil
}
