import org.apache.hadoop.hive.metastore.HiveMetaStore;

/** A metastore on loopback. Before Hive 4 it has no setting for that. */
public class Launch {
  public static void main(String[] args) throws Throwable {
    Loopback.confine();
    HiveMetaStore.main(new String[] {"-p", args[0]});
  }
}
