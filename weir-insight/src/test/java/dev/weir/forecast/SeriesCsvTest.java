package dev.weir.forecast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SeriesCsvTest {
  private static final Instant START = Instant.parse("2024-01-31T14:00:00Z");
  private static final double[] VALUES = {1200.5, 7, Double.NaN, -3};

  private final List<String> notes = new ArrayList<>();

  /** In these files A, B, C and D stand for times five minutes apart. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "time,value\nA,1200.5\nB,7\nD,-3\n",
        "A,1200.5\nB,7\nD,-3",
        "\uFEFFA,1200.5\r\nB,7\r\nC,\r\nD,-3\r\n\r\n",
        "sep=;\ntime;hits\nA;1200,5\nB;7\nC;nan\nD;-3\n;\n",
        "A;1.200,5\nB;7\nD;-3",
        "A\t1\u00a0200,5\nB\t7\nC\tnull\nD\t−3",
        "\"time\",\"hits\"\n\"A\",\"1,200.5\"\n\"B\",\"7\"\n\"D\",\"-3\"",
        "hits of the shop\n\ntime , hits,\n A , 1.2005e3,\nB,7,\n# restart\nD,-3,",
        "D,-3\nA,1200.5\nB,7\nA,1200.5",
        "hits,host,time\n1200.5,web,A\n7,web,B\nhits,host,time\n-3,web,D",
        ",time,value\n0,A,1200.5\n1,B,7\n2,D,-3"
      })
  void aFileAsPeopleSaveItGivesTheSameSeries(String file) throws Exception {
    assertUsual(read(withTimes(file)));
    assertThat(notes).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "uuuu-MM-dd'T'HH:mm:ss.SSSXXX | Z",
        "uuuu-MM-dd'T'HH:mmXXX | +05:30",
        "uuuu-MM-dd HH:mm:ssX | -08:00",
        "uuuu-MM-dd HH:mm:ss Z 'CET' | +01:00",
        "uuuu/MM/dd HH:mm 'UTC' | Z",
        "dd.MM.uuuu HH:mm | Z",
        "dd/MM/uuuu HH:mm | Z",
        "uuuu-MM-dd;HH:mm:ss | Z",
        "M/d/uu h:mm a | Z",
        "dd/MMM/uuuu:HH:mm:ss Z | +02:00",
        "EEE, d MMM uuuu HH:mm:ss 'GMT' | Z",
        "MMMM d, uuuu h:mm a | Z"
      })
  void timesAreReadAsTheyAreUsuallyWritten(String pattern, String offset) throws Exception {
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).withZone(ZoneOffset.of(offset));

    assertUsual(
        read(
            "%s;1200.5\n%s;7\n%s;-3"
                .formatted(format.format(at(0)), format.format(at(1)), format.format(at(3)))));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".0", "000", "000000", "000000000"})
  void timesSince1970AreReadInAnyUnit(String zeros) throws Exception {
    assertUsual(read("1706709600_,1200.5\n1706709900_,7\n1706710500_,-3".replace("_", zeros)));
  }

  @Test
  void timesThatAreALittleEarlyOrLateFallOnTheirStep() throws Exception {
    Random random = new Random(1);
    TimeSeries series =
        read(
            IntStream.range(0, 500)
                .filter(i -> i % 50 != 7)
                .mapToObj(i -> at(i).plusMillis(random.nextInt(80_000) - 40_000) + "," + i)
                .collect(Collectors.joining("\n")));

    assertThat(series.stepMillis()).isEqualTo(300_000);
    assertThat(series.values())
        .containsExactly(
            IntStream.range(0, 500).mapToDouble(i -> i % 50 == 7 ? Double.NaN : i).toArray());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2024-03-30T12:00:00Z", "2024-10-26T12:00:00Z"})
  void theZoneUndoesDaylightSavingWhicheverWayTheRowsRun(Instant start) throws Exception {
    ZoneId berlin = ZoneId.of("Europe/Berlin");
    List<String> rows = localRows(start, berlin);
    for (int turn = 0; turn < 2; turn++) {
      TimeSeries series = read(String.join("\n", rows), berlin, null);

      assertThat(series.startMillis()).isEqualTo(start.toEpochMilli());
      assertThat(series.values())
          .containsExactly(IntStream.range(0, 48).asDoubleStream().toArray());
      Collections.reverse(rows);
    }
  }

  @Test
  void withoutTheZoneARepeatedHourIsAveragedAndNoted() throws Exception {
    List<String> rows = localRows(Instant.parse("2024-10-26T12:00:00Z"), ZoneId.of("CET"));

    assertThat(read(String.join("\n", rows)).values()).containsSequence(23, 25, 26, 28);
    assertThat(notes).singleElement().asString().contains("2 steps, first on line 25");
  }

  @Test
  void aColumnIsChosenByItsHeading() throws Exception {
    String file = withTimes("time,errors,hits\nA,0,1200.5\nB,1,7\nD,0,-3");

    assertUsual(read(file, ZoneOffset.UTC, "Hits"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'' | hits.csv: is empty",
        "time,value | hits.csv: has no rows of a time and a value",
        "time,value~45322.58,1 | hits.csv:2: \"45322.58,1\" is not a time and a value",
        "A,~B, | hits.csv: no row has a value",
        "A,1 | is the only time",
        "A,1~~B,12 req | hits.csv:3: \"12 req\" is not a number",
        "A,1~B,inf | hits.csv:2: \"inf\" is not a number",
        "A,1~B,1e999 | hits.csv:2: \"1e999\" is too large",
        "A,1~B,\u001b[2J1 | hits.csv:2: \"?[2J1\" is not a number",
        "A,1~B,2~total,3 | hits.csv:3: \"total\" is not a time",
        "2024-01-31 14h,1~B,2~C,3 | hits.csv:1: \"2024-01-31 14h\" is not a time",
        "A,1~2024-02-30 10:00,2 | hits.csv:2: \"2024-02-30 10:00\" is not a date and time that",
        "01/02/2024,1~01/03/2024,2 | hits.csv:1: \"01/02/2024\" may have the day or the month",
        "A;950~B;1.200 | hits.csv:2: \"1.200\" may have a decimal mark or a thousands mark",
        "A;1,5~B;1.5 | hits.csv:2: \"1.5\" has another decimal mark",
        "time,value~A,1~B,1,5 | hits.csv:3: has 3 fields",
        "time,x,y~A,1,2~B,1,2 | hits.csv:1: several columns hold numbers. Choose from \"x\", \"y\"",
        "A,1~A,2~B,3~B,4 | is one of 2 times with several different values",
        "A,1~B,2~C,3~D,4~2025-01-31 14:15,5 | hits.csv:5: \"2025-01-31 14:15\" comes 366d after"
      })
  void aFileThatCannotBeReadSafelyIsRefusedWithPlaceAndCause(String file, String message) {
    assertThatThrownBy(() -> read(withTimes(file.replace('~', '\n'))))
        .isInstanceOf(SeriesException.class)
        .hasMessageContaining(message);
  }

  @Test
  void aFileJustPastItsCapIsRefused() {
    assertThatThrownBy(() -> read("x".repeat((32 << 20) + 1))).hasMessageContaining("over 32 MB");
  }

  @Test
  void singleEventsAreNotASeries() {
    String file =
        new Random(1)
            .longs(300, 0, 3_600_000)
            .mapToObj(millis -> START.plusMillis(millis) + ",1")
            .collect(Collectors.joining("\n"));

    assertThatThrownBy(() -> read(file)).hasMessageContaining("keep to no regular step");
  }

  private static List<String> localRows(Instant start, ZoneId zone) {
    return IntStream.range(0, 48)
        .mapToObj(i -> start.plusSeconds(1800L * i).atZone(zone).toLocalDateTime() + "," + i)
        .collect(Collectors.toCollection(ArrayList::new));
  }

  private static Instant at(int step) {
    return START.plusSeconds(300L * step);
  }

  private static String withTimes(String file) {
    return file.replace("A", "2024-01-31 14:00:00")
        .replace("B", "2024-01-31 14:05:00")
        .replace("C", "2024-01-31 14:10:00")
        .replace("D", "2024-01-31 14:15:00");
  }

  private static void assertUsual(TimeSeries series) {
    assertThat(series.startMillis()).isEqualTo(START.toEpochMilli());
    assertThat(series.stepMillis()).isEqualTo(300_000);
    assertThat(series.values()).containsExactly(VALUES);
  }

  private TimeSeries read(String file) throws SeriesException {
    return read(file, ZoneOffset.UTC, null);
  }

  private TimeSeries read(String file, ZoneId zone, String column) throws SeriesException {
    return new SeriesCsv(zone, column, notes::add)
        .read("hits.csv", new ByteArrayInputStream(file.getBytes(UTF_8)));
  }
}
