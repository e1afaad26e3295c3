package dev.weir.plugin.discovery;

/**
 * One instance of a service.
 *
 * @param url {@code http://HOST:PORT} or {@code https://HOST:PORT}
 * @param weight its share of requests, up to {@link #MAX_WEIGHT}. Give 0 for one that is registered
 *     but down: it then leaves at once, whereas one that is missing may be kept for a while
 */
public record DiscoveredServer(String url, int weight) {
  public static final int MAX_WEIGHT = 10_000;

  public DiscoveredServer {
    if (weight < 0 || weight > MAX_WEIGHT) {
      throw new IllegalArgumentException("A weight is from 0 to " + MAX_WEIGHT);
    }
  }

  /** An IPv6 host may come with or without brackets. */
  public static DiscoveredServer at(boolean secure, String host, int port, int weight) {
    String name = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
    return new DiscoveredServer((secure ? "https://" : "http://") + name + ":" + port, weight);
  }
}
