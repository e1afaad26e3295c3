package dev.weir.policy;

import dev.weir.overload.ConcurrencyBounds;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Servers that do the same job.
 *
 * @param name its key under {@code upstreams}, or the text of the {@code to} that gave its URL as
 *     written, so that it is safe to show
 * @param servers each with a URL of its own; none if it has a {@code discovery}
 * @param tls for its {@code https://} servers
 */
public record Upstream(
    String name,
    List<Server> servers,
    @Nullable DiscoverySettings discovery,
    Timeouts timeouts,
    @Nullable EjectionSettings eject,
    @Nullable HealthCheckSettings health,
    Duration slowStart,
    Retries retries,
    Connections connections,
    HttpVersionChoice protocol,
    TlsSettings.UpstreamTlsSettings tls,
    Dns dns,
    @Nullable ConcurrencyBounds concurrency,
    @Nullable LoadMetricSettings load) {

  /** The {@code concurrency} of an upstream that has only a {@code load}: no limit until a cut. */
  public static final ConcurrencyBounds UNTIL_CUT = ConcurrencyBounds.fixed(1_000_000);

  /** Whether any of its servers may be {@code https://}. */
  public boolean isSecure() {
    return discovery != null || servers.stream().anyMatch(server -> server.url().secure());
  }

  /** Where a server is. An IPv6 host has no brackets. */
  public record Url(boolean secure, String host, int port) {
    /** The host and port, as a {@code Host} header spells them. */
    public String authority() {
      String name = host.contains(":") ? "[" + host + "]" : host;
      return port == (secure ? 443 : 80) ? name : name + ":" + port;
    }
  }

  /**
   * One entry of {@code servers}.
   *
   * @param written the URL as the file has it, which is safe to show
   * @param secret whether the URL came from the environment, so that no part of it may be shown
   */
  public record Server(Url url, String written, boolean secret, int weight, boolean backup) {}

  /**
   * How long a server may take.
   *
   * @param response from the end of the request to the response's headers
   * @param idle silence within a body or a stream
   */
  public record Timeouts(Duration connect, Duration response, Duration idle) {}

  /** A server that fails so many times in a row gets no requests for this long. */
  public record EjectionSettings(int after, Duration time) {}

  /**
   * Active checks.
   *
   * @param host the {@code Host} header, or null for the server's own
   */
  public record HealthCheckSettings(
      String path,
      Duration every,
      Duration timeout,
      int fails,
      int passes,
      @Nullable String host,
      HttpStatusSet statuses) {}

  /**
   * A metric of the servers' own that cuts the upstream's concurrency.
   *
   * @param cutTo as a fraction of the calls in flight
   */
  public record LoadMetricSettings(
      String path, MetricSelector metric, double above, double cutTo, Duration every) {}

  /**
   * Further attempts on other servers.
   *
   * @param max for one request
   * @param budget as a fraction of recent requests
   */
  public record Retries(int max, double budget) {}

  /** The most connections to each server, and the most requests that wait for one. */
  public record Connections(int max, int maxWaiting) {}

  /** The version of HTTP that servers are spoken to in. */
  public enum HttpVersionChoice {
    /** HTTP/2 for gRPC, and HTTP/1.1 for all else. */
    AUTO,
    HTTP1,
    HTTP2
  }

  /**
   * How names are looked up.
   *
   * @param servers by IP address; none for the system's
   * @param search null for the system's search domains
   * @param refresh the longest that a DNS answer is used before it is asked for again
   */
  public record Dns(
      List<ServerSettings.Endpoint> servers, @Nullable List<String> search, Duration refresh) {}
}
