package transport_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/transport"
)

func TestLastSourceOfAHeaderWins(t *testing.T) {
	sources := []string{"token", "static", "provider", "identity", "context"}
	for last, want := range sources {
		props, provided, caller := properties{"auth_token": "token"}, properties{}, &lancens.NamespaceExistsRequest{}
		for _, add := range []func(){
			func() { props["headers.authorization"] = "Bearer static" },
			func() { provided["header.AUTHORIZATION"] = "Bearer provider" },
			func() { caller.Identity = &lancens.Identity{AuthToken: "identity"} },
			func() { caller.Context = properties{"header.Authorization": "Bearer context"} },
		}[:last] {
			add()
		}
		s := serve(t, ok)
		expect.NoError(t, connect(t, s.URL, props, nil, provide(func() (properties, error) { return provided, nil })).call(t, get, caller))
		expect.Equal(t, s.requests()[0].Header["Authorization"], []string{"Bearer " + want})
	}
}

func TestAuthenticateIsTheKindsOwnToken(t *testing.T) {
	s := serve(t, ok)
	var failure error
	c := connect(t, s.URL, properties{"header.x-org": "static"}, func(s *transport.Settings) {
		s.Authenticate = func(r *http.Request) error {
			r.Header.Set("Authorization", "Bearer own")
			r.Header.Set("X-Org", "own")
			return failure
		}
	})
	expect.NoError(t, c.call(t, get, nil))
	expect.Equal(t, append(s.each("Authorization"), s.each("X-Org")...), []string{"Bearer own", "static"})
	failure = errors.New("no profile")
	wantError(t, c.call(t, get, nil), lancens.ErrUnauthenticated, "no profile")
}

func TestSigningSeesEverythingAndStandsAlone(t *testing.T) {
	s := serve(t, ok)
	sign := func(s *transport.Settings) {
		s.Sign = func(r *http.Request, body []byte) error {
			r.Header.Set("Authorization", fmt.Sprintf("signed %s %s", r.Header.Get("X-Tenant"), body))
			return nil
		}
	}
	c := connect(t, s.URL, nil, sign, provide(func() (properties, error) { return properties{"headers.x-tenant": "a"}, nil }))
	expect.NoError(t, c.call(t, write, nil))
	wantError(t, c.call(t, write, &lancens.NamespaceExistsRequest{Identity: &lancens.Identity{AuthToken: secret}}), lancens.ErrInvalidInput, "signed")
	wantError(t, expect.ErrOf(open(t, s.URL, properties{"auth_token": secret}, sign)), lancens.ErrInvalidInput, "signed")
	expect.Equal(t, s.each("Authorization"), []string{"signed a {}"})
}

func TestSuppliedHeadersCannotBreakARequest(t *testing.T) {
	s := serve(t, ok)
	c := connect(t, s.URL, properties{"header.content-type": "text/plain", "header.accept-encoding": "br", "header.host": "catalog.test"}, nil)
	expect.NoError(t, c.JSON(t.Context(), write, 1, nil))
	r := s.requests()[0]
	expect.Equal(t, []string{r.Header.Get("Content-Type"), r.Header.Get("Accept-Encoding"), r.Host}, []string{"application/json", "gzip", "catalog.test"})

	caller := &lancens.NamespaceExistsRequest{Context: properties{"header.x": secret + "\r\nx-admin: 1"}}
	wantError(t, c.call(t, get, caller), lancens.ErrInvalidInput, "control character")
	expect.Equal(t, len(s.requests()), 1)
}

func TestRedirectToAnotherHostCarriesNoCredentials(t *testing.T) {
	var catalog *server
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, catalog.URL+"/back", http.StatusTemporaryRedirect)
	})
	catalog = serve(t, answer(307, "", "Location", "/moved"), answer(308, "", "Location", other.URL), ok)
	c := connect(t, catalog.URL, properties{"auth_token": secret, "header.x-static": secret}, nil,
		provide(func() (properties, error) { return properties{"headers.x-provided": secret}, nil }))
	r := write
	r.Query = url.Values{"storage_options": {secret}}
	expect.NoError(t, c.call(t, r, &lancens.NamespaceExistsRequest{Identity: &lancens.Identity{APIKey: secret}}))

	expect.Equal(t, catalog.each("X-Provided"), []string{secret, secret, ""})
	expect.Equal(t, other.requests()[0].Header, http.Header{"Accept-Encoding": {"gzip"}, "Content-Length": {"2"}, "User-Agent": {"lancens"}})
}

func TestRedirectNeverTurnsAWriteIntoARead(t *testing.T) {
	s := serve(t, answer(302, "", "Location", "/login?state="+secret), ok)
	wantError(t, expect.ErrOf(connect(t, s.URL, nil, nil).Do(t.Context(), write)), lancens.ErrInternal, "302 Found, to /login")
}

// issue is a token endpoint whose tokens are t1, t2 and so on.
func issue(lifetime int) http.HandlerFunc {
	var issued atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) {
		id, given, _ := r.BasicAuth()
		if id != "me" || given != secret || r.FormValue("scope") != "a b" {
			answer(401, `{"error":"invalid_client","error_description":"not `+given+r.FormValue("client_secret")+`"}`, "Content-Type", "application/json")(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"t%d","expires_in":%d}`, issued.Add(1), lifetime)
	}
}

func oauth(tokenURL string) properties {
	return properties{"credential": "me:" + secret, "oauth2-server-uri": tokenURL, "scope": "a b", "header.x-static": "s", "max_retries": "0"}
}

func TestOneTokenServesManyCallsAndItsEndpointGetsNoHeaders(t *testing.T) {
	issuer, s := serve(t, issue(3600)), serve(t, ok)
	c := connect(t, s.URL, oauth(issuer.URL), nil, provide(func() (properties, error) { return properties{"headers.x-provided": "p"}, nil }))
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() { expect.Equal(t, c.call(t, get, nil), nil) })
	}
	group.Wait()
	expect.Equal(t, s.each("Authorization"), []string{"Bearer t1", "Bearer t1", "Bearer t1"})
	expect.Equal(t, append(issuer.each("X-Static"), issuer.each("X-Provided")...), []string{"", ""})
}

func TestExpiredTokenIsReplacedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	s := serve(t, issue(1), ok, issue(3600), ok)
	c := connect(t, s.URL, oauth("/token"), nil)
	expect.NoError(t, c.call(t, get, nil))
	time.Sleep(time.Second)
	expect.NoError(t, c.call(t, get, nil))
	var paths []string
	for _, r := range s.requests() {
		paths = append(paths, r.URL.Path)
	}
	expect.Equal(t, paths, []string{"/token", "/x", "/token", "/x"})
}

func TestRefusedCredentialsAreRetriedOnceIfTheyCanChange(t *testing.T) {
	for _, status := range []int{401, 419} {
		s := serve(t, answer(status, ""), ok, answer(status, ""))
		c := connect(t, s.URL, oauth(serve(t, issue(3600)).URL), nil)
		expect.NoError(t, c.call(t, write, nil))
		wantError(t, c.call(t, write, nil), lancens.ErrUnauthenticated, "HTTP")
		expect.Equal(t, s.each("Authorization"), []string{"Bearer t1", "Bearer t2", "Bearer t2", "Bearer t3"})
	}

	s := serve(t, answer(401, ""))
	wantError(t, connect(t, s.URL, properties{"auth_token": "bearer " + secret}, nil).call(t, get, nil), lancens.ErrUnauthenticated, "401")
	expect.Equal(t, s.each("Authorization"), []string{"Bearer " + secret})
}

func TestTokenEndpointThatRefusesIsNotOneThatIsDown(t *testing.T) {
	s := serve(t, ok)
	wrong := oauth(serve(t, issue(3600)).URL)
	wrong["scope"] = "c"
	wantError(t, connect(t, s.URL, wrong, nil).call(t, write, nil), lancens.ErrUnauthenticated, "invalid_client not [redacted]")
	wantError(t, connect(t, s.URL, oauth(serve(t, answer(307, "", "Location", s.URL)).URL), nil).call(t, write, nil), lancens.ErrUnauthenticated, "307")

	err := connect(t, s.URL, oauth(serve(t, answer(503, secret)).URL), nil).call(t, write, nil)
	wantError(t, err, lancens.ErrServiceUnavailable, "503")
	expect.Equal(t, errors.Is(err, lancens.ErrUnknownOutcome), false)
	expect.Equal(t, len(s.requests()), 0)
}
