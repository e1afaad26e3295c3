package dev.weir.forecast;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads a column of numbers. The decimal mark is settled for the whole column. */
final class CsvValueColumn {
  private static final double LARGEST = 1e30;
  private static final Set<String> MISSING =
      Set.of("", "nan", "na", "n/a", "#n/a", "null", "none", "undefined", "-", "–", "—", "\\n");
  private static final Pattern SPACED_THOUSANDS = Pattern.compile("(?<=\\d)[ '’](?=\\d{3}(?!\\d))");
  private static final Pattern WITH_POINT = number("\\.", ",");
  private static final Pattern WITH_COMMA = number(",", "\\.");

  private CsvValueColumn() {}

  private static Pattern number(String decimal, String thousands) {
    return Pattern.compile(
        "[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:%2$s\\d{3}){1,9})(?:%1$s\\d*)?|%1$s\\d+)(?:[eE][-+]?\\d+)?"
            .formatted(decimal, thousands));
  }

  static boolean looksLikeNumber(String text) {
    String plain = plain(text);
    return WITH_POINT.matcher(plain).matches() || WITH_COMMA.matcher(plain).matches();
  }

  /** NaN where a value is missing. */
  static double[] read(List<CsvCell> cells, char separator) throws SeriesException {
    boolean comma = decimalComma(cells, separator);
    double[] values = new double[cells.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = value(cells.get(i), comma);
    }
    return values;
  }

  private static boolean decimalComma(List<CsvCell> cells, char separator) throws SeriesException {
    CsvCell doubtful = null;
    for (CsvCell cell : cells) {
      String text = plain(cell.text());
      boolean comma = WITH_COMMA.matcher(text).matches();
      if (comma != WITH_POINT.matcher(text).matches()) {
        return comma;
      }
      if (comma && doubtful == null && (text.contains(",") || text.contains("."))) {
        doubtful = cell;
      }
    }
    // Where commas part the fields, the decimal mark is a point.
    if (doubtful != null && separator != ',') {
      throw doubtful.problem(
          "may have a decimal mark or a thousands mark, and no row settles it."
              + " Save the numbers without thousands marks, or with other than three decimals.");
    }
    return false;
  }

  private static double value(CsvCell cell, boolean comma) throws SeriesException {
    if (MISSING.contains(cell.text().toLowerCase(Locale.ROOT))) {
      return Double.NaN;
    }
    String text = plain(cell.text());
    if (!(comma ? WITH_COMMA : WITH_POINT).matcher(text).matches()) {
      throw cell.problem(
          looksLikeNumber(text)
              ? "has another decimal mark than the rows before it."
              : "is not a number. Write it without a unit, or leave it empty if it is not known.");
    }
    double value =
        Double.parseDouble(comma ? text.replace(".", "").replace(',', '.') : text.replace(",", ""));
    if (Math.abs(value) > LARGEST) {
      throw cell.problem("is too large: values go up to 1e30.");
    }
    return value;
  }

  private static String plain(String text) {
    return SPACED_THOUSANDS.matcher(text).replaceAll("").replace('−', '-');
  }
}
