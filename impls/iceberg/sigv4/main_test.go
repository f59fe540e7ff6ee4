package sigv4_test

import (
	"log"
	"os"
	"testing"

	"github.com/lancens/lancens/internal/fake/icebergfake"
)

// The example's catalog.
var endpoint, warehouse string

// wholeRun owns a fake for the example, which has no test that could. The fake
// ends with the process.
type wholeRun struct{ testing.TB }

func (wholeRun) Helper()        {}
func (wholeRun) Cleanup(func()) {}

// TestMain leaves the SDK's default chain nothing to find but dummy keys.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_PROFILE": "", "AWS_REGION": "", "AWS_DEFAULT_REGION": "",
		"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_SESSION_TOKEN": "session",
	} {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	s := icebergfake.New(wholeRun{}, icebergfake.Options{})
	s.PutNamespace("ml")
	s.Intercept(verify)
	endpoint, warehouse = s.URL, icebergfake.Warehouse
	m.Run()
}
