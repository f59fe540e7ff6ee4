package storage

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lancens/lancens/storage/internal/fault"
)

// A Location is the place of a folder or an object on some store. It is
// canonical: two spellings of one place compare equal with ==. The comparison
// is of names, and resolves no symbolic link. The zero Location is nowhere.
type Location struct {
	scheme string
	host   string
	key    string // decoded, with no slash at either end
}

const fileScheme = "file"

// schemeAliases maps Hadoop's schemes to those that Lance opens.
var schemeAliases = map[string]string{"s3a": "s3", "s3n": "s3", "gcs": "gs", "abfs": "abfss"}

// cutScheme splits a URL at its first colon. A scheme needs two characters, since
// one is a Windows drive.
func cutScheme(s string) (scheme, rest string, ok bool) {
	scheme, rest, ok = strings.Cut(s, ":")
	foreign := func(r rune) bool { return !isLetter(r) && (r < '0' || r > '9') && r != '+' && r != '.' && r != '-' }
	return scheme, rest, ok && len(scheme) > 1 && isLetter(rune(scheme[0])) && !strings.ContainsFunc(scheme, foreign)
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// hostPattern allows a port, and a container before an "@", but no password.
var hostPattern = regexp.MustCompile(`^([^\pZ:@]*@)?(\[[0-9A-Fa-f:.]+\]|[^\pZ:@]*)(:[0-9]+)?$`)

// isHost spares a bucket's plain name the pattern, which is most of a parse.
func isHost(s string) bool {
	special := func(r rune) bool { return r == ':' || r == '@' || r == ' ' || r >= utf8.RuneSelf }
	return !strings.ContainsFunc(s, special) || hostPattern.MatchString(s)
}

// ParseLocation reads a path or a URL as Lance does. A path is literal, and may
// be relative to the working directory or start with "~". A URL is
// percent-decoded once. Any scheme is accepted, whether or not it can be opened.
// Errors match [fs.ErrInvalid].
func ParseLocation(s string) (Location, error) {
	var (
		l   Location
		err error
	)
	trimmed := strings.TrimSpace(s)
	switch scheme, rest, isURL := cutScheme(trimmed); {
	case trimmed == "":
		return Location{}, fault.Invalid("the location is empty")
	case isURL:
		l, err = parseURL(strings.ToLower(scheme), rest)
	case trimmed != strings.Trim(s, "\r\n"):
		return Location{}, fault.Invalid("the path %q starts or ends with a space; if that is meant, write a file:// URL with %%20", s)
	default:
		l, err = parsePath(trimmed)
	}
	if err != nil {
		return Location{}, err
	}
	if name := l.host + "/" + l.key; !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return Location{}, fault.Invalid("the location %q holds a control character or is not UTF-8", l)
	}
	return l, nil
}

// IsAbs reports whether s is a URL or an absolute path, and so names the same
// place from any working directory.
func IsAbs(s string) bool {
	s = strings.TrimSpace(s)
	_, _, isURL := cutScheme(s)
	return isURL || strings.HasPrefix(s, "/") || hasDrive(s) || filepath.IsAbs(s)
}

func hasDrive(s string) bool {
	return len(s) > 2 && isLetter(rune(s[0])) && s[1] == ':' && (s[2] == '/' || s[2] == '\\')
}

func parsePath(s string) (Location, error) {
	if hasDrive(s) {
		drive := Location{scheme: fileScheme, key: strings.ToUpper(s[:2])}
		return drive.Join(strings.ReplaceAll(s[2:], `\`, "/")), nil
	}
	if s == "~" || strings.HasPrefix(filepath.ToSlash(s), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return Location{}, fault.Invalid("expanding %q: %v", s, err)
		}
		s = home + s[1:]
	}
	abs, err := filepath.Abs(s)
	if err != nil {
		return Location{}, fault.Invalid("resolving %q: %v", s, err)
	}
	l := Location{scheme: fileScheme}
	abs = filepath.ToSlash(abs)
	if share, ok := strings.CutPrefix(abs, "//"); ok {
		l.host, abs, _ = strings.Cut(share, "/")
	}
	return l.Join(abs), nil
}

// parseURL reads what follows the scheme's colon. Its errors quote neither a
// query nor a password, which may be secrets.
func parseURL(scheme, rest string) (Location, error) {
	l := Location{scheme: scheme}
	if alias, ok := schemeAliases[scheme]; ok {
		l.scheme = alias
	}
	if scheme == fileScheme {
		rest = strings.ReplaceAll(rest, `\`, "/")
	}
	if strings.ContainsAny(rest, "?#") {
		return l, fault.Invalid(`a %s URL can have no query or fragment; write "?" as %%3F and "#" as %%23`, scheme)
	}
	if authority, ok := strings.CutPrefix(rest, "//"); ok {
		l.host, rest, _ = strings.Cut(authority, "/")
	} else if !strings.HasPrefix(rest, "/") {
		return l, fault.Invalid(`a %s URL must start with "%[1]s://"; start a relative path with "./"`, scheme)
	}
	switch {
	case scheme != fileScheme:
		if !isHost(l.host) {
			return l, fault.Invalid("the host of the %s URL is malformed, or holds a password; put credentials in the storage options", scheme)
		}
		if _, needsBucket := packages[l.scheme]; needsBucket && l.host == "" {
			return l, fault.Invalid(`the %s URL names no bucket; write "%[1]s://bucket/path"`, scheme)
		}
	case strings.EqualFold(l.host, "localhost"):
		l.host = ""
	case hasDrive(l.host + "/"):
		l.host, rest = "", l.host+"/"+rest
	case l.host != "" && runtime.GOOS != "windows":
		return l, fault.Invalid(`the file URL names the host %q; an absolute path starts with "file:///"`, l.host)
	}
	return l.Join(unescape(rest)), nil
}

// unescape decodes percent escapes. Unlike net/url, and like Lance, it keeps a
// "%" that starts none.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	var b strings.Builder
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(n), i+2
			}
		}
		b.WriteByte(c)
	}
	return b.String()
}

// String returns the URL that Lance opens as this location, with no trailing
// slash. It escapes what Lance's own catalog does, and no more.
func (l Location) String() string {
	if l.IsZero() {
		return ""
	}
	const hex = "0123456789ABCDEF"
	var b strings.Builder
	b.Grow(len(l.scheme) + len(":///") + len(l.host) + len(l.key))
	b.WriteString(l.scheme)
	b.WriteString("://")
	b.WriteString(l.host)
	if l.key != "" || l.host == "" {
		b.WriteByte('/')
	}
	for i := range len(l.key) {
		if c := l.key[i]; needsEscape(c) {
			b.Write([]byte{'%', hex[c>>4], hex[c&0xf]})
		} else {
			b.WriteByte(c)
		}
	}
	return b.String()
}

func needsEscape(c byte) bool {
	switch c {
	case '"', '#', '%', '<', '>', '?', '\\', '`', '{', '}':
		return true
	}
	return c <= ' ' || c > '~'
}

// IsZero reports whether l is the zero Location.
func (l Location) IsZero() bool { return l.scheme == "" }

// Scheme returns the canonical scheme, which is "file" for a local path.
func (l Location) Scheme() string { return l.scheme }

// Host returns the URL's authority: the bucket, on an object store.
func (l Location) Host() string { return l.host }

// Key returns the decoded path below [Location.Root], with no slash at either end.
func (l Location) Key() string { return l.key }

// Root returns the bucket, or the top of the file system, that l is in.
func (l Location) Root() Location { return Location{scheme: l.scheme, host: l.host} }

// Base returns the last element of the key, which is empty for a root.
func (l Location) Base() string { return l.key[strings.LastIndexByte(l.key, '/')+1:] }

// Parent returns the folder that holds l. A root is its own parent.
func (l Location) Parent() Location { return l.Root().Join(path.Dir(l.key)) }

// FilePath returns the operating system's path, if l is local.
func (l Location) FilePath() (string, bool) {
	switch {
	case l.scheme != fileScheme:
		return "", false
	case l.host != "":
		return filepath.FromSlash("//" + l.host + "/" + l.key), true
	case runtime.GOOS == "windows" && hasDrive(l.key+"/"):
		return filepath.Clean(l.key + "/"), true
	}
	return filepath.FromSlash("/" + l.key), true
}

// Join returns the location of a literal, slash-separated key below l. The
// result is never outside l: a ".." stops there.
func (l Location) Join(key string) Location {
	if !fs.ValidPath(key) || key == "." {
		key = path.Clean("/" + key)[1:]
	}
	l.key = joinKey(l.key, key)
	return l
}

// Rel returns the key of other below l, which is empty if they are the same.
// It reports false if l does not contain other.
func (l Location) Rel(other Location) (string, bool) {
	rest, ok := strings.CutPrefix(other.key, l.key)
	if !ok || l.IsZero() || l.Root() != other.Root() {
		return "", false
	}
	if rest == "" || l.key == "" {
		return rest, true
	}
	if rest[0] != '/' {
		return "", false
	}
	return rest[1:], true
}

// Contains reports whether other is l or lies below it.
func (l Location) Contains(other Location) bool {
	_, ok := l.Rel(other)
	return ok
}

// Overlaps reports whether either location contains the other.
func (l Location) Overlaps(other Location) bool { return l.Contains(other) || other.Contains(l) }

func joinKey(folder, key string) string {
	if folder == "" || key == "" {
		return folder + key
	}
	return folder + "/" + key
}
