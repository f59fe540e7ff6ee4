package lancens

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The limits on every request. A kind of catalog may have lower ones.
const (
	MaxNameSize       = 1024     // bytes in the name of a new namespace or table
	MaxIDDepth        = 1024     // levels in an id
	MaxPropertiesSize = 16 << 20 // bytes in the keys and values of one map
)

// validate checks a request, and puts its enumerated values in their canonical
// spelling. It writes only to v's own fields, so a shallow copy protects the
// caller's request.
func (s *shape) validate(v reflect.Value) error {
	for i := range s.fields {
		f := &s.fields[i]
		if err := f.validate(v.Field(f.index)); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

var errMissing = errors.New("a value is required")

func (f *field) validate(v reflect.Value) error {
	switch value := v.Addr().Interface().(type) {
	case *string:
		return f.validateText(value)
	case *[]string:
		if f.name == "id" || f.name == "new_namespace_id" {
			return validateID(*value, f.check == "new")
		}
	case *map[string]string:
		return validateMap(*value)
	}
	switch kind := v.Kind(); {
	case v.CanInt() && v.Int() < 0 && f.check != "signed":
		return fmt.Errorf("%d is negative", v.Int())
	case f.required && (kind == reflect.Slice && v.Len() == 0 || kind == reflect.Interface && v.IsNil()):
		return errMissing
	case f.nested != nil:
		return f.validateEntries(v)
	}
	return nil
}

func (f *field) validateEntries(v reflect.Value) error {
	for entry := range entries(v) {
		scratch := reflect.New(entry.Type()).Elem()
		scratch.Set(entry)
		if err := f.nested.validateTarget(scratch); err != nil {
			return err
		}
	}
	return nil
}

// validateTarget is validate for a request that cannot address the root.
func (s *shape) validateTarget(v reflect.Value) error {
	if s.id >= 0 && v.Field(s.id).Len() == 0 {
		return fmt.Errorf("id: %w", errMissing)
	}
	return s.validate(v)
}

func (f *field) validateText(text *string) (err error) {
	switch {
	case f.enum != nil:
		*text, err = choose(*text, f.enum)
	case f.required && *text == "":
		err = errMissing
	case f.check == "new":
		err = validateNewName(*text)
	case !utf8.ValidString(*text):
		err = errors.New("the text is not valid UTF-8")
	}
	return err
}

// choose finds a word among values, whatever its letter case and underscores.
// No word means the first value.
func choose(word string, values []string) (string, error) {
	bare := strings.ReplaceAll(strings.TrimSpace(word), "_", "")
	if bare == "" {
		return values[0], nil
	}
	i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(strings.ReplaceAll(v, "_", ""), bare) })
	if i < 0 {
		return "", fmt.Errorf("%.80q is not one of %s", word, strings.Join(values, ", "))
	}
	return values[i], nil
}

// validateID is strict only about a name that is being created, so that a name
// which another program got into the catalog can still be read and dropped.
func validateID(id []string, creating bool) error {
	switch {
	case len(id) > MaxIDDepth:
		return fmt.Errorf("%d levels are over the limit of %d", len(id), MaxIDDepth)
	case slices.Contains(id, ""):
		return errors.New("a name is empty")
	case creating && len(id) > 0:
		return validateNewName(id[len(id)-1])
	}
	return nil
}

func validateNewName(name string) error {
	switch {
	case len(name) > MaxNameSize:
		return fmt.Errorf("a name of %d bytes is over the limit of %d", len(name), MaxNameSize)
	case !utf8.ValidString(name):
		return fmt.Errorf("the name %q is not valid UTF-8", name)
	case strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the name %q holds a control character", name)
	}
	return nil
}

func validateMap(m map[string]string) error {
	size := 0
	for key, value := range m {
		if size += len(key) + len(value); size > MaxPropertiesSize {
			return fmt.Errorf("the keys and values are over the limit of %d bytes", MaxPropertiesSize)
		}
		if !utf8.ValidString(key) || !utf8.ValidString(value) {
			return fmt.Errorf("the entry %.80q is not valid UTF-8", key)
		}
	}
	return nil
}

// validate checks a request of the operation; see [shape.validate].
func (op *Operation) validate(req reflect.Value) error {
	s := op.request()
	switch {
	case op.Name == OpListAllTables && req.Field(s.id).Len() > 0:
		return errors.New("id: the call lists every namespace, and takes no id")
	case op.Group == GroupNamespaces || op.Name == OpListTables || op.Name == OpListAllTables:
		return s.validate(req)
	}
	if r, ok := reflect.TypeAssert[*DescribeTableRequest](req.Addr()); ok && r.Tag != "" && (r.Version != 0 || r.Branch != "" && r.Branch != "main") {
		return errors.New("tag: it cannot be combined with a version or a branch")
	}
	return s.validateTarget(req)
}
