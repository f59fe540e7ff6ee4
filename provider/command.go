package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/contextkey"
	"github.com/lancens/lancens/internal/expiring"
	"github.com/lancens/lancens/internal/textfile"
	"github.com/lancens/lancens/internal/transport"
)

const maxOutputSize = 1 << 20

var commandFactory = lancens.ProviderFactory{
	Name:    "command",
	Summary: "The JSON output of a program, kept until it expires",
	Properties: []lancens.Property{
		{Key: "command", Required: true, Secret: true, Help: "The program and its arguments, as words or as a JSON array. No shell reads them."},
		{Key: "ttl", Type: lancens.TypeSeconds, Default: "300", Help: "How long to keep output that states no expiry."},
		{Key: "timeout", Type: lancens.TypeSeconds, Default: "30", Help: "How long the program may run."},
	},
	New: func(_ context.Context, cfg *lancens.Config) (lancens.ContextProvider, error) {
		c := &command{ttl: cfg.Duration("ttl"), timeout: cfg.Duration("timeout")}
		if err := c.parse(cfg.String("command")); err != nil {
			return nil, &lancens.Error{Code: lancens.ErrInvalidInput, Err: err}
		}
		output := expiring.New(c.fetch)
		return lancens.ContextProviderFunc(func(ctx context.Context, _ string, _ []string) (map[string]string, error) {
			if refused := transport.Refused(ctx); refused != nil {
				output.Discard(func(entries map[string]string) bool { return hasAll(refused, entries) })
			}
			return output.Get(ctx)
		}), nil
	},
}

// hasAll reports whether a request carried all the headers in a context.
func hasAll(sent http.Header, entries map[string]string) bool {
	for key, value := range entries {
		if name, ok := contextkey.HeaderName(key); ok && sent.Get(name) != strings.TrimSpace(value) {
			return false
		}
	}
	return true
}

// A command's errors name the program alone, since its arguments and its output
// may be secrets. Its standard error is ours, for prompts and its own messages.
type command struct {
	words        []string
	ttl, timeout time.Duration
}

func (c *command) parse(line string) error {
	switch {
	case c.timeout == 0:
		return errors.New("timeout must be more than zero")
	case strings.HasPrefix(line, "["):
		if json.Unmarshal([]byte(line), &c.words) != nil || len(c.words) == 0 {
			return errors.New("command is not a JSON array of one or more strings")
		}
	case strings.ContainsAny(line, `"'`):
		return errors.New(`command holds a quote, but no shell reads it; write it as a JSON array, as in ["program", "two words"]`)
	default:
		c.words = strings.Fields(line)
	}
	if _, err := exec.LookPath(c.words[0]); err != nil {
		// A mistaken first word, such as TOKEN=x, may be a secret too.
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return fmt.Errorf("the first word of command is not a program that can be run: %w", err)
	}
	return nil
}

func (c *command) fetch(ctx context.Context) (map[string]string, time.Time, error) {
	start := time.Now()
	out, err := c.run(ctx)
	if err != nil {
		return nil, start, lancens.Errorf(lancens.ErrUnauthenticated, "%s: %w", c.words[0], err)
	}
	return out.context(), out.expiry(start, c.ttl), nil
}

func (c *command) run(ctx context.Context) (*output, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var stdout boundedBuffer
	cmd := exec.CommandContext(ctx, c.words[0], c.words[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, os.Stderr
	cmd.WaitDelay = time.Second // a helper that it leaves running may hold the pipe open
	switch err := cmd.Run(); {
	case stdout.overflowed:
		return nil, errTooMuchOutput
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("it ran past its timeout of %v", c.timeout)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, err
	}
	var out output
	text, err := textfile.Decode(stdout.data)
	if err != nil || json.Unmarshal(text, &out) != nil || len(out.context()) == 0 {
		return nil, errors.New(`its output is not a JSON object like {"token": "…", "headers": {"name": "…"}, "expires_at": "2030-01-01T00:00:00Z"}`)
	}
	return &out, nil
}

// An output has the other names that OAuth2 and its command line tools use.
type output struct {
	Token       string            `json:"token"`
	AccessToken string            `json:"access_token"`
	Headers     map[string]string `json:"headers"`
	Values      map[string]string `json:"values"`

	ExpiresAt time.Time `json:"expires_at"`
	Expiry    time.Time `json:"expiry"`
	ExpiresIn *float64  `json:"expires_in"`
}

func (o *output) context() map[string]string {
	entries := map[string]string{}
	maps.Copy(entries, o.Values)
	if token := cmp.Or(o.Token, o.AccessToken); token != "" {
		maps.Copy(entries, tokenContext(authorization, token))
	}
	for name, value := range o.Headers {
		entries[headerPrefix+strings.ToLower(name)] = value
	}
	return entries
}

func (o *output) expiry(start time.Time, ttl time.Duration) time.Time {
	if o.ExpiresIn != nil {
		ttl = time.Duration(min(*o.ExpiresIn, math.MaxInt32) * float64(time.Second))
	}
	return cmp.Or(o.ExpiresAt, o.Expiry, start.Add(ttl))
}

var errTooMuchOutput = fmt.Errorf("its output is over the limit of %d bytes", maxOutputSize)

type boundedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = b.overflowed || len(b.data)+len(p) > maxOutputSize; b.overflowed {
		return 0, errTooMuchOutput
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
