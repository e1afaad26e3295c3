package dev.weir.plugin.policy;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a policy store.
 *
 * @param endpoints members of one cluster, at least one
 * @param prefix Weir starts every key with this and a slash
 * @param tls null for the JDK's default
 * @param timeout for one call to one member, and the longest to wait for a change
 */
public record PolicyStoreSettings(
    List<URI> endpoints,
    String prefix,
    @Nullable Login login,
    @Nullable SSLContext tls,
    Duration timeout) {

  /** A user of the store. */
  public record Login(String user, String password) {
    @Override
    public String toString() {
      return user;
    }
  }
}
