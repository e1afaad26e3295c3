package dev.weir.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogSource;
import dev.weir.policy.Policy;
import dev.weir.testkit.DecisionTable;
import dev.weir.testkit.DecisionTable.Row;
import java.io.ByteArrayInputStream;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VerdictsTest {
  /** A report has only sums, so a row's verdict is what its line adds to those before it. */
  @Test
  void aReplayAgreesWithTheTable() throws Exception {
    Policy policy = PolicyLoader.load(DecisionTable.policy(), "weir.yaml", name -> null).policy();
    StringBuilder log = new StringBuilder();
    Map<Integer, Long> statuses = new HashMap<>(Map.of(200, 0L, 400, 0L, 429, 0L));
    Map<String, Long> refusals = new HashMap<>();
    for (Row row : DecisionTable.rows()) {
      statuses.merge(row.verdict().status(), 1L, Long::sum);
      row.verdict().violated().forEach(limit -> refusals.merge(limit, 1L, Long::sum));
      byte[] bytes = log.append(line(row)).toString().getBytes(UTF_8);
      ReplayReport report =
          Replay.run(
              policy, List.of(new LogSource("a.log", new ByteArrayInputStream(bytes))), null);
      long skipped = report.skipped().counts().values().stream().mapToLong(n -> n).sum();
      assertThat(Map.of(200, report.total().allowed(), 400, skipped, 429, report.total().refused()))
          .as("%s", row)
          .isEqualTo(statuses);
      assertThat(report.limits())
          .filteredOn(limit -> !limit.shadow())
          .as("%s", row)
          .allMatch(limit -> limit.refused() == refusals.getOrDefault(limit.name(), 0L));
      assertThat(report.notes()).noneMatch(note -> note.contains("limit ") && note.contains("out"));
    }
  }

  /** As the access log writes it, when it keeps what the policy reads. */
  private static String line(Row row) {
    String[] target = row.target().split("\\?", 2);
    String terms =
        Stream.of(target.length == 1 ? new String[0] : target[1].split("&"))
            .filter(pair -> pair.startsWith("q="))
            .map(pair -> '"' + URLDecoder.decode(pair.substring(2), UTF_8) + '"')
            .collect(joining(","));
    return """
        {"time":"%s","ip":"%s","method":"%s","host":"%s","path":"%s","status":200,\
        "outcome":"allowed","duration_ms":1,\
        "kept":{"query:q":[%s],"header:x-api-key":[%s],"header:x-user":[%s]}}
        """
        .formatted(
            DecisionTable.START.plus(row.at()),
            row.from(),
            row.method(),
            row.host(),
            target[0],
            terms,
            header(row, "X-Api-Key"),
            header(row, "X-User"));
  }

  private static String header(Row row, String name) {
    return row.headers().containsKey(name) ? '"' + row.headers().get(name) + '"' : "";
  }
}
