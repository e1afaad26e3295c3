package dev.weir.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table of requests and verdicts, which every door must agree with. Start a fake clock at
 * {@link #START}, and send the rows in order, each at its time. The policy trusts 127.0.0.1, so a
 * row's address can travel in {@code X-Forwarded-For}.
 */
public final class DecisionTable {
  public static final Instant START = Instant.parse("2026-03-02T10:00:00Z");

  /**
   * A request and its verdict.
   *
   * @param at since {@link #START}
   * @param target the path and query, to be sent exactly so
   * @param headers all but the host
   */
  public record Row(
      Duration at,
      String from,
      String method,
      String target,
      String host,
      Map<String, String> headers,
      ObservedDecision verdict) {}

  /**
   * What a door says.
   *
   * @param remaining its {@code X-RateLimit-Remaining}
   * @param violated the full names of the limits that refuse, which are kept sorted
   */
  public record ObservedDecision(
      int status, @Nullable String remaining, @Nullable String retryAfter, List<String> violated) {
    public ObservedDecision {
      violated = violated.stream().sorted().toList();
    }
  }

  private DecisionTable() {}

  /** The policy for a door that forwards nothing. */
  public static String policy() {
    return read("verdicts.yaml").replaceAll("(?m)^ *to: BACKEND\\R", "");
  }

  /** The policy with every route sent to this URL. */
  public static String policy(String backend) {
    return read("verdicts.yaml").replace("BACKEND", backend);
  }

  public static List<Row> rows() {
    return read("verdicts.txt")
        .lines()
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(line -> row(Stream.of(line.split("\\|", -1)).map(String::strip).toList()))
        .toList();
  }

  private static Row row(List<String> cells) {
    String[] request = cells.get(2).split(" ", 2);
    String[] header = cells.get(3).split(": ", 2);
    boolean isHost = header[0].equals("Host");
    String over = orNull(cells.get(7));
    return new Row(
        Duration.ofSeconds(Long.parseLong(cells.get(0))),
        cells.get(1),
        request[0],
        request[1],
        isHost ? header[1] : "shop.test",
        isHost || header.length == 1 ? Map.of() : Map.of(header[0], header[1]),
        new ObservedDecision(
            Integer.parseInt(cells.get(4)),
            orNull(cells.get(5)),
            orNull(cells.get(6)),
            over == null ? List.of() : List.of(over.split(" ", -1))));
  }

  private static @Nullable String orNull(String cell) {
    return cell.equals("-") ? null : cell;
  }

  private static String read(String name) {
    try (InputStream in = requireNonNull(DecisionTable.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
