package dev.weir.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MergedLogsTest {
  private static final String TIME = "[29/Jan/2025:10:00:13 +0000]";
  private static final String GOOD = "192.0.2.1 - - " + TIME + " \"GET /a HTTP/1.1\" 200 5";

  private final List<LogEntry> entries = new ArrayList<>();

  private MergedLogs read(LogSource... sources) throws LogException {
    MergedLogs logs = new MergedLogs(List.of(sources), EnumSet.allOf(LogField.class), null);
    entries.clear();
    logs.forEach(entries::add);
    return logs;
  }

  private MergedLogs read(String text) throws LogException {
    return read(source("a.log", text.getBytes(ISO_8859_1)));
  }

  private static LogSource source(String name, byte[] bytes) {
    return new LogSource(name, new ByteArrayInputStream(bytes));
  }

  private static String at(long second, String target) {
    return "192.0.2.1 - - [%s] \"GET %s HTTP/1.1\" 200 5\n"
        .formatted(Instant.ofEpochSecond(1_700_000_000 + second), target);
  }

  private static String seconds(int from, int to) {
    return IntStream.range(from, to).mapToObj(i -> at(i, "/")).collect(Collectors.joining());
  }

  private static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(ISO_8859_1));
    }
    return bytes.toByteArray();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          192.0.2.1 - - T "GET /a HTTP/1.1" 200 5 | 192.0.2.1 GET /a 200 null null null null
          192.0.2.1 - jo [x] bloggs T "POST /a HTTP/2.0" 401 - | 192.0.2.1 POST /a 401 null null null null
          192.0.2.1 - "" T "GET /a" 499 0 | 192.0.2.1 GET /a 0 null null null null
          192.0.2.1 - a] \\"b T "GET /a HTTP/1.0" - - | 192.0.2.1 GET /a 0 null null null null
          2001:DB8::1 - - T "GET /a HTTP/3" 200 5 "-" "curl" | 2001:db8::1 GET /a 200 null null curl null
          a.example:443 192.0.2.1 - - T "GET /a HTTP/1.1" 200 5 | 192.0.2.1 GET /a 200 a.example:443 null null null
          10.0.0.5:80 192.0.2.1 - - T "GET /a HTTP/1.1" 200 5 | 192.0.2.1 GET /a 200 10.0.0.5:80 null null null
          192.0.2.1 - - T "GET http://b.example/a?b HTTP/1.1" 200 5 | 192.0.2.1 GET /a?b 200 b.example null null null
          192.0.2.1 - - T "GET /\\x22\\x5C HTTP/1.1" 200 5 "r" "\\x22" | 192.0.2.1 GET /"\\ 200 null r " null
          192.0.2.1 - - T "GET /\\"\\\\ HTTP/1.1" 200 5 "r\\\\" "a\\"b" | 192.0.2.1 GET /"\\ 200 null r\\ a"b null
          192.0.2.1 - - T "GET /a HTTP/1.1" 200 5 "-" "-" "::1, 10.0.0.1" 0.1 | 192.0.2.1 GET /a 200 null null null ::1, 10.0.0.1
          192.0.2.1 - - T "GET /a HTTP/1.1" 200 5 "-" "u" "2.75" rt=1 | 192.0.2.1 GET /a 200 null null u null
          """)
  void readsWhatNginxAndApacheWrite(String line, String expected) throws LogException {
    read(line.replace(" T ", " " + TIME + " "));
    LogEntry e = entries.get(0);
    assertThat(
            "%s %s %s %s %s %s %s %s"
                .formatted(
                    e.peer(),
                    e.method(),
                    e.target(),
                    e.status(),
                    e.host(),
                    e.referer(),
                    e.userAgent(),
                    e.forwardedFor()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "29/Jan/2025:10:00:13 +0000, 2025-01-29T10:00:13Z",
    "29/SEP/2025:00:00:13 +0530, 2025-09-28T18:30:13Z",
    "29/Feb/2024:23:59:59.1234 -0800, 2024-03-01T07:59:59.123Z",
    "2025-01-29T10:00:13+01:00, 2025-01-29T09:00:13Z"
  })
  void timesCarryTheirZone(String logged, Instant time) throws LogException {
    read(GOOD.replace(TIME, "[" + logged + "]"));
    assertThat(entries.get(0).epochMillis()).isEqualTo(time.toEpochMilli());
  }

  @ParameterizedTest
  @CsvSource({
    "GET /a HTTP/1.1, -, NO_REQUEST",
    "GET /a HTTP/1.1, \\x16\\x03\\x01, NO_REQUEST",
    "GET /a HTTP/1.1, t3 12.1.2, NO_REQUEST",
    "29/Jan, 30/Feb, BAD_TIME",
    "' +0000', '', BAD_TIME",
    "2025, 9999, BAD_TIME",
    "192.0.2.1, 192.0.2.999, NO_ADDRESS",
    "192.0.2.1, '192.0.2.1, 10.0.0.1', NO_ADDRESS",
    "'\" 200 5', '', CUT_SHORT",
    "200 5, 200 5 \"-\" \"Mozi, CUT_SHORT",
    "200, OK, NO_STATUS",
    "\", '', NOT_A_LOG_LINE",
    "192, '\033[32m192', DECORATED",
    "' ', '\302\240', DECORATED"
  })
  void aBadLineIsCountedAndShownWithItsCause(String part, String fault, LogLineSkipReason cause)
      throws LogException {
    MergedLogs logs = read(GOOD + "\n\n" + GOOD.replace(part, fault) + "\n" + GOOD);
    assertThat(entries).hasSize(2);
    assertThat(logs.lines()).isEqualTo(3);
    assertThat(logs.skipped().examples())
        .singleElement()
        .matches(e -> e.line() == 3 && e.skip() == cause && e.excerpt().matches("[ -~]*"));
  }

  @Test
  void aShownLineStopsBeforeItsQuery() throws LogException {
    MergedLogs logs = read(GOOD + "\n\007/a?token=hunter2");
    assertThat(logs.skipped().examples().get(0).excerpt()).isEqualTo("\\x07/a?...");
  }

  @Test
  void clientsLoggedByNameStayApart() throws LogException {
    read(GOOD.replace("192.0.2.1", "a.example") + "\n" + GOOD.replace("192.0.2.1", "b.example"));
    assertThat(entries).extracting(LogEntry::peerName).containsExactly("a.example", "b.example");
    assertThat(entries.get(0).peer().high()).isNotEqualTo(entries.get(1).peer().high());
  }

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r", " \n\t", "\n\357\273\277"})
  void anyLineEndingWorksEvenOneByteAtATime(String ending) throws LogException {
    InputStream slow =
        new ByteArrayInputStream((GOOD + ending + GOOD + ending + GOOD).getBytes(ISO_8859_1)) {
          @Override
          public synchronized int read(byte[] buffer, int offset, int length) {
            return super.read(buffer, offset, Math.min(length, 1));
          }
        };
    assertThat(read(new LogSource("a", slow)).lines()).isEqualTo(3);
    assertThat(entries).extracting(LogEntry::line).containsExactly(1L, 2L, 3L);
  }

  @Test
  void anOverlongLineIsSkippedWithoutLosingItsNeighbours() throws LogException {
    String longest =
        GOOD.replace("/a", "/a" + "a".repeat(LogLineReader.MAX_LENGTH - GOOD.length()));
    MergedLogs logs = read(longest + "\n" + longest + "0\n" + GOOD + "\n" + "x".repeat(1_000_000));
    assertThat(entries).extracting(LogEntry::line).containsExactly(1L, 3L);
    assertThat(logs.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.TOO_LONG, 2L));
  }

  @Test
  void everyMemberOfAPipedGzipIsRead() throws Exception {
    InputStream pipe =
        new SequenceInputStream(
            new ByteArrayInputStream(gzip(seconds(0, 2))),
            new ByteArrayInputStream(gzip(seconds(2, 5))));
    assertThat(read(new LogSource("stdin", pipe)).damage()).isEmpty();
    assertThat(entries).hasSize(5);
  }

  @Test
  void aTruncatedGzipGivesWhatItHasAndSaysSo() throws Exception {
    byte[] whole = gzip(seconds(0, 5000));
    MergedLogs logs = read(source("a.gz", Arrays.copyOf(whole, whole.length / 2)));
    assertThat(entries).hasSizeBetween(1000, 4000);
    assertThat(logs.damage())
        .containsExactly(
            "a.gz: cannot be read past line " + entries.size() + ": the gzip data is truncated");
  }

  @Test
  void aFileWithNoLogLineIsAnErrorButAnEmptyOneIsNot() throws LogException {
    assertThat(read("\n").lines()).isZero();
    assertThatThrownBy(() -> read("{\"time\": 1}\n"))
        .hasMessageContaining("a.log: no line is in a log format that Weir knows")
        .hasMessageContaining("a.log:1: ");
    assertThatThrownBy(() -> read(source("a.log", GOOD.getBytes(UTF_16))))
        .hasMessageContaining("UTF-16");
  }

  @Test
  void aJsonArrayIsNamedHoweverItIsLaidOut() {
    String entry = "{\"time\":\"2026-03-02T10:00:00Z\",\"ip\":\"192.0.2.1\",\"path\":\"/\"}";
    for (String layout : List.of("[%s,%s]", "\n[\r\n  %s,\r\n  %s\r\n]", "[ %s,\n%s\n]", "[]")) {
      assertThatThrownBy(() -> read(layout.formatted(entry, entry)))
          .hasMessageStartingWith("a.log: it is a JSON array; give one object a line");
    }
  }

  @Property(seed = "1", tries = 3)
  void linesUpToFiveMinutesOutOfOrderInSeveralFilesComeOutStablySorted(@ForAll long seed)
      throws LogException {
    Random random = new Random(seed);
    List<LogSource> sources = new ArrayList<>();
    for (int file = 0; file < 3; file++) {
      StringBuilder text = new StringBuilder(at(file, "/") + at(file, "/"));
      for (int i = 0; i < 15_000; i++) {
        text.append(at(400 + i / 4 * (file + 1) - 300 * random.nextInt(2), "/"));
      }
      sources.add(source("log" + file, text.toString().getBytes(ISO_8859_1)));
    }
    Collections.shuffle(sources, random);
    read(sources.toArray(LogSource[]::new));
    assertThat(entries.size()).isEqualTo(45_006);
    assertThat(entries)
        .isSortedAccordingTo(
            Comparator.comparingLong(LogEntry::epochMillis)
                .thenComparing(entry -> entry.file().name())
                .thenComparingLong(LogEntry::line));
  }

  @Test
  void ofManyLogsOnlyThoseWhoseTimeHasComeAreOpenAndEachLineCountsOnce() throws LogException {
    int[] openNowAndAtMost = {0, 0};
    List<LogSource> sources = new ArrayList<>();
    for (int i = 0; i <= 50; i++) {
      String noRequest = GOOD.replace("GET /a HTTP/1.1", "-") + "\n";
      byte[] bytes =
          (noRequest + (i == 50 ? "" : seconds(i * 150, i * 150 + 150))).getBytes(ISO_8859_1);
      LogSource.StreamOpener opener =
          () -> {
            openNowAndAtMost[1] = Math.max(openNowAndAtMost[1], ++openNowAndAtMost[0]);
            return new ByteArrayInputStream(bytes) {
              @Override
              public void close() {
                openNowAndAtMost[0]--;
              }
            };
          };
      sources.add(0, new LogSource("log" + i, opener, true));
    }
    MergedLogs logs = read(sources.toArray(LogSource[]::new));
    assertThat(entries)
        .hasSize(7500)
        .isSortedAccordingTo(Comparator.comparingLong(LogEntry::epochMillis));
    assertThat(logs.lines()).isEqualTo(7551);
    assertThat(logs.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.NO_REQUEST, 51L));
    assertThat(openNowAndAtMost).containsExactly(0, 1);
  }

  @Test
  void jsonThatIsSpreadOverLinesIsNamed() {
    assertThatThrownBy(() -> read("{\n  \"ts\": 1\n}\n")).hasMessageContaining("jq -c . ");
  }

  @Test
  void pastTheCapOnWaitingLinesLessDisorderIsPutRight() throws LogException {
    assertThat(stragglersAfterMegabytes(110)).isZero();
    assertThat(stragglersAfterMegabytes(130)).isOne();
  }

  private static long stragglersAfterMegabytes(int megabytes) throws LogException {
    byte[] large = at(10, "/" + "a".repeat(1 << 16)).getBytes(ISO_8859_1);
    List<InputStream> lines = new ArrayList<>();
    for (int i = 0; i < megabytes * 16; i++) {
      lines.add(new ByteArrayInputStream(large));
    }
    lines.add(new ByteArrayInputStream(at(5, "/late").getBytes(ISO_8859_1)));
    var source = new LogSource("a.log", new SequenceInputStream(Collections.enumeration(lines)));
    MergedLogs logs = new MergedLogs(List.of(source), Set.of(), null);
    logs.forEach(entry -> {});
    return logs.skipped().total();
  }

  @Test
  void aStragglerIsSkippedAndOneWildTimeHarmsNoOtherLine() throws LogException {
    MergedLogs logs =
        read(seconds(0, 20_000) + at(5, "/late") + at(9_999_999, "/") + seconds(19_900, 20_100));
    assertThat(logs.skipped().examples())
        .containsExactly(
            new SkippedLogLines.SkippedLine("a.log", 20_001, LogLineSkipReason.LATE, "GET /late"));
    assertThat(entries.size()).isEqualTo(20_201);
  }

  @Property(seed = "2", tries = 2000)
  void noDamageToALineStopsTheReading(@ForAll long seed) throws LogException {
    Random random = new Random(seed);
    StringBuilder line = new StringBuilder(GOOD + " \"-\" \"u\" \"::1\"");
    for (int i = random.nextInt(4); i >= 0; i--) {
      int at = random.nextInt(line.length() + 1);
      line.replace(at, at + random.nextInt(30), "" + "\"\\ []x:/.1-".charAt(random.nextInt(11)));
    }
    MergedLogs logs = read(GOOD + "\n" + line + (random.nextBoolean() ? "" : "\n" + GOOD));
    assertThat(entries.size() + logs.skipped().total()).isEqualTo(logs.lines());
  }
}
