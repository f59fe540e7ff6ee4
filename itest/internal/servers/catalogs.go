package servers

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lancens/lancens/itest/internal/install"
)

// Unity is open-source Unity Catalog 0.8.0, in memory, with no catalog yet.
// Its Iceberg API accepts local table locations only under Path("data").
func Unity() Spec {
	spec := unity("unity", "disable")
	spec.Image = &Image{Name: "unitycatalog/unitycatalog:v0.8.0", Port: "8080"}
	return spec
}

// UnityWithAuth is like [Unity], but demands a token, such as [UnityToken].
func UnityWithAuth() Spec { return unity("unity with auth", "enable") }

// UnityToken returns the administrator's token of a [UnityWithAuth] server.
func UnityToken(tb testing.TB, s *Server) string {
	tb.Helper()
	token, err := os.ReadFile(s.Path("admin-token"))
	check(tb, err)
	return strings.TrimSpace(string(token))
}

func unity(name, authorization string) Spec {
	return Spec{Name: name, Ready: "/api/2.1/unity-catalog/catalogs", Local: func(tb testing.TB, s *Server) *exec.Cmd {
		tb.Helper()
		s.WriteFile(tb, "etc/conf/server.properties", "server.env=dev\n"+
			"server.authorization="+authorization+"\n"+
			"server.external-local-roots=file://"+s.Path("data")+"\n")
		s.WriteFile(tb, "etc/conf/hibernate.properties", "hibernate.connection.driver_class=org.h2.Driver\n"+
			"hibernate.connection.url=jdbc:h2:mem:unity;DB_CLOSE_DELAY=-1\n")
		s.WriteFile(tb, "etc/conf/server.log4j2.properties", quietLog4j)
		cmd := s.java(tb, "java", "unity", []install.Artifact{{ID: "io.unitycatalog:unitycatalog-server:0.8.0"}})
		cmd.Env = append(cmd.Env, "AWS_ENDPOINT_URL="+s.URL) // Keeps its AWS client on loopback.
		return cmd
	}}
}

// Iceberg is Iceberg's reference REST server 1.12, over a JDBC catalog on disk.
func Iceberg() Spec {
	return Spec{
		Name: "iceberg", Ready: "/v1/config",
		Local: func(tb testing.TB, s *Server) *exec.Cmd {
			tb.Helper()
			return s.java(tb, "java", "iceberg", []install.Artifact{
				{ID: "org.apache.iceberg:iceberg-core:1.12.0"},
				{ID: "org.apache.iceberg:iceberg-core:1.12.0:tests"},
				{ID: "org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.16"},
				{ID: "org.xerial:sqlite-jdbc:3.55.0.0"},
				{ID: "org.apache.hadoop:hadoop-client-api:3.5.0"},
				{ID: "org.apache.hadoop:hadoop-client-runtime:3.5.0"},
			})
		},
		Image: &Image{Name: "apache/iceberg-rest-fixture:1.12.0", Port: "8181", Env: map[string]string{
			"CATALOG_JDBC_STRICT__MODE": "true",
		}},
	}
}

// PolarisCredential is the client id and secret of the root principal of [Polaris].
const PolarisCredential = "root:secret"

// Polaris is Apache Polaris, in memory, with file storage allowed. It is in no
// package registry, so it starts only where [Docker] is true.
func Polaris() Spec {
	return Spec{Name: "polaris", Ready: "/api/catalog/v1/config", Image: &Image{
		Name: "apache/polaris:1.2.0-incubating", Port: "8181", Env: map[string]string{
			"POLARIS_BOOTSTRAP_CREDENTIALS":                      "POLARIS," + strings.Replace(PolarisCredential, ":", ",", 1),
			`polaris.features."ALLOW_INSECURE_STORAGE_TYPES"`:    "true",
			`polaris.features."SUPPORTED_CATALOG_STORAGE_TYPES"`: `["FILE"]`,
			"polaris.readiness.ignore-severe-issues":             "true",
		},
	}}
}
