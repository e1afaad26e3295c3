package dev.weir.bench.soak;

import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;

/** What callers and backends saw. It never takes a gateway's word for anything. */
final class Ledger {
  /** Failures of one kind. A call met one if more had begun at its end than ended at its start. */
  record Outages(AtomicInteger begun, AtomicInteger ended) {
    Outages() {
      this(new AtomicInteger(), new AtomicInteger());
    }
  }

  private record Stay(long from, long to) {}

  final Outages redis = new Outages();

  private final long start = System.nanoTime();
  private final Map<Check, Queue<String>> failures = new ConcurrentHashMap<>();
  private final Map<String, Map<String, Long>> tallies = new ConcurrentHashMap<>();
  private final Map<Key, Set<String>> arrivals = new ConcurrentHashMap<>();
  private final Map<Key, Queue<Stay>> stays = new ConcurrentHashMap<>();
  private final Map<String, Outages> backends = new ConcurrentHashMap<>();
  private final Set<Key> full = ConcurrentHashMap.newKeySet();
  private final Set<String> written = ConcurrentHashMap.newKeySet();
  private final Set<String> promised = ConcurrentHashMap.newKeySet();

  long seconds() {
    return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start);
  }

  Outages backend(String name) {
    return backends.computeIfAbsent(name, n -> new Outages());
  }

  /** The deaths of the route's backends that have begun, or ended. */
  int deaths(Route route, Function<Outages, AtomicInteger> stage) {
    return route.backends().stream().mapToInt(name -> stage.apply(backend(name)).get()).sum();
  }

  Key key(Route route, int gateway) {
    long now = seconds();
    return new Key(
        route,
        route.countsByGateway() ? gateway : 0,
        route.countsByGateway() ? 0 : redis.ended().get(),
        route == Route.NARROW ? 0 : now - now % route.keySeconds());
  }

  void fail(Check check, String what) {
    Queue<String> found = failures.computeIfAbsent(check, c -> new ConcurrentLinkedQueue<>());
    found.add(what);
    if (found.size() <= 20) {
      System.err.println(seconds() + " s: " + check + ": " + what);
    }
  }

  Queue<String> failures(Check check) {
    return failures.getOrDefault(check, new ConcurrentLinkedQueue<>());
  }

  void count(String heading, String what) {
    tallies.computeIfAbsent(heading, h -> new ConcurrentHashMap<>()).merge(what, 1L, Long::sum);
  }

  String tally(String heading) {
    return new TreeMap<>(tallies.getOrDefault(heading, Map.of()))
        .entrySet().stream()
            .map(entry -> "%s: %,d".formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining("; "));
  }

  /** A request's head has reached a backend. Its retries count once. */
  void arrived(Key key, String id) {
    long bound = key.route().bound(redis.begun().get() - key.outages(), seconds() - key.second());
    if (bound < 0) {
      return;
    }
    Set<String> ids = arrivals.computeIfAbsent(key, k -> ConcurrentHashMap.newKeySet());
    if (ids.add(id) && ids.size() > bound) {
      fail(Check.LIMITS, ids.size() + " requests with " + key + " arrived, of at most " + bound);
    }
  }

  /** The whole of a write has reached a backend. */
  void wrote(Route route, String id) {
    if (!written.add(id) && !route.mayRepeatWrites()) {
      fail(Check.ANSWERS, "the write " + id + " reached a backend twice");
    }
  }

  void promised(String id) {
    promised.add(id);
  }

  long undelivered() {
    return promised.stream().filter(id -> !written.contains(id)).count();
  }

  /**
   * A backend held a request for this time, and its caller then got the answer. So it had its slot
   * throughout, which cannot be said of one that hung up before the backend noticed.
   */
  void stayed(Key key, long from, long to) {
    boolean remembered = redis.begun().get() == key.outages();
    if (key.route() == Route.NARROW || (key.route() == Route.SLOTS && remembered)) {
      stays.computeIfAbsent(key, k -> new ConcurrentLinkedQueue<>()).add(new Stay(from, to));
    }
  }

  void refused(Key key) {
    if (full.add(key) && key.route().bound(0, 0) >= 0) {
      count("Keys driven to their limit", key.route().path());
    }
  }

  void checkOverlaps() {
    stays.forEach(
        (key, all) -> {
          TreeMap<Long, Integer> steps = new TreeMap<>();
          for (Stay stay : all) {
            steps.merge(stay.from(), 1, Integer::sum);
            steps.merge(stay.to(), -1, Integer::sum);
          }
          int open = 0;
          int most = 0;
          for (int step : steps.values()) {
            open += step;
            most = Math.max(most, open);
          }
          if (most > Route.AT_ONCE) {
            fail(Check.LIMITS, most + " requests with " + key + " were at a backend at once");
          } else if (most == Route.AT_ONCE) {
            count("Keys driven to their limit", key.route().path());
          }
        });
  }
}
