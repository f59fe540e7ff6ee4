package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/textfile"
	"github.com/lancens/lancens/storage"
)

// A profile is one [catalogs.NAME] section.
type profile struct {
	config   *config
	name     string
	line     int
	kind     setting
	settings map[string]setting
}

type setting struct {
	text   string
	source string // "env" or "file" if text only says where the value is
	line   int
}

func (p *profile) set(key string, s setting) error {
	if earlier, ok := p.settings[key]; ok {
		return fmt.Errorf("%s: %s is already set on line %d", p.config.at(s.line), key, earlier.line)
	}
	switch {
	case strings.EqualFold(key, "kind"):
		p.kind = s
	case key == "default":
		return fmt.Errorf("%s: default must stand above the first section", p.config.at(s.line))
	default:
		p.settings[key] = s
	}
	return nil
}

func (p *profile) target() (*target, error) {
	if p.kind.text == "" {
		return nil, lancens.Errorf(lancens.ErrInvalidInput, "%s: the profile %s has no kind", p.config.at(p.line), p.name)
	}
	kind, err := lancens.LookupKind(p.kind.text)
	if err != nil {
		return nil, unknownKind(fmt.Errorf("%s: there is no kind %q", p.config.at(p.kind.line), p.kind.text))
	}
	return &target{kind: kind.Name, profile: p}, nil
}

// properties reads the profile's secrets. Those of other profiles need not exist.
func (p *profile) properties() (map[string]string, error) {
	properties := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(p.settings)) {
		s := p.settings[key]
		value, err := p.value(key, s)
		if err != nil {
			return nil, lancens.Errorf(lancens.ErrInvalidInput, "%s: %s: %w", p.config.at(s.line), key, err)
		}
		properties[key] = value
	}
	return properties, nil
}

func (p *profile) value(key string, s setting) (string, error) {
	switch {
	case s.source == "env":
		if value := os.Getenv(s.text); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("the environment variable %s is not set", s.text)
	case s.source == "file":
		location, err := storage.ParseLocation(p.anchor(s.text))
		if err != nil {
			return "", err
		}
		path, _ := location.FilePath()
		text, err := textfile.Read(path)
		return string(text), err
	case strings.EqualFold(key, "root"):
		return p.anchor(s.text), nil
	}
	return s.text, nil
}

// anchor makes a relative path mean the same from any working directory.
func (p *profile) anchor(path string) string {
	if path = strings.TrimSpace(path); path == "" || storage.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(filepath.Dir(p.config.path), path)
}

// blame returns the file and line that a failure to connect goes back to.
func (p *profile) blame(err error) string {
	if bad, ok := errors.AsType[*lancens.PropertyError](err); ok {
		if s, ok := p.settings[bad.Key]; ok {
			return p.config.at(s.line)
		}
	}
	return p.config.at(p.line)
}

func (a *app) profilesCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "profiles",
		Short: "List the named catalogs",
		Long: `List the named catalogs.

They are in $LANCENS_CONFIG, or else in lancens/config.toml in the user's
configuration folder. A relative root or secret file starts from that file's folder.

  default = "lake"

  [catalogs.lake]
  kind = "dir"
  root = "s3://bucket/lance"
  storage.region = "eu-west-1"

  [catalogs.prod]
  kind = "rest"
  uri = "https://catalog.example.com"
  auth_token = { env = "CATALOG_TOKEN" }   # or { file = "~/.catalog-token" }`,
		Example: "  lancens profiles\n  lancens -c prod ls",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listProfiles() },
	}
}

func (a *app) listProfiles() error {
	c, err := loadConfig()
	if err != nil {
		return err
	}
	if a.json {
		kinds := map[string]string{}
		for name, p := range c.profiles {
			kinds[name] = p.kind.text
		}
		return a.out.json(map[string]any{"file": c.path, "default": c.defaultName, "catalogs": kinds})
	}
	grid := a.out.grid("NAME", "KIND", "")
	for _, name := range slices.Sorted(maps.Keys(c.profiles)) {
		note := ""
		if name == c.defaultName {
			note = "default"
		}
		grid.row(strong(name), plain(c.profiles[name].kind.text), faint(note))
	}
	a.end(grid, `No profiles in %s. Run "lancens help profiles" for its format.`, c.path)
	return nil
}
