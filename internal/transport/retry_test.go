package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/transport"
)

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func stall(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// after begins a 200, and leaves the rest to another handler.
func after(start string, then http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, start)
		w.(http.Flusher).Flush()
		then(w, r)
	}
}

func TestOnlyWhatIsSafeIsRepeated(t *testing.T) {
	stream := transport.Request{Method: http.MethodPost, Path: "/x", Stream: strings.NewReader("rows")}
	reading := transport.Request{Method: http.MethodPost, Path: "/x", Idempotent: true}
	const repeated, failed, unknown = "repeated", "failed", "unknown"
	for name, test := range map[string]struct {
		request transport.Request
		first   http.HandlerFunc
		want    string
	}{
		"a read after a 503":            {get, answer(503, ""), repeated},
		"a read after a hang-up":        {reading, hangUp, repeated},
		"a read that was cut short":     {get, after("{", hangUp), repeated},
		"a read after a 500":            {get, answer(500, ""), failed},
		"a read told to wait an hour":   {get, answer(429, "", "Retry-After", "3600"), failed},
		"a write after a 429":           {write, answer(429, ""), repeated},
		"a write told to come back":     {write, answer(503, "", "Retry-After", "0"), repeated},
		"a write after a 400":           {write, answer(400, ""), failed},
		"a write after a 501":           {write, answer(501, ""), failed},
		"a write after a 408":           {write, answer(408, ""), unknown},
		"a write after a bare 503":      {write, answer(503, ""), unknown},
		"a write after a 500":           {write, answer(500, ""), unknown},
		"a write after a 504":           {write, answer(504, ""), unknown},
		"a write after a hang-up":       {write, hangUp, unknown},
		"a write whose answer is short": {write, after("{", hangUp), unknown},
		"a stream after a 429":          {stream, answer(429, ""), failed},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := serve(t, test.first, ok)
			got, requests := failed, 1
			switch _, err := connect(t, s.URL, nil, nil).Do(t.Context(), test.request); {
			case err == nil:
				got, requests = repeated, 2
			case errors.Is(err, lancens.ErrUnknownOutcome):
				got = unknown
			}
			expect.Equal(t, got, test.want)
			expect.Equal(t, len(s.requests()), requests)
		})
	}
}

func TestWriteThatFoundNoConnectionIsRepeated(t *testing.T) {
	s := serve(t, ok)
	refusals := 0
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		if refusals++; refusals <= 2 {
			return nil, errors.New("connection refused")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}}}
	own := func(s *transport.Settings) { s.HTTPClient = client }
	err := expect.ErrOf(connect(t, s.URL, properties{"max_retries": "0"}, own).Do(t.Context(), write))
	wantError(t, err, lancens.ErrServiceUnavailable, "connection refused")
	expect.Equal(t, errors.Is(err, lancens.ErrUnknownOutcome), false)
	expect.NoError(t, expect.ErrOf(connect(t, s.URL, nil, own).Do(t.Context(), write)))
	expect.Equal(t, len(s.requests()), 1)
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// inMemory answers without a network, so that a test can run on a fake clock.
func inMemory(f roundTripper) func(*transport.Settings) {
	return func(s *transport.Settings) { s.HTTPClient = &http.Client{Transport: f} }
}

func TestWriteThroughASilentRoundTripperMayHaveRun(t *testing.T) {
	c := connect(t, "http://localhost", nil, inMemory(func(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF }))
	wantError(t, expect.ErrOf(c.Do(t.Context(), write)), lancens.ErrServiceUnavailable, lancens.ErrUnknownOutcome.Error())
}

func TestRetriesWaitAsLongAsTheServerAsks(t *testing.T) {
	for name, header := range map[string]func() string{
		"seconds": func() string { return "20" },
		"a date":  func() string { return time.Now().Add(21 * time.Second).UTC().Format(http.TimeFormat) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var times []time.Time
			c := connect(t, "http://localhost", nil, inMemory(func(*http.Request) (*http.Response, error) {
				times = append(times, time.Now())
				return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {header()}}, Body: http.NoBody}, nil
			}))
			wantError(t, expect.ErrOf(c.Do(t.Context(), get)), lancens.ErrThrottling, "429")
			expect.Equal(t, len(times), 4)
			for i := range times[1:] {
				if wait := times[i+1].Sub(times[i]); wait <= 20*time.Second || wait > 22*time.Second {
					t.Errorf("%s: waited %v", name, wait)
				}
			}

			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
			defer cancel()
			wantError(t, expect.ErrOf(c.Do(ctx, get)), lancens.ErrThrottling, "429")
			expect.Equal(t, ctx.Err() != nil, false)
		})
	}
}

type settled struct{ lancens.Code }

func (s settled) Unwrap() error { return s.Code }
func (settled) Settled() bool   { return true }

func TestKindDecidesWhatARefusalMeans(t *testing.T) {
	for _, test := range []struct {
		status  int
		decoded error
		unknown bool
	}{
		{500, lancens.ErrTableAlreadyExists, false},
		{503, settled{lancens.ErrServiceUnavailable}, false},
		{429, lancens.Errorf(lancens.ErrThrottling, "%w", lancens.ErrUnknownOutcome), true},
	} {
		s := serve(t, answer(test.status, "why"))
		c := connect(t, s.URL, nil, func(s *transport.Settings) {
			s.DecodeError = func(_ context.Context, refusal *transport.StatusError) error {
				expect.Equal(t, string(refusal.Body), "why")
				return test.decoded
			}
		})
		if _, err := c.Do(t.Context(), write); !errors.Is(err, test.decoded) || errors.Is(err, lancens.ErrUnknownOutcome) != test.unknown {
			t.Errorf("%v came as %v", test.decoded, err)
		}
		expect.Equal(t, len(s.requests()), 1)
	}
}

func TestProviderRunsAgainBeforeARetryAndCanStopIt(t *testing.T) {
	s, asked := serve(t, answer(503, "")), 0
	c := connect(t, s.URL, nil, nil, provide(func() (properties, error) {
		if asked++; asked == 3 {
			return nil, errors.New("the vault is sealed")
		}
		return properties{"headers.x-n": strconv.Itoa(asked)}, nil
	}))
	wantError(t, c.call(t, get, nil), lancens.ErrUnauthenticated, "the vault is sealed")
	expect.Equal(t, s.each("X-N"), []string{"1", "2"})
}

func TestSilenceEndsACall(t *testing.T) {
	for _, handler := range []http.HandlerFunc{stall, after("{", stall)} {
		c := connect(t, serve(t, handler).URL, properties{"read_timeout": "50"}, nil)
		wantError(t, expect.ErrOf(c.Do(t.Context(), write)), lancens.ErrServiceUnavailable, "silent for 50ms, which is the read_timeout: "+lancens.ErrUnknownOutcome.Error())
	}
}

func TestWriteCancelledInFlightHasAnUnknownOutcome(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); stall(w, r) })
	c := connect(t, s.URL, nil, nil)
	for _, inFlight := range []bool{true, false} {
		if _, err := c.Do(ctx, write); !errors.Is(err, context.Canceled) || errors.Is(err, lancens.ErrUnknownOutcome) != inFlight {
			t.Errorf("got %v", err)
		}
	}
}

// A slowReader takes an hour for each read.
type slowReader struct{ io.Reader }

func (r slowReader) Read(p []byte) (int, error) {
	time.Sleep(time.Hour)
	return r.Reader.Read(p)
}

func TestCallersOwnSlownessIsNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sent context.Context
		c := connect(t, "http://localhost", nil, inMemory(func(r *http.Request) (*http.Response, error) {
			sent = r.Context()
			body, err := io.ReadAll(r.Body)
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(body)))}, err
		}))
		resp, err := c.Open(t.Context(), transport.Request{Method: http.MethodPost, Path: "/x", Stream: slowReader{strings.NewReader("rows")}})
		expect.NoError(t, err)
		defer resp.Stream.Close()
		echoed, err := io.ReadAll(slowReader{resp.Stream})
		expect.NoError(t, errors.Join(err, sent.Err()))
		expect.Equal(t, string(echoed), "rows")
	})
}

func TestFailureOfTheCallersStreamIsNoOutage(t *testing.T) {
	broken := errors.New("bad sector")
	r := transport.Request{Method: http.MethodPost, Path: "/x", Stream: io.MultiReader(strings.NewReader("rows"), iotest.ErrReader(broken))}
	err := expect.ErrOf(connect(t, serve(t, stall).URL, nil, nil).Do(t.Context(), r))
	wantError(t, err, lancens.ErrInvalidInput, "reading the data to send: bad sector")
	expect.Equal(t, errors.Is(err, broken), true)
}
