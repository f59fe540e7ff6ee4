// Package contextkey knows which keys of a call's context stand for HTTP headers.
package contextkey

import "strings"

// HeaderName returns the lower-case name of the header that a key stands for,
// and whether it stands for one.
func HeaderName(key string) (string, bool) {
	prefix, name, _ := strings.Cut(strings.ToLower(key), ".")
	return name, name != "" && (prefix == "header" || prefix == "headers")
}

// ForHeader returns the key that stands for a header.
func ForHeader(name string) string { return "header." + strings.ToLower(name) }
