// Package docs_test runs the commands of the docs' sh blocks.
package docs_test

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/internal/fake"
	"github.com/lancens/lancens/internal/fake/icebergfake"
	"github.com/lancens/lancens/internal/fake/unityfake"
	"github.com/lancens/lancens/internal/manual"
	"github.com/lancens/lancens/itest/internal/command"
	"github.com/lancens/lancens/itest/internal/proc"
	"github.com/lancens/lancens/itest/internal/servers"
)

const root = "../.."

// A world is the services that the docs speak of.
type world struct {
	aws      string                       // the URL of S3 and Glue
	standIns map[string]map[string]string // by kind, the real address for each one in the docs
}

func newWorld(t *testing.T) *world {
	moto := servers.Start(t, servers.Moto())
	for _, bucket := range []string{"bucket", "my-bucket"} {
		request := expect.Call(http.NewRequestWithContext(t.Context(), http.MethodPut, moto.URL+"/"+bucket, nil)).OK(t)
		response, err := http.DefaultClient.Do(request)
		expect.NoError(t, err)
		expect.NoError(t, response.Body.Close())
		expect.Equal(t, response.StatusCode, http.StatusOK)
	}
	hive := "thrift://" + servers.Start(t, servers.Hive3(servers.HiveOptions{})).Addr
	rest := command.Serve(t, "dir", map[string]string{"root": t.TempDir()}).URL
	unity := unityfake.New(t, unityfake.Current).URL
	polaris := icebergfake.NewPolaris(t, icebergfake.PolarisOptions{BaseLocation: t.TempDir()})
	polaris.IssueTokens(polaris.Server, icebergfake.PolarisTokenPath, fake.Client{ID: "ID", Secret: "SECRET", Scope: "PRINCIPAL_ROLE:ALL"})
	return &world{aws: moto.URL, standIns: map[string]map[string]string{
		"": {
			"http://localhost:2333": rest, "http://127.0.0.1:2333": rest, "https://catalog.example.com": rest,
			"thrift://metastore:9083": hive, "thrift://hms1.example.com:9083": hive, "thrift://hms2.example.com:9083": hive,
			"http://localhost:8080": unity, "http://127.0.0.1:8080": unity, "http://127.0.0.1:9000": moto.URL,
		},
		"iceberg": {"http://localhost:8181": icebergfake.New(t, icebergfake.Options{}).URL},
		"polaris": {"http://localhost:8181": polaris.URL},
	}}
}

var (
	address      = regexp.MustCompile(`\b(https?|thrift)://[^\s,/']+`)
	otherCloud   = regexp.MustCompile(`\b(gs|az|abfss?)://`)
	catalogFlag  = regexp.MustCompile(` -c (\w+) |$`)
	absolutePath = regexp.MustCompile(`=/\S+`)
)

// adapt points a command at this world, and ends the test if it would reach
// anything else. A file that it names by an absolute path holds a token.
func (w *world) adapt(t *testing.T, line string) string {
	t.Helper()
	if otherCloud.MatchString(line) {
		t.Fatal("only S3 has a stand-in")
	}
	standIns := maps.Clone(w.standIns[""])
	maps.Copy(standIns, w.standIns[catalogFlag.FindStringSubmatch(line)[1]])
	line = address.ReplaceAllStringFunc(line, func(written string) string {
		if standIns[written] == "" {
			t.Fatalf("%s has no stand-in", written)
		}
		return standIns[written]
	})
	return absolutePath.ReplaceAllLiteralString(line, "=token")
}

// run runs a command, which must succeed with no warning, such as that of an
// unknown property. A server is put on a free loopback port, asked once if it
// speaks plain HTTP, and stopped.
func (w *world) run(t *testing.T, folder, line string) {
	t.Helper()
	words := strings.Fields(strings.ReplaceAll(w.adapt(t, line), "'", ""))
	serves := slices.Contains(words, "serve")
	if serves {
		words = append(words, "--listen", "127.0.0.1:0")
	}
	var stderr proc.Log
	cmd := command.New(t, words[1:]...)
	cmd.Dir, cmd.Stderr = folder, &stderr
	cmd.Env = append(cmd.Env, "AWS_ENDPOINT_URL="+w.aws, "AWS_ALLOW_HTTP=true")
	pipe, end, err := os.Pipe()
	expect.NoError(t, err)
	defer pipe.Close()
	cmd.Stdout = end
	p := proc.Start(t, cmd)
	defer p.Kill()
	expect.NoError(t, end.Close())

	stdout := bufio.NewReader(pipe)
	if serves {
		if announced, _ := stdout.ReadString('\n'); strings.Contains(announced, " at http://") {
			ask(t, address.FindString(announced))
		}
		_ = p.Signal(syscall.SIGTERM) // One that has ended says why below.
	}
	out := expect.Call(io.ReadAll(stdout)).OK(t)
	if state := p.Wait(); !state.Success() || strings.Contains(stderr.String(), "level=WARN") {
		t.Errorf("%v\n%s%s", state, out, &stderr)
	}
}

// ask makes a server reach its catalog.
func ask(t *testing.T, url string) {
	t.Helper()
	if out, err := command.New(t, "-c", url, "ls").CombinedOutput(); err != nil {
		t.Errorf("listing through the server: %v\n%s", err, out)
	}
}

// newFolder returns a folder with the files that commands name, and the catalog
// ./lake, which has the namespace ml.
func newFolder(t *testing.T) string {
	folder := t.TempDir()
	key := expect.Call(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)).OK(t)
	certificate := expect.Call(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)).OK(t)
	for name, content := range map[string][]byte{
		"token":        []byte("a-token"),
		"callers.toml": []byte(`caller = [{ name = "etl", role = "writer", secret = "` + rand.Text() + `" }]`),
		"cert.pem":     pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		"key.pem":      pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: expect.Call(x509.MarshalPKCS8PrivateKey(key)).OK(t)}),
	} {
		expect.NoError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	expect.NoError(t, command.New(t, "-c", filepath.Join(folder, "lake"), "namespace", "create", "ml").Run())
	return folder
}

func TestCommandsSucceed(t *testing.T) {
	w := newWorld(t)
	for _, b := range manual.Blocks(t, root, "sh") {
		folder := newFolder(t)
		for _, line := range b.Commands() {
			if strings.HasPrefix(line, "lancens ") {
				t.Run(filepath.Base(b.Page), func(t *testing.T) {
					t.Log(line)
					w.run(t, folder, line)
				})
			}
		}
	}
}

// The module is the quickstart, beside the checkout.
func TestAModuleCanDependOnTheCheckout(t *testing.T) {
	script := []string{"go mod init example.test/app"}
	for _, b := range manual.Blocks(t, root, "sh") {
		script = append(script, slices.DeleteFunc(b.Commands(), func(line string) bool { return !strings.HasPrefix(line, "go mod ") })...)
	}
	parent := t.TempDir()
	expect.NoError(t,
		os.Symlink(expect.Call(filepath.Abs(root)).OK(t), filepath.Join(parent, "lancens")),
		os.CopyFS(filepath.Join(parent, "app"), os.DirFS(root+"/examples/quickstart")))
	cmd := proc.Command("sh", "-exc", strings.Join(append(script, "go run ."), "\n"))
	cmd.Dir = filepath.Join(parent, "app")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "images") {
		t.Errorf("%v\n%s", err, out)
	}
}
