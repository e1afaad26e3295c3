package dev.weir.gateway.admin.api;

import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.metrics.RouteMeter;
import dev.weir.time.Clock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the routes' meters once a second, and keeps the last minutes. A request pays nothing for
 * it, an idle route costs one look, and its size does not depend on the number of routes.
 */
final class TrafficHistory {
  static final long TICK_MILLIS = 100;

  private static final long DUE_NANOS = TimeUnit.MILLISECONDS.toNanos(1000 - TICK_MILLIS / 2);
  private static final int SECONDS_KEPT = 300;
  private static final int ROUTES_KEPT = 200;
  private static final double SMOOTHING_SECONDS = 5;

  /**
   * One second.
   *
   * @param whole whether every route that had traffic is here
   */
  record HistoryPoint(
      long epochMillis, TrafficStats total, Map<String, TrafficStats> routes, boolean whole) {
    /** Null if it is not known. */
    @Nullable TrafficStats of(String route) {
      TrafficStats traffic = routes.get(route);
      return traffic == null && whole ? TrafficStats.NONE : traffic;
    }
  }

  /** The newest second, and a smoothed rate. */
  record RecentRate(TrafficStats lastSecond, double perSecond) {
    static final RecentRate IDLE = new RecentRate(TrafficStats.NONE, 0);

    private RecentRate then(TrafficStats traffic, double seconds) {
      double kept = Math.exp(-seconds / SMOOTHING_SECONDS);
      return new RecentRate(
          traffic, perSecond * kept + (1 - kept) * (double) traffic.requests() / seconds);
    }
  }

  /** What a meter read last time. */
  private static final class LastReading {
    private final RouteMeter meter;
    private TrafficStats seen = TrafficStats.NONE;
    private RecentRate pace = RecentRate.IDLE;

    LastReading(RouteMeter meter) {
      this.meter = meter;
    }

    TrafficStats advance(double seconds) {
      TrafficStats before = seen;
      boolean idle = meter.requests() == before.requests();
      seen = idle ? before : TrafficStats.of(meter);
      pace = pace.then(idle ? TrafficStats.NONE : seen.since(before), seconds);
      return pace.lastSecond;
    }
  }

  private final GatewayMeters meters;
  private final Clock clock;
  private final Map<String, LastReading> tracks = new HashMap<>();
  private final LastReading unrouted;
  private final ArrayDeque<HistoryPoint> points = new ArrayDeque<>();
  private RecentRate total = RecentRate.IDLE;
  private long sampledAt;

  TrafficHistory(GatewayMeters meters, Clock clock) {
    this.meters = meters;
    this.clock = clock;
    this.unrouted = new LastReading(meters.unrouted());
    this.sampledAt = clock.nanos();
  }

  synchronized void sampleIfDue() {
    long now = clock.nanos();
    if (now - sampledAt < DUE_NANOS) {
      return;
    }
    double seconds = (now - sampledAt) / 1e9;
    sampledAt = now;
    Map<String, RouteMeter> current = meters.routes();
    tracks.entrySet().removeIf(each -> current.get(each.getKey()) != each.getValue().meter);
    Map<String, TrafficStats> active = new HashMap<>();
    current.forEach(
        (name, meter) -> {
          TrafficStats traffic =
              tracks.computeIfAbsent(name, n -> new LastReading(meter)).advance(seconds);
          if (traffic.requests() > 0) {
            active.put(name, traffic);
          }
        });
    total =
        total.then(
            active.values().stream().reduce(unrouted.advance(seconds), TrafficStats::plus),
            seconds);
    if (points.size() == SECONDS_KEPT) {
      points.removeFirst();
    }
    points.addLast(
        new HistoryPoint(
            clock.epochMillisAt(now),
            total.lastSecond,
            busiest(active),
            active.size() <= ROUTES_KEPT));
  }

  /** Oldest first. */
  synchronized List<HistoryPoint> after(long epochMillis) {
    return points.stream().filter(point -> point.epochMillis > epochMillis).toList();
  }

  synchronized RecentRate total() {
    return total;
  }

  synchronized RecentRate of(String route) {
    LastReading track = tracks.get(route);
    return track == null ? RecentRate.IDLE : track.pace;
  }

  private static Map<String, TrafficStats> busiest(Map<String, TrafficStats> routes) {
    return routes.entrySet().stream()
        .sorted(Comparator.comparingLong(each -> -each.getValue().requests()))
        .limit(ROUTES_KEPT)
        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
