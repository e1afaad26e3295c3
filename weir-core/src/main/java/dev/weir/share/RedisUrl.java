package dev.weir.share;

import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A Redis URL. Checking a policy and connecting both read it here, so what passes the one suits the
 * other.
 *
 * @param primary the name that the Sentinels at {@code addresses} know the primary by; null if the
 *     addresses are of Redis itself
 */
public record RedisUrl(
    List<RedisAddress> addresses,
    boolean tls,
    RedisCredentials login,
    int database,
    @Nullable String primary,
    RedisCredentials sentinelLogin) {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)redis(?<tls>s)?(?<sentinel>-sentinel)?://(?:(?<login>[^/?#]*)@)?(?<hosts>[^/?#]*)"
              + "(?:/(?<database>[^?#]*))?(?:\\?(?<query>[^#]*))?(?:#(?<primary>.*))?");
  private static final Pattern ADDRESS =
      Pattern.compile("(?:([\\w.-]+)|\\[([0-9A-Fa-f:.]+)])(?::([0-9]{1,5}))?");
  private static final List<String> SENTINEL_OPTIONS =
      List.of("sentinel_user", "sentinel_password", "sentinelMasterId");
  private static final String ESCAPES = "; in a password, write / ? # % as %2F %3F %23 %25";

  /** A server's place. An IPv6 host has no brackets. */
  public record RedisAddress(String host, int port) {
    @Override
    public String toString() {
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
  }

  /** Each part is empty if it is not given. */
  public record RedisCredentials(String user, String password) {
    @Override
    public String toString() {
      return "Login";
    }
  }

  /** Throws IllegalArgumentException, with a cause that repeats nothing of the text. */
  public static RedisUrl parse(String text) {
    Matcher url = URL.matcher(text.strip());
    require(
        url.matches(), "must be a URL that starts with redis://, rediss:// or redis-sentinel://");
    // A Sentinel's own password, after the '?', may hold an '@'.
    String rest = text.strip().substring(url.end("hosts")).replaceFirst("[?&]sentinel_.*", "");
    require(!rest.contains("@"), "has a '/', '?' or '#' before its '@'" + ESCAPES);
    boolean sentinel = url.group("sentinel") != null;
    List<RedisAddress> addresses = new ArrayList<>();
    for (String address : url.group("hosts").split(",", -1)) {
      addresses.add(address(address.strip(), sentinel ? 26379 : 6379));
    }
    String database = part(url, "database");
    require(
        database.matches("[0-9]{0,9}"), "may have only a database's number as its path" + ESCAPES);
    Map<String, String> options = options(part(url, "query"), sentinel);
    String primary = options.getOrDefault("sentinelMasterId", decode(part(url, "primary")));
    require(
        !sentinel || !primary.isEmpty(),
        "must name the primary, as in redis-sentinel://10.0.0.5:26379#mymaster");
    require(
        sentinel || primary.isEmpty(),
        "may name a primary after '#' only with redis-sentinel://" + ESCAPES);
    String login = part(url, "login");
    int colon = login.indexOf(':');
    return new RedisUrl(
        List.copyOf(addresses),
        url.group("tls") != null,
        new RedisCredentials(
            decode(login.substring(0, Math.max(colon, 0))), decode(login.substring(colon + 1))),
        database.isEmpty() ? 0 : Integer.parseInt(database),
        sentinel ? primary : null,
        new RedisCredentials(
            options.getOrDefault("sentinel_user", ""),
            options.getOrDefault("sentinel_password", "")));
  }

  /** Several URLs of one store, as one. They may differ only in their addresses. */
  public static RedisUrl parse(List<String> texts) {
    List<RedisUrl> urls = texts.stream().map(RedisUrl::parse).toList();
    require(
        urls.stream().map(url -> url.at(List.of())).distinct().count() == 1,
        "must be URLs of one store, which differ only in host and port");
    return urls.get(0).at(urls.stream().flatMap(url -> url.addresses.stream()).distinct().toList());
  }

  private RedisUrl at(List<RedisAddress> others) {
    return new RedisUrl(others, tls, login, database, primary, sentinelLogin);
  }

  private static RedisAddress address(String text, int defaultPort) {
    Matcher address = ADDRESS.matcher(text);
    require(address.matches(), "must have a host or host:port, with IPv6 in brackets" + ESCAPES);
    int port = address.group(3) == null ? defaultPort : Integer.parseInt(address.group(3));
    require(port >= 1 && port <= 65535, "must have a port from 1 to 65535");
    return new RedisAddress(address.group(address.group(1) == null ? 2 : 1), port);
  }

  private static Map<String, String> options(String query, boolean sentinel) {
    Map<String, String> options = new HashMap<>();
    for (String option : query.isEmpty() ? new String[0] : query.split("&", -1)) {
      String[] pair = option.split("=", 2);
      require(
          sentinel && pair.length == 2 && SENTINEL_OPTIONS.contains(pair[0]),
          "takes no options after '?' but a Sentinel's sentinel_user and sentinel_password"
              + ESCAPES);
      options.put(pair[0], decode(pair[1]));
    }
    return options;
  }

  private static String part(Matcher url, String name) {
    String part = url.group(name);
    return part == null ? "" : part;
  }

  private static String decode(String text) {
    require(!text.matches(".*%(?!\\p{XDigit}{2}).*"), "has a '%' that starts no escape" + ESCAPES);
    return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
  }

  private static void require(boolean holds, String cause) {
    if (!holds) {
      throw new IllegalArgumentException(cause);
    }
  }
}
