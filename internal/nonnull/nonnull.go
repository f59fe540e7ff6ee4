// Package nonnull keeps a response from encoding a required list or map as a
// JSON null, which clients refuse.
package nonnull

import (
	"reflect"
	"strings"
	"sync"
)

var required sync.Map // from a struct type to the indices of its required lists and maps

// Fill makes the required lists and maps of a struct empty where they are nil.
// A field is required unless its JSON tag has an option, such as omitzero.
func Fill(v reflect.Value) {
	for _, i := range requiredFields(v.Type()) {
		switch field := v.Field(i); {
		case !field.IsNil():
		case field.Kind() == reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 0, 0))
		default:
			field.Set(reflect.MakeMap(field.Type()))
		}
	}
}

func requiredFields(t reflect.Type) []int {
	if known, ok := required.Load(t); ok {
		return known.([]int)
	}
	var indices []int
	for field := range t.Fields() {
		kind := field.Type.Kind()
		if (kind == reflect.Slice || kind == reflect.Map) && !strings.Contains(field.Tag.Get("json"), ",") {
			indices = append(indices, field.Index[0])
		}
	}
	required.Store(t, indices)
	return indices
}
