package dev.weir.forecast;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads a series from rows of a time and a value, as spreadsheets and monitoring tools save them.
 */
public final class SeriesCsv {
  private static final int MOST_MEGABYTES = 32;
  private static final int SAMPLE_ROWS = 100;
  private static final Pattern SPACES = Pattern.compile("[\\h\\x{FEFF}]");

  private record CsvRow(long line, List<String> cells) {
    String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }

    /** The first column that holds a time, or -1. */
    int timeColumn() {
      return IntStream.range(0, cells.size())
          .filter(column -> CsvTimeColumn.looksLikeTime(cells.get(column)))
          .findFirst()
          .orElse(-1);
    }
  }

  private final ZoneId zone;
  private final @Nullable String column;
  private final Consumer<String> notes;

  /**
   * @param zone the zone of times that name no offset
   * @param column the heading of the values, where several columns hold numbers
   * @param notes is told of anything that was left out or merged
   */
  public SeriesCsv(ZoneId zone, @Nullable String column, Consumer<String> notes) {
    this.zone = zone;
    this.column = column;
    this.notes = notes;
  }

  /** A reader that takes times without an offset as UTC, and keeps no notes. */
  public SeriesCsv() {
    this(ZoneOffset.UTC, null, note -> {});
  }

  public TimeSeries read(Path file) throws SeriesException {
    try (InputStream in = Files.newInputStream(file)) {
      return read(file.toString(), in);
    } catch (NoSuchFileException e) {
      throw new SeriesException(file + ": no such file");
    } catch (AccessDeniedException e) {
      throw new SeriesException(file + ": permission denied");
    } catch (IOException e) {
      throw new SeriesException(file + ": " + e.getMessage());
    }
  }

  /** Messages call the input by {@code name}. */
  public TimeSeries read(String name, InputStream in) throws SeriesException {
    String text = text(name, in);
    char separator = separator(name, text);
    List<CsvRow> rows = rows(name, text, separator, TimeStepDetector.MOST_STEPS + SAMPLE_ROWS);
    int first = 0;
    while (!isData(rows.get(first))) {
      first++;
    }
    int timeColumn = rows.get(first).timeColumn();
    CsvRow header = header(name, rows.subList(0, first), timeColumn);
    // Files that were joined repeat their header.
    List<CsvRow> data =
        rows.stream().skip(first).filter(row -> !row.cells.equals(header.cells)).toList();
    int valueColumn = valueColumn(name, header, data, timeColumn);
    List<CsvCell> timeCells = cells(name, data, timeColumn);
    long[] times = CsvTimeColumn.read(timeCells, zone);
    double[] values = CsvValueColumn.read(cells(name, data, valueColumn), separator);
    List<TimeStepDetector.TimedValue> points =
        IntStream.range(0, times.length)
            .filter(i -> !Double.isNaN(values[i]))
            .mapToObj(i -> new TimeStepDetector.TimedValue(times[i], values[i], timeCells.get(i)))
            .toList();
    if (points.isEmpty()) {
      throw new SeriesException(name + ": no row has a value.");
    }
    return TimeStepDetector.place(points, notes);
  }

  private static String text(String name, InputStream in) throws SeriesException {
    try {
      String text = new String(in.readNBytes(MOST_MEGABYTES << 20), UTF_8);
      if (in.read() >= 0) {
        throw new SeriesException("%s: is over %s MB.".formatted(name, MOST_MEGABYTES));
      }
      if (text.indexOf(0) >= 0) {
        throw new SeriesException(name + ": is not UTF-8 text. Save it as CSV in UTF-8.");
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (IOException e) {
      throw new SeriesException(name + ": " + e.getMessage());
    }
  }

  /** The one that parts most of the first rows into a time and a number. */
  private static char separator(String name, String text) throws SeriesException {
    String head = text.lines().limit(SAMPLE_ROWS).collect(Collectors.joining("\n"));
    char best = ',';
    long most = 0;
    for (char separator : ",;\t|".toCharArray()) {
      long score =
          rows(name, head, separator, SAMPLE_ROWS).stream().filter(SeriesCsv::isData).count();
      if (score > most) {
        best = separator;
        most = score;
      }
    }
    if (most == 0) {
      throw noRows(name, head);
    }
    return best;
  }

  private static SeriesException noRows(String name, String head) {
    String example = " A row looks like 2024-01-31 14:05:00,120 or 1706709900,120.";
    List<String> lines = head.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).matches("\\W*\\d.*")) {
        return new CsvCell(name, i + 1, lines.get(i))
            .problem("is not a time and a value." + example);
      }
    }
    return new SeriesException(
        name + (head.isBlank() ? ": is empty." : ": has no rows of a time and a value.") + example);
  }

  private static boolean isData(CsvRow row) {
    int time = row.timeColumn();
    return time >= 0
        && row.cells.size() > 1
        && (IntStream.range(0, row.cells.size())
                .anyMatch(i -> i != time && CsvValueColumn.looksLikeNumber(row.cell(i)))
            || time == 0);
  }

  /** The rows that are neither empty nor comments. */
  private static List<CsvRow> rows(String name, String text, char separator, int most)
      throws SeriesException {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(separator)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(true)
            .setTrailingData(true)
            .setLenientEof(true)
            .get();
    List<CsvRow> rows = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      long line = 1;
      for (CSVRecord record : parser) {
        List<String> cells =
            record.stream().map(cell -> SPACES.matcher(cell).replaceAll(" ").strip()).toList();
        if (!cells.stream().allMatch(String::isEmpty) && !cells.get(0).startsWith("# ")) {
          rows.add(new CsvRow(line, CsvTimeColumn.withClockJoined(cells)));
        }
        if (rows.size() > most) {
          throw new SeriesException(
              "%s: has over %s rows. Use a longer step, or a shorter stretch."
                  .formatted(name, TimeSeriesFormatter.number(TimeStepDetector.MOST_STEPS)));
        }
        line = parser.getCurrentLineNumber() + 1;
      }
    } catch (IOException | UncheckedIOException e) {
      throw new SeriesException(name + ": " + e.getMessage());
    }
    return rows;
  }

  /** The last row above the data, or a row of no cells. Titles may stand above it. */
  private static CsvRow header(String name, List<CsvRow> above, int timeColumn)
      throws SeriesException {
    if (above.isEmpty()) {
      return new CsvRow(0, List.of());
    }
    CsvRow last = above.get(above.size() - 1);
    if (last.cells.stream().anyMatch(CsvValueColumn::looksLikeNumber)
        && last.cell(timeColumn).matches("\\d.{3,}")) {
      throw CsvTimeColumn.notATime(new CsvCell(name, last.line, last.cell(timeColumn)));
    }
    return last;
  }

  private int valueColumn(String name, CsvRow header, List<CsvRow> data, int timeColumn)
      throws SeriesException {
    int width = header.cells.size() > 1 ? header.cells.size() : data.get(0).cells.size();
    for (CsvRow row : data) {
      if (row.cells.stream().skip(width).anyMatch(cell -> !cell.isEmpty())) {
        throw new SeriesException(
            "%s:%s: has %s fields, where the first row has %s. Put quotes around a number that has a comma."
                .formatted(name, row.line, row.cells.size(), width));
      }
    }
    List<Integer> others = IntStream.range(0, width).filter(i -> i != timeColumn).boxed().toList();
    String wanted = column == null ? "value" : column;
    for (int i : others) {
      if (header.cell(i).equalsIgnoreCase(wanted)) {
        return i;
      }
    }
    List<Integer> numeric =
        others.stream()
            .filter(i -> data.stream().anyMatch(row -> CsvValueColumn.looksLikeNumber(row.cell(i))))
            .toList();
    if (column == null && numeric.size() <= 1) {
      return numeric.isEmpty() ? others.get(0) : numeric.get(0);
    }
    String problem =
        column == null
            ? "several columns hold numbers"
            : "no column is headed " + CsvCell.quote(column);
    String choices =
        numeric.stream()
            .limit(10)
            .map(i -> CsvCell.quote(header.cell(i)))
            .collect(Collectors.joining(", "));
    throw new SeriesException(
        header.cells.isEmpty()
            ? "%s:%s: %s. Add a header, and name one column \"value\"."
                .formatted(name, data.get(0).line, problem)
            : "%s:%s: %s. Choose from %s with --column, or name one \"value\"."
                .formatted(name, header.line, problem, choices));
  }

  private static List<CsvCell> cells(String name, List<CsvRow> rows, int column) {
    return rows.stream().map(row -> new CsvCell(name, row.line, row.cell(column))).toList();
  }
}
