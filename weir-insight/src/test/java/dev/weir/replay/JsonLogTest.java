package dev.weir.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogEntry;
import dev.weir.log.LogLineSkipReason;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import java.io.ByteArrayInputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lines here are what a gateway has written, so they must stay readable. */
class JsonLogTest {
  private static final String LINE =
      """
      {"time":"2026-03-02T10:00:00.250Z","ip":"203.0.113.7","method":"GET","host":"shop.example",\
      "path":"/a","status":200,"duration_ms":12.045,"outcome":"allowed","route":"api","over":[],\
      "user_agent":"caf\\u00e9","request_id":"r1","client":"acme",\
      "keys":{"header:x-key":"#00000000000000aa"},"seed":"0000000a"}
      """;

  private static List<LogSource> source(String log) {
    return List.of(new LogSource("a.log", new ByteArrayInputStream(log.getBytes(UTF_8))));
  }

  private static ReplayReport replay(String limit, String log) throws Exception {
    String policy =
        "clients: { from: header:X-User }\n"
            + "routes: { api: { path: /a, limits: { l: { rate: 1/h, %s } } }, rest: { path: /** } }"
                .formatted(limit);
    return Replay.run(
        PolicyLoader.load(policy, "weir.yaml", name -> null).policy(), source(log), null);
  }

  @Test
  void anEntryHasItsStatusDurationAndOutcome() throws Exception {
    List<LogEntry> entries = new ArrayList<>();
    new MergedLogs(source(LINE + LINE.replace(":200", ":499")), Set.of(), null)
        .forEach(entries::add);
    assertThat(entries).extracting(LogEntry::status).containsExactly(200, LogEntry.NO_RESPONSE);
    assertThat(entries.get(0).epochMillis()).isEqualTo(1_772_445_600_250L);
    assertThat(entries.get(0).recorded().durationMicros()).isEqualTo(12_045);
    assertThat(entries.get(0).recorded().outcome()).isEqualTo("allowed");
  }

  @Test
  void eachLineIsReadInItsOwnFormatAndFaultyOnesAreCountedByCause() throws Exception {
    String log =
        "203.0.113.7 - - [02/Mar/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 200 5\n"
            + LINE
            + LINE.substring(0, 90)
            + "\n{\"a\":[1,\n"
            + LINE.strip()
            + LINE
            + "{\"timestamp\":\"2026-03-02T10:00:00.250Z\",\"decision_type\":\"reload\"}\n"
            + LINE.replace("203.0.113.7", "nobody")
            + LINE.replace("2026-03-02T10:00:00.250Z", "2026-03-02T10:00:00.250");
    ReplayReport report = replay("per: ip", log);
    assertThat(report.total().refused()).isEqualTo(1);
    assertThat(report.skipped().counts())
        .isEqualTo(
            Map.of(
                LogLineSkipReason.BAD_JSON,
                3L,
                LogLineSkipReason.OTHER_JSON,
                1L,
                LogLineSkipReason.BAD_MEMBER,
                2L));
  }

  @ParameterizedTest
  @CsvSource({
    "per: query:page, the query parameter page",
    "per: header:X-Other, the header X-Other",
    "per: header:Referer, the header Referer",
    "when: { headers: { X-Key: abc } }, the header x-key",
    "unless: { query: { v: a } }, the query parameter v"
  })
  void aRuleThatNeedsWhatWasNotLoggedIsNamedAndLeftOut(String limit, String lack) throws Exception {
    ReplayReport report = replay(limit, LINE + LINE);
    assertThat(report.total().refused()).isZero();
    assertThat(report.notes()).containsExactly("limit api/l is left out: the log lacks " + lack);
  }

  @Test
  void theUserAgentIsText() throws Exception {
    String limit = "when: { headers: { User-Agent: { regex: 'caf.' } } }";
    assertThat(replay(limit, LINE + LINE).total().refused()).isEqualTo(1);
  }

  @Test
  void aLineThatLacksItsClientIsSkippedOnlyIfItsRouteCountsClients() throws Exception {
    String nameless = LINE.replace("\"client\":\"acme\",", "");
    ReplayReport report =
        replay("per: client", LINE + nameless + nameless.replace("/a", "/b") + LINE);
    assertThat(report.skipped().counts()).isEqualTo(Map.of(LogLineSkipReason.NO_FIELD, 1L));
    assertThat(report.total().allowed()).isEqualTo(2);
  }

  @Test
  void hashesUnderDifferentSecretsAreNoted() throws Exception {
    String restarted = LINE.replace("0000000a\"}\n", "0000000b\"}\n");
    assertThat(replay("per: header:X-Key", LINE + restarted).notes())
        .anyMatch(note -> note.contains("access_log.secret"));
    assertThat(replay("per: ip", LINE + restarted).notes()).isEmpty();
  }
}
