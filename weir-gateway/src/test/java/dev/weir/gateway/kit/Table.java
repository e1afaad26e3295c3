package dev.weir.gateway.kit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.testkit.DecisionTable;
import dev.weir.testkit.DecisionTable.ObservedDecision;
import dev.weir.testkit.DecisionTable.Row;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Passes the table of verdicts through a door that answers as HTTP does. */
public final class Table {
  private Table() {}

  public static void passThrough(FakeClock clock, Function<Row, Message> door) {
    Duration now = Duration.ZERO;
    for (Row row : DecisionTable.rows()) {
      clock.advance(row.at().minus(now));
      now = row.at();
      assertThat(verdict(door.apply(row))).as("%s", row).isEqualTo(row.verdict());
    }
  }

  /** The row's own headers, its address, and these. */
  public static String[] fields(Row row, String... more) {
    return Stream.concat(
            row.headers().entrySet().stream().map(line -> line.getKey() + ": " + line.getValue()),
            Stream.concat(Stream.of("X-Forwarded-For: " + row.from()), Stream.of(more)))
        .toArray(String[]::new);
  }

  private static ObservedDecision verdict(Message answer) {
    return new ObservedDecision(
        answer.status(),
        answer.header("X-RateLimit-Remaining"),
        answer.header("Retry-After"),
        answer.status() == 429
            ? answer.json().get("violated-policies").valueStream().map(JsonNode::asString).toList()
            : List.of());
  }
}
