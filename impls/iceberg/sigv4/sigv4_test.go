package sigv4_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake"
	"github.com/lancens/lancens/internal/fake/icebergfake"
)

var signedHeaders = regexp.MustCompile(`SignedHeaders=([^,]*)`)

// verify signs a request again, from what arrived. It demands that the header
// X-Tenant, if there is one, is among those signed.
func verify(r *http.Request) *fake.Reply {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	again, _ := http.NewRequest(r.Method, "http://"+r.Host+r.RequestURI, bytes.NewReader(body))
	if tenant := r.Header.Get("X-Tenant"); tenant != "" {
		again.Header.Set("X-Tenant", tenant)
	}
	for _, match := range signedHeaders.FindAllStringSubmatch(r.Header.Get("Authorization"), 1) {
		for name := range strings.SplitSeq(match[1], ";") {
			if name != "host" && name != "content-length" {
				again.Header.Set(name, r.Header.Get(name))
			}
		}
	}
	at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	key := aws.Credentials{AccessKeyID: "key", SecretAccessKey: "secret", SessionToken: "session"}
	err := v4.NewSigner().SignHTTP(r.Context(), key, again, fmt.Sprintf("%x", sha256.Sum256(body)), "glue", "eu-west-1", at)
	if err != nil || again.Header.Get("Authorization") != r.Header.Get("Authorization") {
		return &fake.Reply{Status: http.StatusForbidden, Body: fake.Object{"message": "The signature does not match."}}
	}
	return nil
}

func start(t *testing.T, pairs ...string) (*icebergfake.Server, *lancens.Client) {
	s := icebergfake.New(t, icebergfake.Options{Prefix: "arn%3Abucket%2Fb"})
	s.Intercept(verify)
	signing := []string{"rest.sigv4-enabled", "true", "rest.signing-name", "glue", "rest.signing-region", "eu-west-1"}
	return s, s.Connect(t, "iceberg", append(signing, pairs...)...)
}

func create(t *testing.T, ns *lancens.Client, name string, context map[string]string) (*lancens.CreateNamespaceResponse, error) {
	return ns.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: []string{icebergfake.Warehouse, name}, Context: context})
}

var tenant = map[string]string{"header.x-tenant": "blue"}

func TestParallelCallsAllVerify(t *testing.T) {
	s, ns := start(t)
	var wg sync.WaitGroup
	for i := range 50 {
		wg.Go(func() {
			if _, err := create(t, ns, fmt.Sprint("a b ", i), tenant); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, r := range s.Requests() {
		expect.Equal(t, r.Header.Get("X-Tenant"), "blue")
	}
}

func TestConfiguredKeysWinOverTheEnvironment(t *testing.T) {
	_, ns := start(t, "rest.access-key-id", "key", "rest.secret-access-key", "wrong", "rest.session-token", "session")
	expect.Call(create(t, ns, "n", tenant)).Fails(t, lancens.ErrPermissionDenied)
}

func TestASuppliedAuthorizationIsRefused(t *testing.T) {
	_, ns := start(t)
	expect.Call(create(t, ns, "n", map[string]string{"header.authorization": "Bearer t"})).Fails(t, lancens.ErrInvalidInput)
}

func TestConnectFailsWithoutARegion(t *testing.T) {
	properties := map[string]string{"endpoint": "http://localhost", "rest.sigv4-enabled": "true"}
	message := expect.Call(lancens.Connect(t.Context(), "iceberg", properties)).Fails(t, lancens.ErrInvalidInput)
	expect.Equal(t, strings.Contains(message, "rest.signing-region"), true)
}
