package network_test

import (
	"log/slog"
	"os/exec"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/lancens/lancens"
	_ "github.com/lancens/lancens/impls/dir"
	_ "github.com/lancens/lancens/impls/hive"
	_ "github.com/lancens/lancens/impls/iceberg"
	_ "github.com/lancens/lancens/impls/unity"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/servers"
	_ "github.com/lancens/lancens/storage/s3"
)

type properties = map[string]string

// A service is a real server that keeps its state on disk, and the kind that calls it.
type service struct {
	name, kind string
	spec       servers.Spec
	top        []string // a namespace whose children hold tables
	timeoutKey string   // the property that bounds a silence
	properties func(s *servers.Server, addr string) properties
	prepare    func(t *testing.T, s *servers.Server)
}

var services = []service{{
	name: "s3", kind: "dir", spec: servers.MinIO(), timeoutKey: "storage.timeout",
	properties: func(_ *servers.Server, addr string) properties {
		return properties{
			"root": "s3://bucket/catalog", "storage.aws_endpoint": "http://" + addr, "storage.allow_http": "true",
			"storage.aws_region": "us-east-1", "storage.client_max_retries": "1",
			"storage.aws_access_key_id": servers.MinIOKey, "storage.aws_secret_access_key": servers.MinIOKey,
		}
	},
	prepare: func(t *testing.T, s *servers.Server) {
		t.Helper()
		expect.Call(s3.New(s3.Options{
			BaseEndpoint: &s.URL, UsePathStyle: true, Region: "us-east-1",
			Credentials: credentials.NewStaticCredentialsProvider(servers.MinIOKey, servers.MinIOKey, ""),
		}).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("bucket")})).OK(t)
	},
}, {
	name: "iceberg", kind: "iceberg", spec: servers.Iceberg(), top: []string{"lake"}, timeoutKey: "read_timeout",
	properties: httpCatalog,
}, {
	name: "unity", kind: "unity", spec: unityOnDisk(), top: []string{"main"}, timeoutKey: "read_timeout",
	properties: httpCatalog,
}, {
	name: "hive", kind: "hive2", timeoutKey: "read_timeout",
	spec: servers.Hive3(servers.HiveOptions{Site: properties{"javax.jdo.option.ConnectionURL": "jdbc:derby:metastore;create=true"}}),
	properties: func(s *servers.Server, addr string) properties {
		return properties{"uri": "thrift://" + addr, "root": s.Path("data"), "max_retries": "1"}
	},
}}

func httpCatalog(s *servers.Server, addr string) properties {
	return properties{"endpoint": "http://" + addr, "root": s.Path("data"), "max_retries": "1"}
}

func unityOnDisk() servers.Spec {
	spec := servers.Unity()
	inMemory := spec.Local
	spec.Local = func(tb testing.TB, s *servers.Server) *exec.Cmd {
		tb.Helper()
		cmd := inMemory(tb, s)
		s.WriteFile(tb, "etc/conf/hibernate.properties", "hibernate.connection.driver_class=org.h2.Driver\n"+
			"hibernate.connection.url=jdbc:h2:file:./unity;DB_CLOSE_DELAY=-1;WRITE_DELAY=0\n")
		return cmd
	}
	return spec
}

// A running service has a namespace for the tests' tables.
type running struct {
	service
	server *servers.Server
	direct *lancens.Client // past every proxy
	home   []string
	names  int
}

func (s service) start(t *testing.T) *running {
	t.Helper()
	s.spec.Image = nil // A container would lose its state in a restart.
	r := &running{service: s, server: servers.Start(t, s.spec), home: child(s.top, "home")}
	if s.prepare != nil {
		s.prepare(t, r.server)
	}
	r.direct = r.connect(t, s.properties(r.server, r.server.Addr))
	for depth := range r.home {
		expect.Call(r.direct.CreateNamespace(t.Context(), &lancens.CreateNamespaceRequest{ID: r.home[:depth+1], Mode: lancens.ModeExistOk})).OK(t)
	}
	return r
}

func (r *running) connect(t *testing.T, p properties) *lancens.Client {
	t.Helper()
	ns := expect.Call(lancens.Connect(t.Context(), r.kind, p, lancens.WithLogger(slog.New(slog.DiscardHandler)))).OK(t)
	t.Cleanup(func() { ns.Close() })
	return ns
}
