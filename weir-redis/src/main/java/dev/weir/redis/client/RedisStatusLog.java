package dev.weir.redis.client;

import dev.weir.share.RedisUrl.RedisAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Tells the log of each loss, return and failover, once. */
final class RedisStatusLog {
  private static final long REPEAT_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String seeds;
  private final Consumer<String> log;

  /** What was last said of each place that is unavailable. */
  private Map<String, RedisCallException> unavailable = Map.of();

  private List<RedisServer> known = List.of();
  private long errorLoggedNanos = System.nanoTime() - REPEAT_NANOS;
  private long timedOutNanos = errorLoggedNanos;

  RedisStatusLog(List<RedisAddress> seeds, Consumer<String> log) {
    this.seeds = seeds.stream().map(RedisAddress::toString).collect(Collectors.joining(", "));
    this.log = log;
  }

  /** {@code unknown} says why there are no primaries, if there are none. */
  void update(List<RedisServer> primaries, RedisCallException unknown) {
    Map<String, RedisCallException> still = new HashMap<>();
    if (primaries.isEmpty()) {
      still.put(seeds, logUnavailable(seeds, unknown));
    }
    for (RedisServer primary : primaries) {
      String at = primary.address.toString();
      RedisCallException error = primary.health.error();
      if (error != null) {
        still.put(at, logUnavailable(at, error));
      } else if (unavailable.containsKey(at) || (known.isEmpty() && !unavailable.isEmpty())) {
        log.accept("Redis at " + at + " is back; limits are shared again");
      } else if (!known.isEmpty() && !known.contains(primary)) {
        log.accept("Redis at " + at + " is a primary now; limits are shared through it");
      }
    }
    unavailable = still;
    known = primaries;
  }

  /** An error that concerns one call only. Told once a minute at most. */
  void callFailed(RedisServer server, RedisCallException error) {
    if (System.nanoTime() - errorLoggedNanos >= REPEAT_NANOS) {
      errorLoggedNanos = System.nanoTime();
      log.accept("Redis at " + server.address + " failed a call: " + error.getMessage());
    }
  }

  /** One slow reply is no outage yet, but its requests were not decided by Redis. */
  void callTimedOut(RedisServer server, RedisCallException timeoutError) {
    if (System.nanoTime() - timedOutNanos >= REPEAT_NANOS) {
      timedOutNanos = System.nanoTime();
      log.accept(
          "Redis at "
              + server.address
              + " gave "
              + timeoutError.getMessage()
              + ", so on_failure decided some requests");
    }
  }

  /** A second cause is logged only if it shows that the outage will not end by itself. */
  private RedisCallException logUnavailable(String at, RedisCallException error) {
    RedisCallException logged = unavailable.get(at);
    if (logged != null && (logged.isMisconfiguration || !error.isMisconfiguration)) {
      return logged;
    }
    log.accept("Redis at " + at + " is unavailable, so on_failure applies: " + error.getMessage());
    return error;
  }
}
