package dev.weir.policy;

import java.time.Duration;
import java.util.List;

/**
 * Servers that do the same job.
 *
 * @param name its key under {@code upstreams}, or the text of the {@code to} that gave its URL as
 *     written, so that it is safe to show
 */
public record Upstream(String name, List<Server> servers, Timeouts timeouts) {
  /** One server. An IPv6 host has no brackets. */
  public record Server(String host, int port) {}

  /**
   * How long a server may take.
   *
   * @param response from the end of the request to the response's headers
   * @param idle silence within a body or a stream
   */
  public record Timeouts(Duration connect, Duration response, Duration idle) {}
}
