package dev.weir.loader;

import dev.weir.limit.Rate;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.RateTypes;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.Upstream;
import java.time.Duration;

/**
 * Reads single values as a policy file would, for a command line. Each method throws {@link
 * IllegalArgumentException} with a cause to show to the user.
 */
public final class SettingParser {
  private SettingParser() {}

  /** A rate such as {@code 100/min}, whose burst is its count. */
  public static Rate rate(String text) {
    return RateTypes.RATE.parse(text).rate();
  }

  /** A length of time above zero, such as {@code 30min}. */
  public static Duration duration(String text) {
    return DurationTypes.POSITIVE.parse(text);
  }

  /** A port, which means every interface, {@code host:port} or {@code [v6]:port}. */
  public static ServerSettings.Endpoint listenAddress(String text) {
    return EndpointTypes.PUBLIC.parse(text);
  }

  /** A server's URL, such as {@code http://127.0.0.1:9000}. */
  public static Upstream.Url server(String url) {
    return EndpointTypes.SERVER.parse(url);
  }
}
