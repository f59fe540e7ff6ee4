package lancens

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
)

// A shape is what the struct tags of a model say, read once.
//
// A field whose JSON tag lacks omitzero is required. Every other field of a
// request is an option, so a field that the spec gains later fails closed. The
// other tags are:
//
//	enum:"A,B"      the valid values, with the default first
//	default:"x"     the value that means the same as leaving the field out
//	check:"hint"    not an option: a backend is free to ignore it
//	check:"new"     the last name in it is about to be created
//	check:"signed"  it may be negative
type shape struct {
	fields  []field
	options []string

	// The indices of the fields that most requests have, or -1.
	id, identity, context int
}

type field struct {
	name     string // in JSON
	index    int
	required bool
	option   bool
	enum     []string
	fallback string
	check    string
	nested   *shape // of a list's entries, or of a request inside a batch
}

func shapeOf(t reflect.Type) *shape {
	s := &shape{id: -1, identity: -1, context: -1}
	for i := range t.NumField() {
		sf := t.Field(i)
		name, flags, _ := strings.Cut(sf.Tag.Get("json"), ",")
		f := field{name: name, index: i, required: flags == "", fallback: sf.Tag.Get("default"), check: sf.Tag.Get("check")}
		switch name {
		case "identity":
			s.identity = i
			continue
		case "context":
			s.context = i
			continue
		case "id":
			s.id = i
		case "-":
			f.name = "data"
		default:
			f.option = !f.required && f.check != "hint"
		}
		if values := sf.Tag.Get("enum"); values != "" {
			f.enum = strings.Split(values, ",")
			f.fallback = f.enum[0]
		}
		if f.option {
			s.options = append(s.options, name)
		}
		switch ft := sf.Type; {
		case ft.Kind() == reflect.Slice && ft.Elem().Kind() == reflect.Struct:
			f.nested = shapeOf(ft.Elem())
			s.options = append(s.options, f.nested.options...)
		case ft.Kind() == reflect.Pointer && strings.HasSuffix(ft.Elem().Name(), "Request"):
			f.nested = shapeOf(ft.Elem())
		}
		s.fields = append(s.fields, f)
	}
	return s
}

// fieldAt returns the field of v at an index of its shape, or zero if that is -1.
func fieldAt[T any](v reflect.Value, index int) (value T) {
	if index >= 0 {
		value = *v.Field(index).Addr().Interface().(*T)
	}
	return value
}

// entries yields the structs in a list, or the one behind a pointer.
func entries(v reflect.Value) iter.Seq[reflect.Value] {
	return func(yield func(reflect.Value) bool) {
		if v.Kind() == reflect.Pointer {
			if !v.IsNil() {
				yield(v.Elem())
			}
			return
		}
		for i := range v.Len() {
			if !yield(v.Index(i)) {
				return
			}
		}
	}
}

// isSet reports whether a field's value asks for anything.
func (f *field) isSet(v reflect.Value) bool {
	switch {
	case v.IsZero():
		return false
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Map:
		return v.Len() > 0 && !isJSONNull(v)
	case f.fallback != "":
		return fmt.Sprint(reflect.Indirect(v)) != f.fallback
	}
	return true
}

func isJSONNull(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8 && string(v.Bytes()) == "null"
}

// firstOption returns the first option set in v for which refused is true.
func (s *shape) firstOption(v reflect.Value, refused func(option string) bool) (string, bool) {
	for i := range s.fields {
		f := &s.fields[i]
		value := v.Field(f.index)
		if f.option && f.isSet(value) && refused(f.name) {
			return f.name, true
		}
		if f.nested == nil || value.Kind() != reflect.Slice {
			continue
		}
		for entry := range entries(value) {
			if name, ok := f.nested.firstOption(entry, refused); ok {
				return name, true
			}
		}
	}
	return "", false
}

func (s *shape) hasOption(name string) bool { return slices.Contains(s.options, name) }
