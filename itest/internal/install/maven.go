package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"
)

// An Artifact is a Maven dependency.
type Artifact struct {
	ID      string   // group:artifact:version, then optionally :classifier
	Exclude []string // group:artifact, where either may be *
}

var pom = template.Must(template.New("pom").Funcs(template.FuncMap{"split": strings.Split}).Parse(`
{{- define "name"}}<groupId>{{index . 0}}</groupId><artifactId>{{index . 1}}</artifactId>{{end -}}
<project xmlns="http://maven.apache.org/POM/4.0.0">
<modelVersion>4.0.0</modelVersion>
<groupId>lancens</groupId><artifactId>itest</artifactId><version>0</version><packaging>pom</packaging>
<dependencies>
{{- range .}}{{$id := split .ID ":"}}
<dependency>{{template "name" $id}}<version>{{index $id 2}}</version>
{{- range slice $id 3}}<classifier>{{.}}</classifier>{{end}}
<exclusions>{{range .Exclude}}<exclusion>{{template "name" split . ":"}}</exclusion>{{end}}</exclusions>
</dependency>
{{- end}}
</dependencies>
</project>
`))

// Maven returns a class path with the artifacts, what they depend on, and the
// class Launch, compiled from the given source. It runs on Java 17 too, for Hive.
func Maven(tb testing.TB, launch string, artifacts ...Artifact) string {
	tb.Helper()
	var project strings.Builder
	check(tb, pom.Execute(&project, artifacts))
	dir := once(tb, "maven", project.String()+launch, func(dir string) {
		// Maven's own repository is not safe for several processes to fill.
		defer Lock(tb, filepath.Dir(dir))()
		file, source := filepath.Join(dir, "pom.xml"), filepath.Join(dir, "Launch.java")
		check(tb, os.Mkdir(dir, 0o755))
		check(tb, os.WriteFile(file, []byte(project.String()), 0o644))
		check(tb, os.WriteFile(source, []byte(launch), 0o644))
		run(tb, "mvn", "--batch-mode", "--quiet", "--file", file,
			"org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
			"-DincludeScope=runtime", "-DoutputDirectory="+dir)
		run(tb, "javac", "--release", "17", "-proc:none", "-cp", filepath.Join(dir, "*"), "-d", dir, source)
	})
	return dir + ":" + filepath.Join(dir, "*")
}
