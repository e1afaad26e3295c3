package dev.weir.forecast;

import dev.weir.request.Latin1Text;

/** The text of one field of a CSV file, with its place for messages. */
record CsvCell(String file, long line, String text) {
  private static final int MOST_SHOWN = 40;

  /** A message that begins with the place and the text, and goes on with the cause. */
  SeriesException problem(String cause) {
    return new SeriesException("%s:%s: %s %s".formatted(file, line, quote(text), cause));
  }

  /** Short, and safe for a terminal. */
  static String quote(String text) {
    String shown = text.length() > MOST_SHOWN ? text.substring(0, MOST_SHOWN) + "..." : text;
    return "\"" + Latin1Text.printable(shown) + "\"";
  }
}
