package dev.weir.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogSource;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.FlaggedClients;
import dev.weir.replay.ReplayDecision;
import dev.weir.replay.RequestReplayer;
import java.io.ByteArrayInputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The whole loop on generated traffic: shoppers for an hour, and one guesser of passwords. */
class AbuseReplayTest {
  private static final String GUESSER = "198.51.100.66";
  private static final String ROUTES = "routes: { all: { path: /** } }\n";
  private static final String[] PAGES = {"/", "/cart", "/search", "/about", "/items", "/help"};

  private final Map<String, Long> refused = new HashMap<>();

  /** The guesser sends five a second from minute 10 to 20, and one request at minute 50. */
  private static MergedLogs traffic(String guesser) throws Exception {
    Random random = new Random(1);
    StringBuilder log = new StringBuilder();
    for (int second = 0; second < 3600; second++) {
      String shopper = "203.0.113." + (second / 20 + random.nextInt(8));
      log.append(line(shopper, second, "GET " + PAGES[random.nextInt(PAGES.length)], 200));
      int guesses = second >= 600 && second < 1200 ? 5 : second == 3000 ? 1 : 0;
      log.append(line(guesser, second, "POST /login", 401).repeat(guesses));
    }
    var bytes = new ByteArrayInputStream(log.toString().getBytes(UTF_8));
    return new MergedLogs(List.of(new LogSource("a.log", bytes)), Set.of(), null);
  }

  private static String line(String client, int second, String request, int status) {
    return "%s - - [29/Jan/2025:10:%02d:%02d +0000] \"%s HTTP/1.1\" %d 5\n"
        .formatted(client, second / 60, second % 60, request, status);
  }

  private static Policy policy(String abuse) throws Exception {
    return PolicyLoader.load(ROUTES + abuse, "weir.yaml", name -> null).policy();
  }

  private List<FlaggedClients.FlaggedClientRow> flagged(String abuse, String guesser)
      throws Exception {
    MergedLogs logs = traffic(guesser);
    RequestReplayer judge =
        new RequestReplayer(
            policy(abuse),
            logs,
            judged -> {
              if (judged.decision() != ReplayDecision.ALLOWED) {
                refused.merge(judged.client().toString(), 1L, Long::sum);
              }
            });
    logs.forEach(judge::arrive);
    judge.drain();
    return judge.flagged().rows();
  }

  @Test
  void theGuesserIsFlaggedWithinAMinuteAndNobodyElseIsRefused() throws Exception {
    List<FlaggedClients.FlaggedClientRow> rows =
        flagged("abuse: { mode: enforce, for: 2min }", GUESSER);
    assertThat(rows).hasSize(1);
    FlaggedClients.FlaggedClientRow row = rows.get(0);
    assertThat(row.client()).isEqualTo(GUESSER);
    assertThat(row.first()).isBetween("2025-01-29T10:10:00Z", "2025-01-29T10:11:00Z");
    assertThat(row.flags()).as("judged anew after four terms").isEqualTo(2);
    assertThat(row.reason()).contains("/login");
    assertThat(row.refused()).isGreaterThan(2500);
    assertThat(refused).isEqualTo(Map.of(GUESSER, row.refused()));
  }

  @Test
  void shadowFindsExactlyWhatEnforcingWouldAndRefusesNothing() throws Exception {
    List<FlaggedClients.FlaggedClientRow> inShadow = flagged("abuse: {}", GUESSER);
    assertThat(refused).isEmpty();
    assertThat(inShadow).isNotEmpty().isEqualTo(flagged("abuse: { mode: enforce }", GUESSER));
  }

  @Test
  void aClientThatIsLoggedByNameIsListedByIt() throws Exception {
    assertThat(flagged("abuse: true", "bot.example").get(0).client()).isEqualTo("bot.example");
  }

  @Test
  void anExemptClientIsNotFlagged() throws Exception {
    assertThat(flagged("abuse: { unless: { ips: 198.51.100.0/24 } }", GUESSER)).isEmpty();
  }
}
