package dev.weir.replay;

import dev.weir.log.SkippedLines;
import dev.weir.replay.Tables.Table;
import java.util.ArrayList;
import java.util.List;

/** A report for a terminal. */
final class TextReport {
  private final StringBuilder text = new StringBuilder();

  TextReport(Report report) {
    Comparison comparison = report.comparison();
    text.append(comparison == null ? "" : "Under " + report.policy() + ": ");
    text.append(Tables.extent(report)).append('\n');
    align(indented(Tables.totals(report)), 1);
    section(Tables.routes(report));
    section(Tables.limits(report, false));
    section(Tables.limits(report, true));
    section(Tables.breakers(report));
    section(Tables.spells(report));
    section(Tables.fallbacks(report));
    section(Tables.callers(report));
    list("Flagged", Tables.flagged(report));
    skipped(report.skipped());
    if (comparison != null) {
      list(Tables.change(report, comparison), Tables.gainsAndLosses(report, comparison));
      section(Tables.sideBySide(report, comparison));
      section(Tables.routeChanges(report, comparison));
      section(Tables.callerChanges("Who gains", comparison.gainers().most()));
      section(Tables.callerChanges("Who loses", comparison.losers().most()));
    }
    list("Notes", Tables.notes(report));
  }

  private void skipped(SkippedLines skipped) {
    skipped
        .counts()
        .forEach(
            (skip, count) -> {
              text.append("\nSkipped %s: %s\n".formatted(Tables.number(count), skip.cause()));
              for (SkippedLines.Example example : skipped.examples()) {
                if (example.skip() == skip) {
                  text.append(
                      "  %s:%s: %s\n".formatted(example.file(), example.line(), example.excerpt()));
                }
              }
            });
  }

  private void list(String heading, List<String> items) {
    if (!items.isEmpty()) {
      text.append('\n').append(heading).append('\n');
      items.forEach(item -> text.append("  - ").append(item).append('\n'));
    }
  }

  private void section(Table table) {
    if (!table.rows().isEmpty()) {
      List<List<String>> all = new ArrayList<>(List.of(table.heading()));
      all.addAll(indented(table));
      text.append('\n');
      align(all, table.textColumns());
    }
  }

  private static List<List<String>> indented(Table table) {
    List<List<String>> rows = new ArrayList<>();
    for (List<String> row : table.rows()) {
      List<String> cells = new ArrayList<>(row);
      cells.set(0, "  " + cells.get(0));
      rows.add(cells);
    }
    return rows;
  }

  /** The first columns are text, set left; the others are numbers, set right. */
  private void align(List<List<String>> rows, int textColumns) {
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

  @Override
  public String toString() {
    return text.toString();
  }
}
