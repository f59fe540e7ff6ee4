package servers

import (
	"embed"
	"os/exec"
	"slices"
	"testing"

	"github.com/lancens/lancens/itest/internal/install"
	"github.com/lancens/lancens/itest/internal/proc"
)

//go:embed java
var launchers embed.FS

const quietLog4j = `status=error
appender.console.type=Console
appender.console.name=console
rootLogger.level=warn
rootLogger.appenderRef.console.ref=console
`

// java returns the command in which a JVM runs java/<launcher>/Launch.java over
// the artifacts, with the server's port as its argument. The work folder is on the
// class path. The JVM is tuned for a quick start on few cores.
func (s *Server) java(tb testing.TB, jvm, launcher string, artifacts []install.Artifact, flags ...string) *exec.Cmd {
	tb.Helper()
	source, err := launchers.ReadFile("java/" + launcher + "/Launch.java")
	check(tb, err)
	loopback, err := launchers.ReadFile("java/Loopback.java")
	check(tb, err)
	classPath := s.Dir + ":" + install.Maven(tb, string(source)+string(loopback), artifacts...)
	return proc.Command(jvm, slices.Concat(flags, []string{
		"-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"--add-opens=java.base/java.net=ALL-UNNAMED", "-Djava.net.preferIPv4Stack=true", "-Djava.io.tmpdir=" + s.Dir,
		"-cp", classPath, "Launch", s.Port,
	})...)
}
