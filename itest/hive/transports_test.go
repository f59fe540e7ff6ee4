package hive_test

import (
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/compat"
	"github.com/lancens/lancens/internal/expect"
	"github.com/lancens/lancens/itest/internal/servers"
)

// firstCall returns how the first call of a new connection ends.
func firstCall(t *testing.T, sets ...properties) error {
	t.Helper()
	ns := connect(t, "hive2", append(sets, properties{"max_retries": "0"})...)
	return expect.ErrOf(ns.NamespaceExists(t.Context(), &lancens.NamespaceExistsRequest{ID: []string{"default"}}))
}

// works sends and receives messages that are larger than any buffer on the way.
func works(t *testing.T, sets ...properties) {
	t.Helper()
	ns, id := connect(t, "hive2", sets...), []string{"default", "large"}
	large := properties{}
	for key := range strings.SplitSeq("abcdefghij", "") {
		large[key] = strings.Repeat(key, 10_000)
	}
	expect.NoError(t, expect.ErrOf(ns.DeclareTable(t.Context(), &lancens.DeclareTableRequest{ID: id, Properties: large})))
	gone, err := ns.DeregisterTable(t.Context(), &lancens.DeregisterTableRequest{ID: id})
	expect.NoError(t, err)
	expect.Equal(t, gone.Properties, large)
}

func TestKerberos(t *testing.T) {
	kdc := servers.Start(t, servers.KDC())
	keytab := properties{"kerberos.keytab": kdc.Path("client.keytab")}
	start := func(t *testing.T, spec func(servers.HiveOptions) servers.Spec, protection string) (*servers.Server, properties) {
		s := servers.Start(t, spec(servers.HiveOptions{KDC: kdc, Site: properties{"hadoop.rpc.protection": protection}}))
		return s, properties{
			"uri": s.Addr, "kerberos.config": kdc.Path("krb5.conf"),
			"kerberos.service_principal": servers.HivePrincipal, "kerberos.protection": protection,
		}
	}

	t.Run("hive2 with privacy", func(t *testing.T) {
		_, login := start(t, servers.Hive2, "privacy")
		works(t, login, keytab)
		compat.Test(t, connect(t, "hive3", login, keytab), compat.Options{Parent: []string{"hive"}})
	})
	t.Run("hive3 with authentication", func(t *testing.T) {
		s, login := start(t, servers.Hive3, "authentication")
		works(t, login, properties{"kerberos.ticket_cache": "FILE:" + servers.Kinit(t, kdc)})
		works(t, login, keytab, properties{"uri": "thrift://localhost:" + s.Port, "kerberos.service_principal": "hive/_HOST@TEST.LOCAL"})

		// The explicit principal serves a later URI too, though it names neither host.
		down := httptest.NewServer(nil)
		down.Close()
		works(t, login, keytab, properties{"uri": down.Listener.Addr().String() + ",127.0.0.1:" + s.Port})

		for _, wrong := range []properties{
			{"kerberos.protection": "integrity"},
			{"kerberos.service_principal": "unknown/localhost"},
			{"kerberos.service_principal": servers.ClientPrincipal},
		} {
			expect.Error(t, firstCall(t, login, keytab, wrong), lancens.ErrUnauthenticated)
		}
		if err := firstCall(t, properties{"uri": s.Addr}); err == nil || !strings.Contains(err.Error(), "SASL") {
			t.Errorf("with no login: got %v, want a mention of SASL", err)
		}

		ns := connect(t, "hive2", login, keytab)
		declare(t, ns, "default", "before")
		s.Restart(t)
		declare(t, ns, "default", "after")
	})
	t.Run("hive4 with integrity", func(t *testing.T) {
		_, login := start(t, servers.Hive4, "integrity")
		works(t, login, keytab)

		kdc.Stop()
		expect.Error(t, firstCall(t, login, keytab), lancens.ErrServiceUnavailable)
	})
}

func TestHTTPMode(t *testing.T) {
	s := servers.Start(t, servers.Hive4(servers.HiveOptions{Site: properties{"hive.metastore.server.thrift.transport.mode": "http"}}))
	works(t, properties{"uri": s.URL})
	compat.Test(t, connect(t, "hive2", properties{"uri": s.URL + "/metastore"}), compat.Options{})
}

func TestFramedAndCompact(t *testing.T) {
	site := properties{"hive.metastore.thrift.framed.transport.enabled": "true", "hive.metastore.thrift.compact.protocol.enabled": "true"}
	s := servers.Start(t, servers.Hive3(servers.HiveOptions{Site: site}))
	works(t, site, properties{"uri": s.Addr})
}

func TestPasswordOverTLS(t *testing.T) {
	dir := t.TempDir()
	store, cert := filepath.Join(dir, "keys.p12"), filepath.Join(dir, "cert.pem")
	for _, args := range [][]string{
		{"-genkeypair", "-keyalg", "RSA", "-dname", "CN=metastore", "-ext", "SAN=ip:127.0.0.1"},
		{"-exportcert", "-rfc", "-file", cert},
	} {
		if out, err := exec.Command("keytool", append(args, "-keystore", store, "-storepass", "throwaway")...).CombinedOutput(); err != nil {
			t.Fatalf("keytool: %v\n%s", err, out)
		}
	}
	s := servers.Start(t, servers.Hive4(servers.HiveOptions{Site: properties{
		"metastore.use.SSL": "true", "metastore.keystore.path": store, "metastore.keystore.password": "throwaway",
		"metastore.authentication": "CONFIG", "metastore.execute.setugi": "false",
		"metastore.authentication.config.username": "ann", "metastore.authentication.config.password": "right",
	}}))
	login := properties{"uri": s.Addr, "tls.ssl_ca_cert": cert, "username": "ann", "password": "right"}
	works(t, login)
	expect.Error(t, firstCall(t, login, properties{"password": "wrong"}), lancens.ErrUnauthenticated)
	if err := firstCall(t, login, properties{"tls.ssl_ca_cert": "", "tls.enabled": "true"}); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("with an unknown authority: got %v", err)
	}
}
