package s3

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/vending"
	"github.com/lancens/lancens/storage/internal/fakecloud"
)

// vend returns the form that a fake STS received. It refuses a token that starts with "bad".
func vend(t *testing.T, config vending.AWS, grant vending.Grant) (url.Values, vending.Credentials, error) {
	t.Helper()
	forms := make(chan url.Values, 1)
	options := fake.Options(t, nil, func(w http.ResponseWriter, r *http.Request) {
		action := r.FormValue("Action")
		forms <- r.Form
		if token := r.FormValue("WebIdentityToken"); strings.HasPrefix(token, "bad") {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>InvalidIdentityToken</Code><Message>%s</Message></Error></ErrorResponse>", token)
			return
		}
		fmt.Fprintf(w, `<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>id</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
			<SessionToken>token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></%[1]sResult></%[1]sResponse>`, action)
	})
	config.RoleARN = "arn:aws:iam::123456789012:role/tables"
	v, err := newVendor(t.Context(), vending.Config{Storage: options, AWS: config})
	expect.NoError(t, err)
	credentials, err := v.Vend(t.Context(), grant)
	close(forms)
	return <-forms, credentials, err
}

func TestVendAssumesTheRoleForOneTable(t *testing.T) {
	form, got, err := vend(t, vending.AWS{ExternalID: "x", Region: "eu-west-1", Duration: time.Second},
		vending.Grant{Location: fakecloud.Location(t, `s3://b/db/1_n$t"日😀`)})
	expect.NoError(t, err)
	want := vending.Credentials{
		Options: map[string]string{"aws_access_key_id": "id", "aws_secret_access_key": "secret", "aws_session_token": "token", "aws_region": "eu-west-1"},
		Expires: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC),
	}
	expect.Equal(t, got, want)
	if form.Get("Action") != "AssumeRole" || form.Get("ExternalId") != "x" || form.Get("DurationSeconds") != "900" {
		t.Errorf("STS got %v, want AssumeRole with the external id and the shortest life", form)
	}
	const key = `db/1_n$t\"\u65e5\ud83d\ude00`
	policy := `{"Statement":[` +
		`{"Effect":"Allow","Action":["s3:GetObject","s3:GetObjectVersion"],"Resource":"arn:aws:s3:::b/` + key + `/*"},` +
		`{"Effect":"Allow","Action":["s3:ListBucket"],"Resource":"arn:aws:s3:::b","Condition":{"StringLike":{"s3:prefix":"` + key + `/*"}}},` +
		`{"Effect":"Allow","Action":["s3:GetBucketLocation"],"Resource":"arn:aws:s3:::b"}],"Version":"2012-10-17"}`
	expect.Equal(t, form.Get("Policy"), policy)
}

func TestCallersLearnAnEndpointFromTheEnvironment(t *testing.T) {
	t.Setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9000")
	t.Setenv("AWS_ALLOW_HTTP", "true")
	t.Setenv("AWS_REGION", "here")
	v, err := newVendor(t.Context(), vending.Config{AWS: vending.AWS{RoleARN: "arn:minio:iam:::role/r"}})
	expect.NoError(t, err)
	want := map[string]string{"aws_endpoint": "http://127.0.0.1:9000", "allow_http": "true", "aws_region": "here"}
	expect.Equal(t, v.(*vendor).where, want)
}

func TestOnlyWritersPutAndOnlyAdminsDelete(t *testing.T) {
	v := &vendor{amazon: true, partition: "aws-cn"}
	for permission, want := range map[vending.Permission][]bool{
		vending.Read: {false, false, false}, vending.Write: {true, true, false}, vending.Admin: {true, true, true},
	} {
		document, err := v.policy(vending.Grant{Location: fakecloud.Location(t, "s3://b/t"), Permission: permission})
		expect.NoError(t, err)
		got := []bool{strings.Contains(document, "s3:PutObject"), strings.Contains(document, "kms:GenerateDataKey"), strings.Contains(document, "s3:Delete")}
		if !slices.Equal(got, want) || !json.Valid([]byte(document)) || !strings.Contains(document, "arn:aws-cn:s3:::b/t/*") {
			t.Errorf("permission %d has the policy %s", permission, document)
		}
	}
}

func TestNoNameWidensAPolicy(t *testing.T) {
	for _, location := range []string{"s3://b/*", "s3://b/t%3F", "s3://b/${aws:username}", "s3://*/t"} {
		form, _, err := vend(t, vending.AWS{}, vending.Grant{Location: fakecloud.Location(t, location)})
		if fakecloud.Check(t, err, fs.ErrInvalid); form != nil {
			t.Errorf("STS was asked about %s", location)
		}
	}
}

func TestWebIdentity(t *testing.T) {
	pod := vending.AWS{PodIdentity: true, PodTokenFile: filepath.Join(t.TempDir(), "token")}
	grant := vending.Grant{Location: fakecloud.Location(t, "s3://b/t")}
	_, _, err := vend(t, pod, grant)
	fakecloud.Check(t, err, fs.ErrInvalid)

	expect.NoError(t, os.WriteFile(pod.PodTokenFile, []byte("the-pod\n"), 0o600))
	for callerToken, want := range map[string]string{"": "the-pod", "the-caller": "the-caller"} {
		grant.Token = callerToken
		form, _, err := vend(t, pod, grant)
		if expect.NoError(t, err); form.Get("WebIdentityToken") != want || form.Get("Policy") == "" {
			t.Errorf("STS got %v, want the token %s and a policy", form, want)
		}
	}

	grant.Token = "bad-" + strings.ToLower(fakecloud.Secret)
	_, _, err = vend(t, pod, grant)
	if fakecloud.Check(t, err, fs.ErrPermission); strings.Contains(err.Error(), grant.Token) {
		t.Errorf("the error %v holds the caller's token", err)
	}
}
