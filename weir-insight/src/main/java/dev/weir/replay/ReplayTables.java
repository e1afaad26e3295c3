package dev.weir.replay;

import static dev.weir.report.ReportValueFormatter.count;
import static dev.weir.report.ReportValueFormatter.format;
import static dev.weir.report.ReportValueFormatter.number;

import dev.weir.replay.PolicyComparison.ClientChange;
import dev.weir.replay.ReplayReport.BreakerRow;
import dev.weir.replay.ReplayReport.OpenPeriod;
import dev.weir.replay.ReplayReport.RouteRow;
import dev.weir.report.ReportTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** A report's tables and sentences, which its text and its page share. */
final class ReplayTables {
  private static final int SPELLS_SHOWN = 10;
  private static final int FLAGGED_SHOWN = 10;

  private ReplayTables() {}

  static String extent(ReplayReport report) {
    ReplayReport.LogTimeRange span = report.span();
    return count(report.lines(), "line")
        + (span == null ? "" : ", from %s to %s".formatted(span.first(), span.last()));
  }

  static ReportTable totals(ReplayReport report) {
    long lines = report.lines();
    RouteRow total = report.total();
    return new ReportTable(
        List.of("Lines", "count", "share"),
        List.of(
            List.of("allowed", number(total.allowed()), share(total.allowed(), lines)),
            List.of("refused", number(total.refused()), share(total.refused(), lines)),
            List.of("unrouted", number(report.unrouted()), share(report.unrouted(), lines)),
            List.of("skipped", number(report.undecided()), share(report.undecided(), lines))),
        1);
  }

  static ReportTable routes(ReplayReport report) {
    return table(
        List.of("Route", "allowed", "delayed", "refused", ""),
        1,
        report.routes(),
        route -> counts(route.name(), route.allowed(), route.delayed(), route.refused()));
  }

  static ReportTable limits(ReplayReport report, boolean shadow) {
    return table(
        shadow
            ? List.of("Limit in shadow mode", "would allow", "would delay", "would refuse", "")
            : List.of("Limit", "allowed", "delayed", "refused", ""),
        1,
        report.limits().stream().filter(limit -> limit.shadow() == shadow).toList(),
        limit -> counts(limit.name(), limit.allowed(), limit.delayed(), limit.refused()));
  }

  private static List<String> counts(String name, long allowed, long delayed, long refused) {
    return List.of(
        name, number(allowed), number(delayed), number(refused), share(refused, allowed + refused));
  }

  static ReportTable breakers(ReplayReport report) {
    return table(
        List.of("Breaker", "times opened", "refused"),
        1,
        report.breakers(),
        row -> List.of(row.route(), number(row.opened()), number(row.refused())));
  }

  static ReportTable spells(ReplayReport report) {
    List<List<String>> rows = new ArrayList<>();
    for (BreakerRow breaker : report.breakers()) {
      for (OpenPeriod spell : breaker.firstSpells().stream().limit(SPELLS_SHOWN).toList()) {
        rows.add(
            List.of(
                breaker.route(),
                spell.from().toString(),
                spell.to() == null ? "the log's end" : spell.to().toString(),
                spell.cause(),
                number(spell.opened() - 1)));
      }
      if (breaker.spells() > SPELLS_SHOWN) {
        String more = "and " + number(breaker.spells() - SPELLS_SHOWN) + " more";
        rows.add(List.of(breaker.route(), more, "", "", ""));
      }
    }
    return new ReportTable(List.of("Open", "from", "until", "because", "failed probes"), rows, 4);
  }

  static ReportTable fallbacks(ReplayReport report) {
    return table(
        List.of("Reached a fallback", "first at", "while open", "after a failure"),
        2,
        report.fallbacks(),
        row ->
            List.of(
                row.route(),
                row.firstLines().isEmpty() ? "" : row.firstLines().get(0),
                number(row.whileOpen()),
                number(row.afterFailure())));
  }

  static ReportTable clients(ReplayReport report) {
    return table(
        List.of("Most refused", "by", "times"),
        2,
        report.mostRefused(),
        row -> List.of(row.client(), refuser(row), number(row.refused())));
  }

  static String refuser(ReplayReport.RefusedClientRow row) {
    return row.limit() + (row.shadow() ? " (shadow)" : "");
  }

  /** Reasons are too long for a table's cells. */
  static List<String> flagged(ReplayReport report) {
    List<String> items = new ArrayList<>();
    for (FlaggedClients.FlaggedClientRow row :
        report.flagged().stream().limit(FLAGGED_SHOWN).toList()) {
      items.add(
          "%s at %s (%s, %s over the limit): %s"
              .formatted(
                  row.client(),
                  row.first(),
                  count(row.flags(), "flag"),
                  count(row.refused(), "request"),
                  row.reason()));
    }
    if (report.flagged().size() > FLAGGED_SHOWN) {
      items.add("and " + number(report.flagged().size() - FLAGGED_SHOWN) + " more");
    }
    return items;
  }

  static String change(ReplayReport report, PolicyComparison comparison) {
    return "Going from %s to %s".formatted(comparison.other().policy(), report.policy());
  }

  /** What gained and lost mean, with both policies named in each. */
  static List<String> gainsAndLosses(ReplayReport report, PolicyComparison comparison) {
    String before = comparison.other().policy();
    return List.of(
        "gained: %s that %s allows and %s does not; %s better off"
            .formatted(
                count(comparison.gained(), "request"),
                report.policy(),
                before,
                count(comparison.gainers().count(), "client")),
        "lost: %s that %s allows and %s does not; %s worse off"
            .formatted(
                count(comparison.lost(), "request"),
                before,
                report.policy(),
                count(comparison.losers().count(), "client")));
  }

  static ReportTable sideBySide(ReplayReport report, PolicyComparison comparison) {
    ReplayReport other = comparison.other();
    List<List<String>> rows = new ArrayList<>();
    rows.add(both("allowed", other, report, each -> each.total().allowed()));
    rows.add(both("refused", other, report, each -> each.total().refused()));
    rows.add(both("unrouted", other, report, ReplayReport::unrouted));
    rows.add(both("skipped", other, report, ReplayReport::undecided));
    if (other.total().delayed() + report.total().delayed() > 0) {
      rows.add(both("allowed after a wait", other, report, each -> each.total().delayed()));
    }
    if (other.total().shadowRefused() + report.total().shadowRefused() > 0) {
      rows.add(
          both("refused only in shadow mode", other, report, each -> each.total().shadowRefused()));
    }
    return new ReportTable(List.of("Lines", other.policy(), report.policy(), "change"), rows, 1);
  }

  private static List<String> both(
      String label, ReplayReport before, ReplayReport after, ToLongFunction<ReplayReport> figure) {
    long from = figure.applyAsLong(before);
    long to = figure.applyAsLong(after);
    return List.of(label, number(from), number(to), signed(to - from));
  }

  static ReportTable routeChanges(ReplayReport report, PolicyComparison comparison) {
    return table(
        List.of("Allowed on route", comparison.other().policy(), report.policy(), "gained", "lost"),
        1,
        comparison.routes().stream().filter(row -> row.gained() + row.lost() > 0).toList(),
        row ->
            List.of(
                row.route(),
                number(row.allowedBefore()),
                number(row.allowedAfter()),
                number(row.gained()),
                number(row.lost())));
  }

  static ReportTable clientChanges(String heading, List<ClientChange> clients) {
    return table(
        List.of(heading, "gained", "lost", "net"),
        1,
        clients,
        row -> List.of(row.client(), number(row.gained()), number(row.lost()), signed(row.net())));
  }

  /** With a comparison, a note that holds for only one of the policies names it. */
  static List<String> notes(ReplayReport report) {
    PolicyComparison comparison = report.comparison();
    if (comparison == null) {
      return report.notes();
    }
    ReplayReport other = comparison.other();
    List<String> notes = new ArrayList<>();
    for (String note : report.notes()) {
      notes.add((other.notes().contains(note) ? "both" : report.policy()) + ": " + note);
    }
    other.notes().stream()
        .filter(note -> !report.notes().contains(note))
        .forEach(note -> notes.add(other.policy() + ": " + note));
    notes.addAll(comparison.notes());
    if (other.total().shadowRefused() + report.total().shadowRefused() > 0) {
      notes.add("a limit in shadow mode refuses nothing, so nobody gains or loses by it");
    }
    return notes;
  }

  private static <T> ReportTable table(
      List<String> heading, int textColumns, List<T> rows, Function<T, List<String>> cells) {
    return new ReportTable(heading, rows.stream().map(cells).toList(), textColumns);
  }

  private static String signed(long change) {
    return (change > 0 ? "+" : "") + number(change);
  }

  static String share(long part, long whole) {
    return part == 0 ? "" : format("%.1f%%", 100.0 * part / whole);
  }
}
