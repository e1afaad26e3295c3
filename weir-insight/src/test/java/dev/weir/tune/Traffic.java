package dev.weir.tune;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.log.LogException;
import dev.weir.log.LogField;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A generated log. Times are seconds from its start. */
final class Traffic {
  static final Instant START = Instant.parse("2025-03-03T00:00:00Z");

  private record Hit(int at, String address, String request, int status) {}

  private final List<Hit> hits = new ArrayList<>();
  private final Random random = new Random(7);
  private int clients;

  /** A new caller every 15 seconds, who asks for 4 to 12 pages within a minute. */
  Traffic visitors(int from, int to) {
    for (int start = from; start < to - 60; start += 15) {
      String address = newAddress();
      for (int pages = 4 + random.nextInt(9); pages > 0; pages--) {
        String page = "GET /shop/" + (char) ('a' + random.nextInt(26));
        hits.add(new Hit(start + random.nextInt(60), address, page, 200));
      }
    }
    return this;
  }

  /** One new caller who guesses passwords for two minutes. */
  Traffic guesser(int from, int perSecond) {
    String address = newAddress();
    for (int i = 0; i < 120 * perSecond; i++) {
      hits.add(new Hit(from + i / perSecond, address, "POST /login", 401));
    }
    return this;
  }

  /** So many requests at one instant, from so many new callers. */
  Traffic rush(int at, int people, int each) {
    for (int person = 0; person < people; person++) {
      String address = newAddress();
      for (int i = 0; i < each; i++) {
        hits.add(new Hit(at, address, "GET /shop/" + (char) ('a' + i % 26), 200));
      }
    }
    return this;
  }

  private String newAddress() {
    clients++;
    return "198.18.%d.%d".formatted(clients / 256, clients % 256);
  }

  MergedLogs logs() throws LogException {
    StringBuilder text = new StringBuilder();
    hits.sort(Comparator.comparingInt(Hit::at));
    for (Hit hit : hits) {
      text.append(
          "%s - - [%s] \"%s HTTP/1.1\" %s 0 \"-\" \"any\"\n"
              .formatted(hit.address, START.plusSeconds(hit.at), hit.request, hit.status));
    }
    var bytes = new ByteArrayInputStream(text.toString().getBytes(UTF_8));
    return new MergedLogs(
        List.of(new LogSource("generated", bytes)), Set.of(LogField.USER_AGENT), null);
  }
}
