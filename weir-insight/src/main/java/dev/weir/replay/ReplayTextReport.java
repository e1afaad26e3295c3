package dev.weir.replay;

import dev.weir.log.SkippedLogLines;
import dev.weir.report.ReportTable;
import dev.weir.report.ReportValueFormatter;

/** A report for a terminal. */
final class ReplayTextReport {
  private final StringBuilder text = new StringBuilder();

  ReplayTextReport(ReplayReport report) {
    PolicyComparison comparison = report.comparison();
    text.append(comparison == null ? "" : "Under " + report.policy() + ": ");
    text.append(ReplayTables.extent(report)).append('\n');
    text.append(ReplayTables.totals(report).indented().rowsToText());
    section(ReplayTables.routes(report));
    section(ReplayTables.limits(report, false));
    section(ReplayTables.limits(report, true));
    section(ReplayTables.breakers(report));
    section(ReplayTables.spells(report));
    section(ReplayTables.fallbacks(report));
    section(ReplayTables.clients(report));
    text.append(ReportValueFormatter.list("Flagged", ReplayTables.flagged(report)));
    skipped(report.skipped());
    if (comparison != null) {
      text.append(
          ReportValueFormatter.list(
              ReplayTables.change(report, comparison),
              ReplayTables.gainsAndLosses(report, comparison)));
      section(ReplayTables.sideBySide(report, comparison));
      section(ReplayTables.routeChanges(report, comparison));
      section(ReplayTables.clientChanges("Who gains", comparison.gainers().most()));
      section(ReplayTables.clientChanges("Who loses", comparison.losers().most()));
    }
    text.append(ReportValueFormatter.list("Notes", ReplayTables.notes(report)));
  }

  private void skipped(SkippedLogLines skipped) {
    skipped
        .counts()
        .forEach(
            (skip, count) -> {
              text.append(
                  "\nSkipped %s: %s\n".formatted(ReportValueFormatter.number(count), skip.cause()));
              for (SkippedLogLines.SkippedLine example : skipped.examples()) {
                if (example.skip() == skip) {
                  text.append(
                      "  %s:%s: %s\n".formatted(example.file(), example.line(), example.excerpt()));
                }
              }
            });
  }

  private void section(ReportTable table) {
    if (!table.rows().isEmpty()) {
      text.append('\n').append(table.indented().toText());
    }
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
