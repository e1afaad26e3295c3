package dev.weir.replay;

import dev.weir.log.SkippedLines;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A report for people: totals, then routes, limits, callers, skipped lines and notes. */
final class TextReport {
  private final StringBuilder text = new StringBuilder();

  TextReport(Report report) {
    totals(report);
    routes(report.routes());
    limits(report.limits(), false, "Limit", "allowed", "delayed", "refused", "");
    limits(
        report.limits(), true, "Limit in shadow", "would allow", "would delay", "would refuse", "");
    callers(report.mostRefused());
    skipped(report.skipped());
    if (!report.notes().isEmpty()) {
      text.append("\nNotes\n");
      report.notes().forEach(note -> text.append("  - ").append(note).append('\n'));
    }
  }

  private void totals(Report report) {
    long lines = report.lines();
    text.append(number(lines)).append(lines == 1 ? " line" : " lines");
    if (report.span() != null) {
      text.append(", from %s to %s".formatted(report.span().first(), report.span().last()));
    }
    text.append('\n');
    Report.RouteRow total = report.total();
    table(
        List.of(
            List.of("  allowed", number(total.allowed()), share(total.allowed(), lines)),
            List.of("  refused", number(total.refused()), share(total.refused(), lines)),
            List.of("  unrouted", number(report.unrouted()), share(report.unrouted(), lines)),
            List.of(
                "  skipped",
                number(report.skipped().total()),
                share(report.skipped().total(), lines))),
        1);
  }

  private void routes(List<Report.RouteRow> routes) {
    List<List<String>> rows = new ArrayList<>();
    for (Report.RouteRow route : routes) {
      rows.add(counts(route.name(), route.allowed(), route.delayed(), route.refused()));
    }
    section(List.of("Route", "allowed", "delayed", "refused", ""), rows, 1);
  }

  private void limits(List<Report.LimitRow> limits, boolean shadow, String... heading) {
    List<List<String>> rows =
        limits.stream()
            .filter(limit -> limit.shadow() == shadow)
            .map(limit -> counts(limit.name(), limit.allowed(), limit.delayed(), limit.refused()))
            .toList();
    section(List.of(heading), rows, 1);
  }

  private static List<String> counts(String name, long allowed, long delayed, long refused) {
    return List.of(
        "  " + name,
        number(allowed),
        number(delayed),
        number(refused),
        share(refused, allowed + refused));
  }

  private void callers(List<Report.CallerRow> callers) {
    List<List<String>> rows = new ArrayList<>();
    for (Report.CallerRow caller : callers) {
      String limit = caller.limit() + (caller.shadow() ? " (shadow)" : "");
      rows.add(List.of("  " + caller.caller(), limit, number(caller.refused())));
    }
    section(List.of("Most refused", "by", "times"), rows, 2);
  }

  private void skipped(SkippedLines skipped) {
    skipped
        .counts()
        .forEach(
            (skip, count) -> {
              text.append("\nSkipped %s: %s\n".formatted(number(count), skip.cause()));
              for (SkippedLines.Example example : skipped.examples()) {
                if (example.skip() == skip) {
                  text.append(
                      "  %s:%s: %s\n".formatted(example.file(), example.line(), example.excerpt()));
                }
              }
            });
  }

  private void section(List<String> heading, List<List<String>> rows, int textColumns) {
    if (!rows.isEmpty()) {
      List<List<String>> all = new ArrayList<>(List.of(heading));
      all.addAll(rows);
      text.append('\n');
      table(all, textColumns);
    }
  }

  /** The first columns are text, set left; the others are numbers, set right. */
  private void table(List<List<String>> rows, int textColumns) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - row.get(i).length());
        line.append(i < textColumns ? row.get(i) + padding : padding + row.get(i)).append("  ");
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
  }

  private static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  private static String share(long part, long whole) {
    return part == 0 ? "" : String.format(Locale.ROOT, "%.1f%%", 100.0 * part / whole);
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
