package dataset

import (
	"strconv"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/lance/table/tablepb"
)

// Field metadata that stands for a type.
const (
	extensionNameKey     = "ARROW:extension:name"
	extensionMetadataKey = "ARROW:extension:metadata"
	blobKey              = "lance-encoding:blob"
	bfloat16             = "lance.bfloat16"
)

// jsonSchema writes a manifest's schema in the spec's form.
func jsonSchema(fields []*tablepb.Field, metadata map[string][]byte) (*lancens.JSONArrowSchema, error) {
	s, err := parseSchema(fields)
	if err != nil {
		return nil, err
	}
	top, err := jsonFields(s.root.children)
	return &lancens.JSONArrowSchema{Fields: top, Metadata: asText(metadata)}, err
}

func jsonFields(columns []*column) ([]lancens.JSONArrowField, error) {
	fields := make([]lancens.JSONArrowField, len(columns))
	for i, c := range columns {
		children, err := jsonFields(c.children)
		if err != nil {
			return nil, err
		}
		if strings.Count(c.LogicalType, ":") > 2*maxNesting {
			return nil, errTooDeep
		}
		dataType, ok := jsonType(c.LogicalType, children)
		if !ok {
			return nil, unsupported("column %q has the type %q, which lancens doesn't know", c.path(), c.LogicalType)
		}
		fields[i] = lancens.JSONArrowField{Name: c.Name, Nullable: c.Nullable, Type: dataType, Metadata: fieldMetadata(c.Field)}
	}
	return fields, nil
}

// jsonType translates a Lance logical type. As in Lance's own answers, the unit
// of a time of day and the key type of a dictionary are lost.
func jsonType(logical string, children []lancens.JSONArrowField) (t lancens.JSONArrowDataType, ok bool) {
	kind, parameters, _ := strings.Cut(logical, ":")
	t.Type, ok = kind, true
	switch kind {
	case "null", "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
		"binary", "large_binary", "date32", "date64", "time32", "time64":
	case "timestamp", "duration":
		// The bare name means microseconds, with no zone.
		if parameters != "us:-" && parameters != "us" {
			t.Type = logical
		}
	case "halffloat":
		t.Type = "float16"
	case "float":
		t.Type = "float32"
	case "double":
		t.Type = "float64"
	case "string":
		t.Type = "utf8"
	case "large_string":
		t.Type = "large_utf8"
	case "json", "blob":
		t.Type = "large_binary"
	case "struct":
		t.Fields = children
	case "list", "list.struct", "large_list", "large_list.struct", "map":
		t.Type, t.Fields, ok = strings.TrimSuffix(kind, ".struct"), children, len(children) == 1
	case "fixed_size_binary":
		t.Length, ok = parseInt(parameters)
	case "decimal": // bits:precision:scale
		rest, scaleText, _ := strings.CutLast(parameters, ":")
		bits, precisionText, _ := strings.CutLast(rest, ":")
		precision, okPrecision := parseInt(precisionText)
		scale, okScale := parseInt(scaleText)
		t.Type, t.Length, ok = kind+bits, precision*1000+scale, okPrecision && okScale
	case "dict": // value:key:ordered
		rest, _, _ := strings.CutLast(parameters, ":")
		value, _, found := strings.CutLast(rest, ":")
		t, ok = jsonType(value, children)
		ok = ok && found
	case "fixed_size_list": // item:length
		item, length, _ := strings.CutLast(parameters, ":")
		if t.Length, ok = parseInt(length); ok {
			t.Fields, ok = fixedListItem(item, children)
		}
	default:
		ok = false
	}
	return t, ok
}

// fixedListItem supplies the child that a manifest lists only for a struct.
func fixedListItem(logical string, children []lancens.JSONArrowField) ([]lancens.JSONArrowField, bool) {
	item, ok := lancens.JSONArrowField{Name: "item", Nullable: true}, true
	switch logical {
	case "struct":
		return children, len(children) == 1
	case bfloat16:
		item.Type = lancens.JSONArrowDataType{Type: "fixed_size_binary", Length: 2}
		item.Metadata = map[string]string{extensionNameKey: bfloat16, extensionMetadataKey: ""}
	default:
		item.Type, ok = jsonType(logical, nil)
	}
	return []lancens.JSONArrowField{item}, ok
}

func parseInt(text string) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return n, err == nil
}

// fieldMetadata returns a field's metadata as Lance shows it to Arrow.
func fieldMetadata(field *tablepb.Field) map[string]string {
	metadata := asText(field.Metadata)
	set := func(key, value string) {
		if metadata == nil {
			metadata = map[string]string{}
		}
		metadata[key] = value
	}
	if field.ExtensionName != "" {
		set(extensionNameKey, field.ExtensionName)
	}
	switch {
	case field.LogicalType == "json":
		set(extensionNameKey, "lance.json")
	case field.LogicalType == "blob" && metadata[blobKey] == "":
		set(blobKey, "true")
	}
	return metadata
}

// asText is nil for an empty map, which the spec's form leaves out.
func asText(metadata map[string][]byte) map[string]string {
	if len(metadata) == 0 {
		return nil
	}
	text := make(map[string]string, len(metadata))
	for key, value := range metadata {
		text[key] = strings.ToValidUTF8(string(value), "\uFFFD")
	}
	return text
}
