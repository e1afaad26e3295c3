package dev.weir.report;

import java.util.List;
import java.util.Locale;

/** Figures and lists as every report gives them, whatever the machine's locale. */
public final class ReportValueFormatter {
  private ReportValueFormatter() {}

  public static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }

  /** Such as {@code 12,000}. */
  public static String number(long count) {
    return format("%,d", count);
  }

  /** Such as {@code 1 client} or {@code 12,000 clients}. */
  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** A blank line, the heading and a line for each item; nothing if there is no item. */
  public static String list(String heading, List<String> items) {
    StringBuilder text = new StringBuilder();
    items.forEach(item -> text.append("  - ").append(item).append('\n'));
    return items.isEmpty() ? "" : "\n" + heading + "\n" + text;
  }
}
