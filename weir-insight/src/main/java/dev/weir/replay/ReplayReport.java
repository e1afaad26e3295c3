package dev.weir.replay;

import static java.util.Objects.requireNonNull;

import dev.weir.log.SkippedLogLines;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a replay. Every line is skipped, allowed, refused or unrouted.
 *
 * @param policy what the report calls its policy
 * @param span null if no line was judged
 * @param flagged by {@code abuse}, the most refused first
 * @param notes what the figures leave out or may get wrong
 * @param damage a message for each log that could not be read to its end
 * @param history null unless the replay was charted
 */
public record ReplayReport(
    String policy,
    long lines,
    SkippedLogLines skipped,
    long unrouted,
    @Nullable LogTimeRange span,
    List<RouteRow> routes,
    List<LimitRow> limits,
    List<BreakerRow> breakers,
    List<FallbackRow> fallbacks,
    List<RefusedClientRow> mostRefused,
    List<FlaggedClients.FlaggedClientRow> flagged,
    List<String> notes,
    List<String> damage,
    @Nullable PolicyComparison comparison,
    @Nullable ReplayTimeline history) {

  public record LogTimeRange(Instant first, Instant last) {}

  /**
   * One route's requests.
   *
   * @param delayed those of the allowed that were held first
   * @param refused by a limit or by its breaker
   * @param shadowRefused those of the allowed that a limit in shadow would have refused
   */
  public record RouteRow(
      String name, long allowed, long delayed, long refused, long shadowRefused) {}

  /**
   * What one limit said; in shadow, what it would have. Each limit that a request is over counts
   * it.
   *
   * @param delayed those of the allowed that it held first
   */
  public record LimitRow(String name, boolean shadow, long allowed, long delayed, long refused) {}

  /**
   * One route's breaker.
   *
   * @param opened each time counts, also after a failed probe
   * @param refused the requests that it turned away, whether or not they met a fallback
   * @param spells how often it went from closed to open
   */
  public record BreakerRow(
      String route, long opened, long refused, long spells, List<OpenPeriod> firstSpells) {}

  /**
   * The time from a breaker's opening until it closed.
   *
   * @param to null if it never did
   * @param opened once, and once more for each probe that failed
   */
  public record OpenPeriod(Instant from, @Nullable Instant to, String cause, long opened) {}

  /**
   * The requests for which a route's fallbacks would have been tried.
   *
   * @param whileOpen those of the refused
   * @param afterFailure those of the allowed
   * @param firstLines each as {@code FILE:LINE}
   */
  public record FallbackRow(
      String route, long whileOpen, long afterFailure, List<String> firstLines) {}

  public record RefusedClientRow(String client, String limit, boolean shadow, long refused) {}

  /** The sums over all routes. */
  public RouteRow total() {
    return new RouteRow(
        "",
        routes.stream().mapToLong(RouteRow::allowed).sum(),
        routes.stream().mapToLong(RouteRow::delayed).sum(),
        routes.stream().mapToLong(RouteRow::refused).sum(),
        routes.stream().mapToLong(RouteRow::shadowRefused).sum());
  }

  /** The lines that this policy did not judge. {@link #skipped} is of the first of two policies. */
  long undecided() {
    RouteRow total = total();
    return lines - total.allowed - total.refused - unrouted;
  }

  /** Only for a replay that was charted. */
  public String toHtml() {
    return ReplayHtmlReport.write(this, requireNonNull(history, "The replay was not charted"));
  }

  public String toText() {
    return new ReplayTextReport(this).toString();
  }

  public String toJson() {
    return ReplayJsonReport.write(this);
  }
}
