package dev.weir.bench.soak;

import java.util.List;
import java.util.Locale;

/** The policy's routes, and the bounds that the docs state for their limits. */
enum Route {
  PLAIN,
  SECOND,
  FEW,
  PASSING,
  NARROW,
  STRICT,
  LENIENT,
  NODE,
  LEASED,
  WAITING,
  SLOTS,
  LOGIN,
  CHAT,
  FLOOD,
  CACHED,
  ORDERS,
  UNROUTED;

  /**
   * Both the {@code in_flight} of {@link #SLOTS} and the {@code concurrency} of {@link #NARROW}.
   */
  static final int AT_ONCE = 2;

  static Route of(String path) {
    return valueOf(path.split("/")[1].toUpperCase(Locale.ROOT));
  }

  String path() {
    return "/" + name().toLowerCase(Locale.ROOT) + "/";
  }

  /** How long callers keep to one key. */
  int keySeconds() {
    return this == LEASED ? 60 : 20;
  }

  /** The backends that may answer it, by the policy's names for them. */
  List<String> backends() {
    return switch (this) {
      case SECOND -> List.of("H2");
      case PASSING -> List.of("B");
      case NARROW -> List.of("A");
      case CACHED -> List.of("FRAIL", "H2");
      case ORDERS -> List.of("FRAIL");
      case UNROUTED -> List.of();
      default -> List.of("A", "B");
    };
  }

  boolean countsByGateway() {
    return this == NODE || this == NARROW;
  }

  boolean mayRepeatWrites() {
    return this == FEW || this == ORDERS;
  }

  /**
   * The most requests with one key that may reach a backend, or -1 where there is no such bound.
   *
   * @param outages how often Redis failed in the key's life, each time perhaps forgetting it
   * @param seconds the key's age
   */
  long bound(int outages, long seconds) {
    long lives = 1L + outages;
    return switch (this) {
      case NODE -> 10;
      case STRICT, LOGIN, CHAT -> 10 * lives;
      // The gateways' own shares add an allowance for each outage, or for one slow answer.
      case LENIENT -> 10 * (lives + Math.max(1, outages));
      // A lease is 1% of the burst, for each gateway.
      case LEASED -> (200 + 2 * 2) * lives;
      case WAITING -> 2 * lives + seconds + 1;
      default -> -1;
    };
  }
}
