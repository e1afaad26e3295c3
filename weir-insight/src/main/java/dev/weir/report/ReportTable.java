package dev.weir.report;

import java.util.ArrayList;
import java.util.List;

/**
 * Cells for a terminal or a page.
 *
 * @param textColumns how many of the first columns are text, set left; the others are set right
 */
public record ReportTable(List<String> heading, List<List<String>> rows, int textColumns) {
  /** The heading and the rows, in aligned columns. */
  public String toText() {
    List<List<String>> all = new ArrayList<>(List.of(heading));
    all.addAll(rows);
    return align(all);
  }

  /** The same without the heading. */
  public String rowsToText() {
    return align(rows);
  }

  /** With each row set in from the heading. */
  public ReportTable indented() {
    List<List<String>> indented = new ArrayList<>();
    for (List<String> row : rows) {
      List<String> cells = new ArrayList<>(row);
      cells.set(0, "  " + cells.get(0));
      indented.add(cells);
    }
    return new ReportTable(heading, indented, textColumns);
  }

  private String align(List<List<String>> lines) {
    int[] widths = new int[heading.size()];
    for (List<String> cells : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], cells.get(i).length());
      }
    }
    StringBuilder text = new StringBuilder();
    for (List<String> cells : lines) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - cells.get(i).length());
        line.append(i < textColumns ? cells.get(i) + padding : padding + cells.get(i)).append("  ");
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
