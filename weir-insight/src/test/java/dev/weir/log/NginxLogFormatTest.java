package dev.weir.log;

import static dev.weir.policy.RequestAttribute.AttributeKind.COOKIE;
import static dev.weir.policy.RequestAttribute.AttributeKind.HEADER;
import static dev.weir.policy.RequestAttribute.AttributeKind.QUERY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NginxLogFormatTest {
  private static final String BASE = "$msec $remote_addr \"$request\" ";
  private static final String LINE = "1738144815.750 192.0.2.1 \"GET /a HTTP/1.1\" ";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "$msec $remote_addr \"$request\" $status $request_time",
        " ${msec} $REMOTE_ADDR \"$request\" $status $request_time\n",
        "log_format main '$msec $remote_addr \"$request\" $status $request_time';",
        "  # ours\r\n  log_format  main  escape=json\r\n '$msec $remote_addr ' # it's who\r\n"
            + "\t\"\\\"$request\\\" \"\r\n '$status $request_time'; # done\r\n",
        "main '$msec $remote_addr \"$request\" ' '$status $request_time'",
        "'$msec $remote_addr \"$request\" '\n'$status $request_time';"
      })
  void aFormatMayBeBareOrPastedFromTheConfiguration(String format) throws LogException {
    assertThat(Read.of(LINE + "404 2.500", format).summary())
        .isEqualTo("2025-01-29T10:00:13.250Z 2500000 192.0.2.1 GET /a 404 null null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          $remote_addr $request | it lacks the time ($msec, $time_iso8601 or $time_local)
          $msec $request_uri | it lacks the client's address ($remote_addr) and the request (
          main | it has no $variable
          log_format a '$msec $remote_addr $request | the quote at character 14 is never closed
          log_format a escape=xml '$msec'; | escape=xml is not one of
          log_format a '$msec'; log_format b '$msec'; | there is more after the semicolon
          $msec $remote_addr $request $status$request_time | nothing tells where $status ends
          """)
  void aFormatThatCannotServeSaysWhy(String format, String message) {
    assertThatThrownBy(() -> NginxLogFormat.parse(format))
        .hasMessageStartingWith("--log-format: " + message);
  }

  @Test
  void aFormatIsReadAtItsCapAndRefusedJustPastIt() throws LogException {
    String longest = "%-16383s|".formatted("$msec $remote_addr $request");
    assertThat(NginxLogFormat.parse(longest).layout().slots()).hasSize(3);
    assertThatThrownBy(() -> NginxLogFormat.parse(longest + "|"))
        .hasMessageContaining("than 16 KiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          $upstream_response_time $request_time $pipe | 0.100, 0.200 : 0.300 0.750 .
          $http_user_agent $status $request_time | Mozilla/5.0 (X11; a 1 b) 200 0.750
          $remote_user [$time_local] $request_time | a [b] [29/Jan/2025:10:00:15 +0000] 0.750
          $time_local $request_time | 29/Jan/2025:10:00:15 +0000 0.750
          rt=$request_time $http_x_key | rt=0.750
          "$request_time" | "0.750" and a field that was added later
          """)
  void spacesWithinAValueDoNotShiftTheOthers(String format, String rest) throws LogException {
    assertThat(Read.of(LINE + rest, BASE + format).first().durationMicros()).isEqualTo(750_000);
  }

  @ParameterizedTest
  @CsvSource({"0.004, 10:00:15", "0.499, 10:00:15", "0.500, 10:00:14", "62.100, 09:59:13"})
  void aTimeInWholeSecondsGivesAStartInWholeSeconds(String duration, String start)
      throws LogException {
    Read read =
        Read.of(
            "2025-01-29T10:00:15+00:00 ::1 GET /a HTTP/1.1 " + duration,
            "$time_iso8601 $remote_addr $request $request_time");
    assertThat(Instant.ofEpochMilli(read.first().epochMillis()))
        .hasToString("2025-01-29T" + start + "Z");
  }

  @Test
  void onlyWhatTheFormatNamesCountsAsLogged() throws LogException {
    Read read =
        Read.of(
            "1738144815.750 192.0.2.9, 192.0.2.1 GET /a b% k1 s1",
            "$msec $http_x_forwarded_for $request_method $uri% $http_x_api_key $cookie_Sid");
    assertThat(read.summary())
        .isEqualTo("2025-01-29T10:00:15.750Z -1 192.0.2.1 GET /a%20b 0 null null");
    assertThat(read.header("x-api-key")).containsExactly("k1");
    assertThat(read.header("cookie")).containsExactly("Sid=s1");
    assertThat(read.has(HEADER, "X-Api-Key") && read.has(COOKIE, "Sid")).isTrue();
    assertThat(read.has(HEADER, "X-Other") || read.has(QUERY, "q")).isFalse();
    assertThat(read.logs().allHaveDurations()).isFalse();
  }

  @Test
  void aFormatInJsonAlsoReadsLinesThatAToolHasRewritten() throws LogException {
    Read read =
        Read.of(
            "{\"s\": 404, \"r\": {\"key\": \"k1\", \"line\": \"GET \\/a HTTP\\/1.1\"}, \"t\": 1738144815.75, \"ip\": \"::1\"}",
            "{\"t\":$msec,\"ip\":\"$remote_addr\",\"r\":{\"line\":\"$request\",\"key\":\"$http_x_key\"},\"s\":$status}");
    assertThat(read.summary()).isEqualTo("2025-01-29T10:00:15.750Z -1 ::1 GET /a 404 null null");
    assertThat(read.header("x-key")).containsExactly("k1");
  }

  @Test
  void aWrongFormatIsNotHiddenByTheCommonOneAndShowsNoKey() throws LogException {
    String common = "192.0.2.1 - - [29/Jan/2025:10:00:13 +0000] \"GET /a HTTP/1.1\" 200 5";
    assertThatThrownBy(() -> Read.of(common, BASE + "$status"))
        .hasMessageContaining("a.log:1: it does not fit --log-format: 192.0.2.1");
    MergedLogs logs = Read.of("k1 " + LINE + "\nhunter2 17", "$http_x_key " + BASE).logs();
    assertThat(logs.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.OTHER_FORMAT, 1L));
    assertThat(logs.skipped().examples().get(0).excerpt()).doesNotContain("hunter2");
  }

  @Test
  void theExampleInTheManualReadsItsLine() throws Exception {
    String page = Files.readString(Path.of("../docs/reference/commands.md"));
    String directive = page.split("```nginx\n")[1].split("```")[0];
    String line = page.split("```log\n")[1].split("```")[0];
    Read read = Read.of(line, directive);
    assertThat(read.summary())
        .isEqualTo(
            "2025-01-29T10:00:13.250Z 2500000 192.0.2.1 GET /stock/42 200 shop.example curl/8");
    assertThat(read.header("x-tenant")).containsExactly("acme");
  }
}
