/** For servers that always bind the wildcard address. It is appended to each launcher, so it imports nothing. */
class Loopback {
  /** Makes this JVM's wildcard address mean 127.0.0.1. */
  static void confine() throws Exception {
    var implField = java.net.InetAddress.class.getDeclaredField("impl");
    implField.setAccessible(true);
    Object impl = implField.get(null);
    var wildcard = impl.getClass().getDeclaredField("anyLocalAddress");
    wildcard.setAccessible(true);
    wildcard.set(impl, java.net.InetAddress.getByName("127.0.0.1"));
  }
}
