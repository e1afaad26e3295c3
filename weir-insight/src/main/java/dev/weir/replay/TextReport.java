package dev.weir.replay;

import dev.weir.log.SkippedLines;
import dev.weir.report.Table;
import dev.weir.report.Words;

/** A report for a terminal. */
final class TextReport {
  private final StringBuilder text = new StringBuilder();

  TextReport(Report report) {
    Comparison comparison = report.comparison();
    text.append(comparison == null ? "" : "Under " + report.policy() + ": ");
    text.append(Tables.extent(report)).append('\n');
    text.append(Tables.totals(report).indented().rowsToText());
    section(Tables.routes(report));
    section(Tables.limits(report, false));
    section(Tables.limits(report, true));
    section(Tables.breakers(report));
    section(Tables.spells(report));
    section(Tables.fallbacks(report));
    section(Tables.callers(report));
    text.append(Words.list("Flagged", Tables.flagged(report)));
    skipped(report.skipped());
    if (comparison != null) {
      text.append(
          Words.list(Tables.change(report, comparison), Tables.gainsAndLosses(report, comparison)));
      section(Tables.sideBySide(report, comparison));
      section(Tables.routeChanges(report, comparison));
      section(Tables.callerChanges("Who gains", comparison.gainers().most()));
      section(Tables.callerChanges("Who loses", comparison.losers().most()));
    }
    text.append(Words.list("Notes", Tables.notes(report)));
  }

  private void skipped(SkippedLines skipped) {
    skipped
        .counts()
        .forEach(
            (skip, count) -> {
              text.append("\nSkipped %s: %s\n".formatted(Words.number(count), skip.cause()));
              for (SkippedLines.Example example : skipped.examples()) {
                if (example.skip() == skip) {
                  text.append(
                      "  %s:%s: %s\n".formatted(example.file(), example.line(), example.excerpt()));
                }
              }
            });
  }

  private void section(Table table) {
    if (!table.rows().isEmpty()) {
      text.append('\n').append(table.indented().toText());
    }
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
