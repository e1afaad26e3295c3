package dev.weir.policy;

import dev.weir.limit.Rate;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Rates;
import java.time.Duration;

/**
 * Reads single values as a policy file would, for a command line. Each method throws {@link
 * IllegalArgumentException} with a cause to show to the user.
 */
public final class PolicyValues {
  private PolicyValues() {}

  /** A rate such as {@code 100/min}, whose burst is its count. */
  public static Rate rate(String text) {
    return Rates.RATE.parse(text).rate();
  }

  /** A length of time above zero, such as {@code 30min}. */
  public static Duration duration(String text) {
    return Durations.POSITIVE.parse(text);
  }

  /** A port, which means every interface, {@code host:port} or {@code [v6]:port}. */
  public static Serving.Endpoint listenAddress(String text) {
    return Endpoints.PUBLIC.parse(text);
  }

  /** A server's URL, such as {@code http://127.0.0.1:9000}. */
  public static Upstream.Url server(String url) {
    return Endpoints.SERVER.parse(url);
  }
}
