package dev.weir.gateway.source.etcd;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a fleet's policy.
 *
 * @param endpoints members of one cluster, tried in turn
 * @param prefix starts every key, before a slash
 * @param tls null for the JDK's default
 * @param timeout for one call to one member, and the longest that a silent watch is believed
 */
public record EtcdSettings(
    List<URI> endpoints,
    String prefix,
    @Nullable Login login,
    @Nullable SSLContext tls,
    Duration timeout) {
  private static final int USUAL_PORT = 2379;

  /** A user of etcd. */
  public record Login(String user, String password) {
    @Override
    public String toString() {
      return user;
    }
  }

  /**
   * Reads {@code http://host:port}, or {@code host:port} with the given scheme.
   *
   * @throws IllegalArgumentException with a cause that does not repeat the text
   */
  public static URI endpoint(String text, String usualScheme) {
    if (text.contains("@")) {
      throw new IllegalArgumentException(
          "a password in a URL shows in the list of processes;"
              + " use --etcd-user, with WEIR_ETCD_PASSWORD or --etcd-password-file");
    }
    String usage = "expected a member's URL, such as http://10.0.0.7:2379";
    try {
      URI url = new URI(text.contains("://") ? text.strip() : usualScheme + "://" + text.strip());
      String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
      if (!scheme.matches("https?")
          || url.getHost() == null
          || url.getPort() > 65535
          || !url.getRawPath().matches("/?")
          || url.getRawQuery() != null) {
        throw new IllegalArgumentException(usage);
      }
      int port = url.getPort() < 0 ? USUAL_PORT : url.getPort();
      return new URI(scheme + "://" + url.getHost() + ":" + port);
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(usage, e);
    }
  }

  /**
   * Reads a prefix, with or without its last slash.
   *
   * @throws IllegalArgumentException with a cause to show to the user
   */
  public static String prefix(String text) {
    String prefix = text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    if (!prefix.matches("[A-Za-z0-9_.:/-]{1,200}")) {
      throw new IllegalArgumentException("may hold up to 200 letters, digits and '_.:/-'");
    }
    return prefix;
  }
}
