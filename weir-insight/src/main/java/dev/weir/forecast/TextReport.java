package dev.weir.forecast;

import java.util.ArrayList;
import java.util.List;

/** A back-test for a terminal. */
final class TextReport {
  private TextReport() {}

  static String write(Backtest test, List<String> notes) {
    Summary summary = new Summary(test);
    StringBuilder text = new StringBuilder(summary.extent()).append('\n');
    notes.forEach(note -> text.append(note).append('\n'));
    return text
        + section(summary.models())
        + section(summary.alarms())
        + section(summary.forecast())
        + "\n"
        + TextPlot.draw(test);
  }

  private static String section(Summary.Section section) {
    List<List<String>> rows = new ArrayList<>(List.of(section.heading()));
    rows.addAll(section.rows());
    String lead = "\n" + section.title() + "\n" + section.lead().indent(2);
    return section.rows().isEmpty() ? lead : lead + "\n" + table(rows, section.textColumns());
  }

  private static String table(List<List<String>> rows, int textColumns) {
    StringBuilder format = new StringBuilder();
    for (int i = 0; i < rows.get(0).size(); i++) {
      int column = i;
      int width = rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow();
      format.append(i < textColumns ? "  %-" : "  %").append(width).append('s');
    }
    StringBuilder text = new StringBuilder();
    rows.forEach(row -> text.append(format.toString().formatted(row.toArray())).append('\n'));
    return text.toString();
  }
}
