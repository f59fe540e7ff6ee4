package lancens

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// A Config holds the checked properties of a connection. Spaces around keys and
// values are gone, and an empty value counts as unset. It prints and logs with
// its secrets redacted.
//
// Its getters return the default of a key that is unset. They panic if the key
// is not declared, or has another type.
type Config struct {
	// Logger is the connection's logger.
	Logger *slog.Logger

	declared []Property
	settings map[string]setting // by canonical key
}

type setting struct {
	value  any
	secret bool
}

func parseConfig(owner string, declared []Property, given map[string]string, logger *slog.Logger) (*Config, error) {
	c := &Config{Logger: logger, declared: declared, settings: map[string]setting{}}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if err := c.set(owner, strings.TrimSpace(key), strings.TrimSpace(given[key])); err != nil {
			return nil, err
		}
	}
	for _, p := range declared {
		if p.Required && !c.Has(p.Key) {
			return nil, &PropertyError{p.Key, errors.New("a value is required. " + p.Help)}
		}
	}
	return c, nil
}

func (c *Config) set(owner, key, text string) error {
	p, canonical := c.find(key)
	if prefix, rest, _ := strings.Cut(key, "."); p == nil && strings.EqualFold(prefix, owner) {
		p, canonical = c.find(rest)
	}
	if p == nil {
		c.Logger.Warn("unknown property is ignored", "for", owner, "key", key, "nearest", c.nearest(key))
		return nil
	}
	if text == "" {
		return nil
	}
	value, err := p.parse(text)
	if err != nil {
		if !p.Secret {
			err = fmt.Errorf("%w, not %.80q", err, text)
		}
		return &PropertyError{key, err}
	}
	if earlier, ok := c.settings[canonical]; ok && earlier.value != value {
		return &PropertyError{key, fmt.Errorf("another spelling of %s has a different value", canonical)}
	}
	c.settings[canonical] = setting{value, p.Secret}
	return nil
}

// find prefers a key's own declaration to that of its family.
func (c *Config) find(key string) (found *Property, canonical string) {
	for i := range c.declared {
		p := &c.declared[i]
		if name, ok := p.match(key); ok && (found == nil || found.isFamily() && (!p.isFamily() || len(p.Key) > len(found.Key))) {
			found, canonical = p, name
		}
	}
	return found, canonical
}

func (c *Config) nearest(key string) string {
	key = fmt.Sprintf("%.100s", strings.ToLower(key))
	return slices.MinFunc(c.declared, func(a, b Property) int {
		return levenshtein.ComputeDistance(key, a.Key) - levenshtein.ComputeDistance(key, b.Key)
	}).Key
}

// Has reports whether a key was given a value.
func (c *Config) Has(key string) bool {
	_, ok := c.settings[key]
	return ok
}

// String returns the value of a [TypeString] property.
func (c *Config) String(key string) string { return c.get[string](key) }

// Bool returns the value of a [TypeBool] property.
func (c *Config) Bool(key string) bool { return c.get[bool](key) }

// Int returns the value of a [TypeInt] property.
func (c *Config) Int(key string) int { return c.get[int](key) }

// Duration returns the value of a [TypeMillis] or [TypeSeconds] property.
func (c *Config) Duration(key string) time.Duration { return c.get[time.Duration](key) }

// Prefixed returns the values given for the family of keys that is declared as
// prefix followed by "*", with the prefix removed.
func (c *Config) Prefixed(prefix string) map[string]string {
	values := map[string]string{}
	for key, s := range c.settings {
		if p, _ := c.find(key); p.Key == prefix+"*" {
			values[key[len(prefix):]] = fmt.Sprint(s.value)
		}
	}
	return values
}

func (c *Config) get[T any](key string) (value T) {
	if s, ok := c.settings[key]; ok {
		return s.value.(T)
	}
	p, _ := c.find(key)
	if p == nil {
		panic("lancens: the property " + key + " is not declared")
	}
	if p.Default == "" {
		return value
	}
	parsed, err := p.parse(p.Default)
	if err != nil {
		panic("lancens: the default of " + key + " is bad: " + err.Error())
	}
	return parsed.(T)
}

// secrets returns the values of the secret properties. A family is left to the
// layer that reads it, since it also holds such things as endpoints and regions.
func (c *Config) secrets() (values []string) {
	for key, s := range c.settings {
		if p, _ := c.find(key); s.secret && !p.isFamily() {
			values = append(values, fmt.Sprint(s.value))
		}
	}
	return values
}

// LogValue implements [slog.LogValuer].
func (c *Config) LogValue() slog.Value {
	var attrs []slog.Attr
	for _, key := range slices.Sorted(maps.Keys(c.settings)) {
		s := c.settings[key]
		if s.secret {
			s.value = redacted
		}
		attrs = append(attrs, slog.Any(key, s.value))
	}
	return slog.GroupValue(attrs...)
}

// Format implements [fmt.Formatter].
func (c *Config) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, c.LogValue()) }
