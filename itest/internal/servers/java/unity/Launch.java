import io.unitycatalog.server.UnityCatalogServer;
import io.unitycatalog.server.migrate.SchemaMigrator;
import io.unitycatalog.server.security.SecurityConfiguration;
import io.unitycatalog.server.security.SecurityContext;
import io.unitycatalog.server.utils.ServerProperties;
import java.nio.file.Files;
import java.nio.file.Path;

/** Unity Catalog on loopback. It has no setting for that, and its own main adds a proxy. */
public class Launch {
  public static void main(String[] args) throws Exception {
    Loopback.confine();
    Path conf = Path.of("etc", "conf");
    // The server sets up a database in memory by itself, but none on disk.
    SchemaMigrator.runCommand(true, conf, System.out);
    var keys = SecurityConfiguration.load(new ServerProperties("etc/conf/server.properties"), conf);
    Files.writeString(Path.of("admin-token"), new SecurityContext(conf, keys, "server", "internal").createServiceToken());

    UnityCatalogServer.builder().port(Integer.parseInt(args[0])).build().start();
    Thread.currentThread().join();
  }
}
