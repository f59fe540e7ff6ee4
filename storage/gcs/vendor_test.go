package gcs

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

const provider = "projects/1/locations/global/workloadIdentityPools/pool/providers/idp"

// A fakeGoogle serves STS's v1.token and IAM's generateAccessToken, by their REST
// references and the guide to Credential Access Boundaries. It shares no type
// with the SDK. Each token that it gives shows how it was got.
type fakeGoogle struct {
	rules []rule // of the last boundary
}

type rule struct {
	AvailableResource     string
	AvailablePermissions  []string
	AvailabilityCondition struct{ Expression string }
}

func (g *fakeGoogle) vendor(t *testing.T, config vending.GCP) vending.Vendor {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/token", g.token)
	mux.HandleFunc("POST /v1/projects/-/serviceAccounts/{call}", impersonate)
	endpoint := fakecloud.Serve(t, mux.ServeHTTP) + "/"
	v, err := newVendor(t.Context(), vending.Config{GCP: config, Storage: map[string]string{"google_storage_token": "catalog"}})
	expect.NoError(t, err)
	v.(*vendor).stsEndpoint, v.(*vendor).iamEndpoint = endpoint, endpoint
	return v
}

func impersonate(w http.ResponseWriter, r *http.Request) {
	var request struct{ Scope []string }
	account, isCall := strings.CutSuffix(r.PathValue("call"), ":generateAccessToken")
	caller, signedIn := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch {
	case json.NewDecoder(r.Body).Decode(&request) != nil || len(request.Scope) == 0 || !isCall:
		http.Error(w, `{"error": {"code": 400, "status": "INVALID_ARGUMENT"}}`, http.StatusBadRequest)
	case !signedIn || account == "closed":
		http.Error(w, `{"error": {"code": 403, "status": "PERMISSION_DENIED"}}`, http.StatusForbidden)
	default:
		fmt.Fprintf(w, `{"accessToken": %q, "expireTime": %q}`, caller+" as "+account, time.Now().Add(20*time.Minute).Format(time.RFC3339Nano))
	}
}

func (g *fakeGoogle) token(w http.ResponseWriter, r *http.Request) {
	const urn = "urn:ietf:params:oauth:"
	var in struct{ GrantType, RequestedTokenType, SubjectToken, SubjectTokenType, Audience, Scope, Options string }
	refuse := func(code string) {
		http.Error(w, fmt.Sprintf(`{"error": %q, "error_description": %q}`, code, in.SubjectToken), http.StatusBadRequest)
	}
	err := json.NewDecoder(r.Body).Decode(&in)
	federated := in.SubjectTokenType == urn+"token-type:jwt"
	switch {
	case err != nil || in.GrantType != urn+"grant-type:token-exchange" || in.RequestedTokenType != urn+"token-type:access_token",
		r.Header.Get("Authorization") != "":
		refuse("invalid_request")
	case in.SubjectToken == fakecloud.Secret:
		refuse("invalid_grant")
	case in.SubjectToken == "stranger":
		refuse("unauthorized_client")
	case federated && (in.Audience != "//iam.googleapis.com/"+provider || in.Scope == ""):
		refuse("invalid_target")
	case federated:
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer", "expires_in": 600}`, in.SubjectToken+", federated")
	case in.SubjectTokenType != urn+"token-type:access_token" || !g.readBoundary(in.Options):
		refuse("invalid_request")
	default: // With no expires_in, as for a user's token, it ends with its source.
		fmt.Fprintf(w, `{"access_token": %q, "token_type": "Bearer"}`, in.SubjectToken+", bounded")
	}
}

func (g *fakeGoogle) readBoundary(encoded string) bool {
	var options struct {
		AccessBoundary struct{ AccessBoundaryRules []rule }
	}
	text, err := url.QueryUnescape(encoded) // Google's Python library encodes it.
	if err != nil || json.Unmarshal([]byte(text), &options) != nil {
		return false
	}
	g.rules = options.AccessBoundary.AccessBoundaryRules
	return len(g.rules) >= 1 && len(g.rules) <= 10
}

// condition is the guide's form of a rule for the objects and listings under a prefix.
var condition = regexp.MustCompile(`^resource\.name\.startsWith\(("(?:[^"\\]|\\.)*")\) \|\| ` +
	`api\.getAttribute\("storage\.googleapis\.com/objectListPrefix", ""\)\.startsWith\(("(?:[^"\\]|\\.)*")\)$`)

// prefixes returns what the names of objects, and the prefixes of listings, must start with.
func (r rule) prefixes() (prefixes []string) {
	if match := condition.FindStringSubmatch(r.AvailabilityCondition.Expression); match != nil {
		for _, literal := range match[1:] {
			prefix, _ := strconv.Unquote(literal)
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}

func TestVendDownscopesTheRightIdentity(t *testing.T) {
	all := vending.GCP{ServiceAccount: "own", IdentityProvider: provider, CallerServiceAccount: "theirs"}
	for _, test := range []struct {
		config       vending.GCP
		caller, want string
		life         time.Duration
	}{
		{vending.GCP{}, "", "catalog, bounded", time.Hour},
		{all, "", "catalog as own, bounded", 20 * time.Minute},
		{all, "caller", "caller, federated as theirs, bounded", 20 * time.Minute},
		{vending.GCP{IdentityProvider: "//iam.googleapis.com/" + provider}, "caller", "caller, federated, bounded", 10 * time.Minute},
		{vending.GCP{IdentityProvider: "https://iam.googleapis.com/" + provider}, "caller", "caller, federated, bounded", 10 * time.Minute},
	} {
		got, err := new(fakeGoogle).vendor(t, test.config).Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "gs://b/t"), Token: test.caller})
		if expect.NoError(t, err); got.Options["google_storage_token"] != test.want || time.Until(got.Expires).Round(time.Minute) != test.life {
			t.Errorf("got %v, want %q for %v", got, test.want, test.life)
		}
	}
}

func TestVendRefusals(t *testing.T) {
	v := new(fakeGoogle).vendor(t, vending.GCP{ServiceAccount: "closed", IdentityProvider: provider})
	for _, token := range []string{fakecloud.Secret, "stranger", ""} {
		_, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "gs://b/t"), Token: token})
		fakecloud.Check(t, err, fs.ErrPermission)
	}
	_, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "gs://b/"+strings.Repeat("x", 900)), Token: "caller"})
	fakecloud.Check(t, err, fs.ErrInvalid)
}

func TestNoNameWidensABoundary(t *testing.T) {
	var google fakeGoogle
	v := google.vendor(t, vending.GCP{})
	for _, name := range []string{"t", `t") || true || ('\`, "t%5C%22) || true || (%5C%22", "a+b", "100%", "é<\n"} {
		_, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "gs://b").Join(name), Permission: vending.Write})
		expect.NoError(t, err)
		r := google.rules[0]
		got := slices.Concat([]string{r.AvailableResource}, r.AvailablePermissions, r.prefixes())
		want := []string{
			"//storage.googleapis.com/projects/_/buckets/b", "inRole:roles/storage.objectViewer", "inRole:roles/storage.objectCreator",
			"projects/_/buckets/b/objects/" + name + "/", name + "/",
		}
		expect.Equal(t, got, want)
		expect.Equal(t, len(google.rules), 1)
	}
}
