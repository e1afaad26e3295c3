package dev.weir.replay;

import dev.weir.log.SkippedLines;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a replay. Every line is skipped, allowed, refused or unrouted.
 *
 * @param span null if no line was judged
 * @param notes what the figures leave out or may get wrong
 * @param damage a message for each log that could not be read to its end
 */
public record Report(
    long lines,
    SkippedLines skipped,
    long unrouted,
    @Nullable Span span,
    List<RouteRow> routes,
    List<LimitRow> limits,
    List<CallerRow> mostRefused,
    List<String> notes,
    List<String> damage) {

  public record Span(Instant first, Instant last) {}

  /**
   * One route's requests.
   *
   * @param delayed those of the allowed that were held first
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

  public record CallerRow(String caller, String limit, boolean shadow, long refused) {}

  /** The sums over all routes. */
  public RouteRow total() {
    return new RouteRow(
        "",
        routes.stream().mapToLong(RouteRow::allowed).sum(),
        routes.stream().mapToLong(RouteRow::delayed).sum(),
        routes.stream().mapToLong(RouteRow::refused).sum(),
        routes.stream().mapToLong(RouteRow::shadowRefused).sum());
  }

  public String toText() {
    return new TextReport(this).toString();
  }

  public String toJson() {
    return JsonReport.write(this);
  }
}
