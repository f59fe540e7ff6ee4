package servers

import (
	"fmt"
	"html"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lancens/lancens/itest/internal/install"
)

// HiveOptions configure a metastore. The zero value gives plain Thrift.
type HiveOptions struct {
	// Site holds further hive-site.xml settings.
	Site map[string]string
	// KDC, a server started from [KDC], makes the metastore demand Kerberos.
	KDC *Server
}

// Hive2 is Hive Metastore 2.3.10, with its database in memory. It has no official image.
func Hive2(opts HiveOptions) Spec {
	return hive("hive2", "", opts, nil, []install.Artifact{
		{ID: "org.apache.hive:hive-metastore:2.3.10", Exclude: []string{
			"org.apache.hadoop:*", "org.apache.hbase:*", "co.cask.tephra:*", "org.apache.parquet:*",
			"org.eclipse.jetty.aggregate:*", "org.eclipse.jetty.orbit:*", "jdk.tools:*",
		}},
		{ID: "org.apache.hive:hive-exec:2.3.10", Exclude: everything},
		{ID: "org.apache.hadoop:hadoop-common:2.10.2", Exclude: []string{"com.nimbusds:*", "jdk.tools:*"}},
		{ID: "org.apache.hadoop:hadoop-mapreduce-client-core:2.10.2", Exclude: everything},
	})
}

// Hive3 is Hive Metastore 3.1.3, with its database in memory.
func Hive3(opts HiveOptions) Spec {
	return hive("hive3", "apache/hive:3.1.3", opts, standalone(), []install.Artifact{
		{ID: "org.apache.hive:hive-standalone-metastore:3.1.3", Exclude: []string{"org.apache.hadoop:*"}},
		{ID: "org.apache.hadoop:hadoop-common:3.1.0", Exclude: []string{"com.nimbusds:*", "jdk.tools:*"}},
		{ID: "org.apache.hadoop:hadoop-mapreduce-client-core:3.1.0", Exclude: everything},
	})
}

// Hive4 is Hive Metastore 4.1.0, with its database in memory.
func Hive4(opts HiveOptions) Spec {
	site := standalone()
	maps.Copy(site, map[string]string{
		"metastore.thrift.bind.host":     "127.0.0.1",
		"metastore.catalog.servlet.port": "-1",
		// The background workers spin on tables that an auto-created schema lacks.
		"metastore.housekeeping.leader.election": "host",
		"metastore.housekeeping.threads.on":      "false",
		"metastore.compactor.initiator.on":       "false",
		"metastore.compactor.cleaner.on":         "false",
	})
	return hive("hive4", "apache/hive:4.1.0", opts, site, []install.Artifact{
		{ID: "org.apache.hive:hive-exec:4.1.0", Exclude: everything},
		{ID: "org.apache.hadoop:hadoop-common:3.4.1", Exclude: []string{
			"org.slf4j:slf4j-reload4j", "ch.qos.reload4j:*", "io.netty:*", "com.sun.jersey:*",
			"com.github.pjfanning:*", "org.bouncycastle:*", "org.apache.avro:*", "org.xerial.snappy:*",
		}},
		{ID: "org.apache.hadoop:hadoop-mapreduce-client-core:3.4.1", Exclude: everything},
		{ID: "org.apache.hadoop:hadoop-hdfs-client:3.4.1", Exclude: everything},
		{ID: "org.apache.hadoop:hadoop-hdfs:3.4.1", Exclude: everything},
		{ID: "org.apache.derby:derby:10.14.2.0"},
		{ID: "org.datanucleus:datanucleus-core:6.0.10"},
		{ID: "org.datanucleus:datanucleus-api-jdo:6.0.3"},
		{ID: "org.datanucleus:datanucleus-rdbms:6.0.10"},
		{ID: "org.datanucleus:javax.jdo:3.2.0-release"},
		{ID: "org.apache.logging.log4j:log4j-core:2.24.3"},
		{ID: "org.apache.logging.log4j:log4j-slf4j-impl:2.24.3"},
		{ID: "org.apache.logging.log4j:log4j-1.2-api:2.24.3"},
		{ID: "org.pac4j:pac4j-core:4.5.8", Exclude: everything},
		{ID: "org.apache.commons:commons-dbcp2:2.12.0"},
		{ID: "org.springframework:spring-jdbc:5.3.39"},
		{ID: "org.antlr:antlr4-runtime:4.9.3"},
		{ID: "com.github.ben-manes.caffeine:caffeine:2.9.3", Exclude: everything},
	})
}

var everything = []string{"*:*"}

// standalone returns the settings that let a metastore run without the rest of Hive.
func standalone() map[string]string {
	return map[string]string{
		"metastore.expression.proxy":    "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
		"metastore.task.threads.always": "org.apache.hadoop.hive.metastore.events.EventCleanerTask",
	}
}

func hive(name, image string, opts HiveOptions, release map[string]string, artifacts []install.Artifact) Spec {
	spec := Spec{Name: name}
	spec.Local = func(tb testing.TB, s *Server) *exec.Cmd {
		tb.Helper()
		site := map[string]string{
			"javax.jdo.option.ConnectionURL":     "jdbc:derby:memory:metastore;create=true",
			"datanucleus.schema.autoCreateAll":   "true",
			"hive.metastore.schema.verification": "false",
			"hive.hmshandler.retry.attempts":     "1",
			"hive.hmshandler.retry.interval":     "10ms",
			"hive.metastore.warehouse.dir":       "file:" + s.Path("warehouse"),
		}
		flags := []string{"-Dlog4j.configurationFile=log4j2.properties"}
		if kdc := opts.KDC; kdc != nil {
			site["hadoop.security.authentication"] = "kerberos"
			site["hive.metastore.sasl.enabled"] = "true"
			site["hive.metastore.kerberos.principal"] = HivePrincipal
			site["hive.metastore.kerberos.keytab.file"] = kdc.Path("hive.keytab")
			flags = append(flags, "-Djava.security.krb5.conf="+kdc.Path("krb5.conf"),
				"--add-exports=java.security.jgss/sun.security.krb5=ALL-UNNAMED")
		}
		maps.Copy(site, release)
		maps.Copy(site, opts.Site)
		s.WriteFile(tb, "hive-site.xml", siteXML(site))
		s.WriteFile(tb, "core-site.xml", siteXML(site)) // Hadoop reads its security settings only here.
		s.WriteFile(tb, "log4j2.properties", quietLog4j)
		// The Hadoop of these releases calls Subject.getSubject, which Java 24 disabled.
		jvm := filepath.Join(install.Conda(tb, "openjdk=17.0.18"), "bin", "java")
		return s.java(tb, jvm, "hive", artifacts, flags...)
	}
	switch {
	case opts.KDC != nil:
		spec.Name += fmt.Sprint(" ", opts.Site, " with the KDC at ", opts.KDC.Addr)
	case len(opts.Site) > 0:
		spec.Name += fmt.Sprint(" ", opts.Site)
	case image != "":
		spec.Image = &Image{Name: image, Port: "9083", Env: map[string]string{"SERVICE_NAME": "metastore"}}
	}
	return spec
}

func siteXML(site map[string]string) string {
	var b strings.Builder
	for key, value := range site {
		fmt.Fprintf(&b, "<property><name>%s</name><value>%s</value></property>\n", key, html.EscapeString(value))
	}
	return "<configuration>\n" + b.String() + "</configuration>\n"
}
