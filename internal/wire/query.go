package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"
)

const delimiterParameter = "delimiter"

// encodeQuery adds the fields that travel in the query, if they are set.
func (m *model) encodeQuery(query url.Values, request reflect.Value) {
	for _, f := range m.fields {
		if !f.inQuery || f.of(request).IsZero() {
			continue
		}
		switch value := reflect.Indirect(f.of(request)).Interface().(type) {
		case []string:
			query[f.name] = value
		case map[string]string:
			text, _ := json.Marshal(value) // a map of strings always encodes
			query.Set(f.name, string(text))
		default:
			query.Set(f.name, fmt.Sprint(value))
		}
	}
}

// decodeQuery sets fields from the query, after the body has set its own. It
// takes any field from there, so that a misplaced option is never ignored.
func (m *model) decodeQuery(query url.Values, request reflect.Value) error {
	for _, f := range m.fields {
		texts := query[f.name]
		if !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) {
			continue
		}
		target := f.of(request)
		value := reflect.New(target.Type()).Elem()
		if err := parseParameter(value, texts); err != nil {
			return invalid("the query parameter %s: %w", f.name, err)
		}
		switch {
		case target.IsZero():
			target.Set(value)
		case !value.IsZero() && !reflect.DeepEqual(value.Interface(), target.Interface()):
			return invalid("%s has one value in the query and another in the body", f.name)
		}
	}
	return nil
}

// parseParameter leaves the text out of its errors, since it may be a secret.
func parseParameter(v reflect.Value, texts []string) error {
	if slices.ContainsFunc(texts, func(text string) bool { return !utf8.ValidString(text) }) {
		return errors.New("it is not valid UTF-8")
	}
	if list, ok := reflect.TypeAssert[*[]string](v.Addr()); ok {
		*list = texts
		return nil
	}
	text := texts[0]
	if slices.ContainsFunc(texts, func(other string) bool { return other != text }) {
		return errors.New("it is given twice, with different values")
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		b, err := strconv.ParseBool(text)
		if err != nil {
			return errors.New("want true or false")
		}
		v.SetBool(b)
	default:
		if json.Unmarshal([]byte(text), v.Addr().Interface()) != nil {
			return errors.New("want " + describeType(v.Type()))
		}
	}
	return nil
}
