package azure

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

const delegationKey = "a delegation key"

// signIn is Entra's token endpoint. The token is the secret or assertion that it was given.
func signIn(w http.ResponseWriter, r *http.Request) {
	switch proof := r.FormValue("client_secret") + r.FormValue("client_assertion"); {
	case r.FormValue("grant_type") != "client_credentials" || !strings.Contains(r.FormValue("scope"), "https://storage.azure.com/"):
		http.Error(w, `{"error": "invalid_scope"}`, http.StatusBadRequest)
	case proof == fakecloud.Secret:
		http.Error(w, `{"error": "invalid_client", "error_description": "`+proof+`"}`, http.StatusUnauthorized)
	case proof == "busy":
		http.Error(w, `{"error": "temporarily_unavailable"}`, http.StatusTooManyRequests)
	default:
		fmt.Fprintf(w, `{"access_token": %q, "expires_in": 3600}`, proof)
	}
}

// delegate is Get User Delegation Key, by the rules of Microsoft's "Create a user
// delegation SAS". The key's object id is the caller's token.
func delegate(w http.ResponseWriter, r *http.Request) {
	var life struct{ Start, Expiry time.Time }
	err := xml.NewDecoder(r.Body).Decode(&life)
	caller, signedIn := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	version := r.Header.Get("X-Ms-Version")
	switch {
	case !signedIn || caller == "no delegator":
		w.Header().Set("X-Ms-Error-Code", "AuthorizationPermissionMismatch")
		w.WriteHeader(http.StatusForbidden)
		return
	case err != nil || r.URL.Query().Encode() != "comp=userdelegationkey&restype=service" || version < "2018-11-09" || life.Expiry.Sub(life.Start) > 7*24*time.Hour:
		w.WriteHeader(http.StatusBadRequest)
		return
	case caller == "brief":
		life.Expiry = life.Expiry.Add(-30 * time.Minute)
	}
	fmt.Fprintf(w, `<UserDelegationKey><SignedOid>%s</SignedOid><SignedTid>tenant</SignedTid><SignedStart>%s</SignedStart><SignedExpiry>%s</SignedExpiry>
		<SignedService>b</SignedService><SignedVersion>%s</SignedVersion><Value>%s</Value></UserDelegationKey>`,
		caller, life.Start.Format(time.RFC3339), life.Expiry.Format(time.RFC3339), version, base64.StdEncoding.EncodeToString([]byte(delegationKey)))
}

// fakeAzure returns a vendor whose Entra and storage account are fakes.
func fakeAzure(t *testing.T, config vending.Azure) vending.Vendor {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /tenant/v2.0/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"token_endpoint": "%[1]s/token", "authorization_endpoint": "%[1]s/authorize", "issuer": "%[1]s/v2.0"}`, "https://"+r.Host+"/tenant")
	})
	mux.HandleFunc("POST /tenant/token", signIn)
	mux.HandleFunc("POST /{$}", delegate)
	server := httptest.NewTLSServer(mux)
	t.Cleanup(server.Close)
	config.TenantID, config.FederatedClientID = "tenant", "app"
	v, err := newVendor(t.Context(), vending.Config{Azure: config, Storage: map[string]string{
		"endpoint": server.URL, "authority_host": server.URL, "allow_invalid_certificates": "true", "client_id": "app", "client_secret": "catalog",
		"client_max_retries": "0",
	}})
	expect.NoError(t, err)
	return v
}

// signature signs the fields of a user delegation SAS of version 2026-04-06 or later.
func signature(q url.Values, resource string) string {
	q.Set("resource", resource)
	var lines []string
	for field := range strings.FieldsSeq("sp st se resource skoid sktid skt ske sks skv saoid suoid scid skdutid sduoid sip spr sv sr snapshot ses srh srq rscc rscd rsce rscl rsct") {
		lines = append(lines, q.Get(field))
	}
	mac := hmac.New(sha256.New, []byte(delegationKey))
	mac.Write([]byte(strings.Join(lines, "\n")))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

var permissionOrder = regexp.MustCompile(`^r?a?c?w?d?x?l?t?m?e?o?p?$`)

// opens reports whether Azure would honour a directory's SAS for a blob of the
// container acct/c. It cuts the blob's path to the signed depth.
func opens(q url.Values, blob string) bool {
	for field := range strings.FieldsSeq("sv sr se sp skoid sktid ske sks skv sdd sig") {
		if q.Get(field) == "" {
			return false
		}
	}
	path := strings.Split(blob, "/")
	depth, err := strconv.Atoi(q.Get("sdd"))
	return err == nil && depth < len(path) && q.Get("sv") >= "2020-02-10" && permissionOrder.MatchString(q.Get("sp")) && q.Get("st") >= q.Get("skt") &&
		q.Get("sig") == signature(q, "/blob/acct/c/"+strings.Join(path[:depth], "/"))
}

func TestVendSignsForOneDirectory(t *testing.T) {
	for _, test := range []struct {
		permission  vending.Permission
		token       string
		asked, life time.Duration
		want        string
	}{
		{vending.Read, "", time.Hour, time.Hour, "catalog rl d 2 https"},
		{vending.Write, "caller", 0, time.Minute, "caller racwl d 2 https"},
		{vending.Admin, "", 1000 * time.Hour, longestSAS, "catalog racwdl d 2 https"},
		{vending.Read, "brief", time.Hour, 30 * time.Minute, "brief rl d 2 https"},
	} {
		v := fakeAzure(t, vending.Azure{AccountName: "acct", Duration: test.asked})
		got, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "az://c/db/my t"), Permission: test.permission, Token: test.token})
		expect.NoError(t, err)
		q, err := url.ParseQuery(got.Options["azure_storage_sas_token"])
		expect.NoError(t, err)
		if scope := strings.Join([]string{q.Get("skoid"), q.Get("sp"), q.Get("sr"), q.Get("sdd"), q.Get("spr")}, " "); scope != test.want {
			t.Errorf("the SAS is %q, want %q", scope, test.want)
		}
		if !opens(q, "db/my t/data/f") || opens(q, "db/my t2/data/f") || got.Options["azure_storage_account_name"] != "acct" {
			t.Errorf("%v is not signed for the table's account and directory", got.Options)
		}
		if end := min(q.Get("se"), q.Get("ske")); end != got.Expires.Format(time.RFC3339) || time.Until(got.Expires).Round(time.Minute) != test.life {
			t.Errorf("the SAS ends at %s and is said to at %v, want both in %v", end, got.Expires, test.life)
		}
	}
}

func TestVendRefusesABadTokenOrName(t *testing.T) {
	v := fakeAzure(t, vending.Azure{AccountName: "acct"})
	for token, want := range map[string]error{fakecloud.Secret: fs.ErrPermission, "no delegator": fs.ErrPermission, "busy": storage.ErrThrottled} {
		_, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, "az://c/t"), Token: token})
		fakecloud.Check(t, err, want)
	}
	_, err := v.Vend(t.Context(), vending.Grant{Location: fakecloud.Location(t, `az://c/t\..`)})
	fakecloud.Check(t, err, fs.ErrInvalid)
}
