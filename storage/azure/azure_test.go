package azure

import (
	"io/fs"
	"net/http"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/storage"
	"github.com/lancens/lancens/storage/internal/cloud"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

func TestMain(m *testing.M) { fakecloud.Main(m) }

var fake = fakecloud.Service{
	Root: "az://c", EndpointKey: "endpoint", SignIn: map[string]string{"account_name": "a", "sas_token": "?sv=1&sig=" + fakecloud.Secret},
}

func TestLocate(t *testing.T) {
	for _, test := range []struct {
		location string
		options  map[string]string
		want     address
	}{
		{"az://c/t", map[string]string{"account_name": "a"}, address{"a", "c", "https://a.blob.core.windows.net", false}},
		{"abfss://c@b.dfs.core.windows.net/t", map[string]string{"account_name": "a"}, address{"b", "c", "https://b.blob.core.windows.net", false}},
		{"abfs://ws@onelake.dfs.fabric.microsoft.com", nil, address{"onelake", "ws", "https://onelake.blob.fabric.microsoft.com", false}},
		{"az://c", map[string]string{"use_emulator": "1"}, address{emulatorAccount, "c", emulatorURL + "/" + emulatorAccount, true}},
	} {
		if got, err := locate(fakecloud.Location(t, test.location), &cloud.Options{Values: test.options}, ""); got != test.want || err != nil {
			t.Errorf("%s is at %+v, %v, want %+v", test.location, got, err, test.want)
		}
	}
}

func TestBadLocationsAndOptionsFailAtOpen(t *testing.T) {
	fakecloud.Refused(t, "az://c", nil, "azure_storage_account_name")
	fakecloud.Refused(t, "abfss://c@a.dfs.core.windows.net.example.test/t", map[string]string{"token": fakecloud.Secret}, "not a host of Azure")
	fakecloud.Refused(t, "az://c", map[string]string{"account_name": "a", "account_key": fakecloud.Secret + "!"}, "base64")
}

// answer drops the connection for the status 0.
func answer(w http.ResponseWriter, status int, code string) {
	if status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("X-Ms-Error-Code", code)
	w.WriteHeader(status)
}

func TestErrorCodes(t *testing.T) {
	fake.CheckRefusals(t, answer, []fakecloud.Refusal{
		{Status: 403, Code: "AuthenticationFailed", Want: fs.ErrPermission},
		{Status: 404, Code: "ContainerNotFound", Want: fs.ErrInvalid},
		{Status: 404, Code: "", Want: storage.ErrUnavailable},
		{Status: 409, Code: "BlobImmutableDueToPolicy", Want: fs.ErrPermission},
		{Status: 503, Code: "ServerBusy", Want: storage.ErrThrottled},
		{Status: 0, Code: "a dropped connection", Want: storage.ErrUnavailable},
	})
}

func TestARequestCarriesTheSAS(t *testing.T) {
	s := fake.Open(t, nil, func(_ http.ResponseWriter, r *http.Request) {
		expect.Equal(t, r.URL.Query().Get("sig"), fakecloud.Secret)
	})
	expect.Call(s.Get(t.Context(), "k")).OK(t)
}

func TestAKeyWithABackslashIsNotSent(t *testing.T) {
	s := fake.Open(t, nil, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was sent", r.URL.Path) })
	fakecloud.Check(t, s.Put(t.Context(), `a\b`, nil), fs.ErrInvalid)
}
