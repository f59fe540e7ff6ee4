package hive

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"

	"github.com/lancens/lancens"
	"github.com/lancens/lancens/internal/metastore"
	"github.com/lancens/lancens/internal/sasl"
)

func auth(cfg *lancens.Config) string {
	switch {
	case cfg.Has(keyAuth):
		return cfg.String(keyAuth)
	case cfg.Has(keyPassword):
		return authPlain
	case slices.ContainsFunc([]string{keyService, keyPrincipal, keyKeytab, keyCache, keyKrb5Conf, keyProtection}, cfg.Has):
		return authKerberos
	}
	return authNone
}

// addLayer sets the dialer's login or framing, and returns the user, if that names one.
func addLayer(cfg *lancens.Config, dialer *metastore.Dialer) (owner string, err error) {
	mode := auth(cfg)
	switch {
	case mode == authNone:
		if cfg.Bool(keyFramed) {
			dialer.Layer = func(conn io.ReadWriter, _ string) (io.ReadWriter, error) { return sasl.Framed(conn), nil }
		}
		return dialer.User, nil
	case cfg.Bool(keyFramed), cfg.Has(keyUGI):
		return "", fmt.Errorf("a SASL login has its own framing and user, so it excludes the properties %s and %s", keyFramed, keyUGI)
	case mode == authKerberos:
		k := kerberos(cfg)
		dialer.Layer = k.Login
		return k.User()
	}
	name, password := cfg.String(keyUsername), cfg.String(keyPassword)
	if name == "" || password == "" || strings.Contains(name+password, "\x00") {
		return "", fmt.Errorf("the plain login needs the properties %s and %s, with no NUL in either", keyUsername, keyPassword)
	}
	if dialer.TLS == nil {
		cfg.Logger.Warn("the password goes to the metastore unencrypted; set " + keyTLS)
	}
	dialer.Layer = func(conn io.ReadWriter, _ string) (io.ReadWriter, error) { return sasl.Plain(conn, name, password) }
	return name, nil
}

func kerberos(cfg *lancens.Config) *sasl.Kerberos {
	return &sasl.Kerberos{
		Config:    cmp.Or(cfg.String(keyKrb5Conf), os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		Keytab:    cfg.String(keyKeytab),
		Principal: cfg.String(keyPrincipal),
		Cache:     cmp.Or(cfg.String(keyCache), os.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())),
		Service:   cfg.String(keyService),
		Least:     1 << slices.Index(protections, cfg.String(keyProtection)),
	}
}

// localUser is who Hive's own client would say that it is.
func localUser() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return "lancens"
}
