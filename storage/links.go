package storage

import (
	"path/filepath"
	"strings"
)

// FollowLinks resolves the symbolic links in as much of a local path as exists.
// Any other location is returned as it is. The result is the zero Location if a
// link leads to a path that cannot be one.
func (l Location) FollowLinks() Location {
	whole, local := l.FilePath()
	if !local {
		return l
	}
	if target, err := filepath.EvalSymlinks(whole); err == nil {
		resolved, _ := ParseLocation(target)
		return resolved
	}
	resolved := l.Root()
	for rest := l.key; rest != ""; {
		name, below, _ := strings.Cut(rest, "/")
		path, _ := resolved.Join(name).FilePath()
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return resolved.Join(rest)
		}
		if resolved, err = ParseLocation(target); err != nil {
			return Location{}
		}
		rest = below
	}
	return resolved
}
