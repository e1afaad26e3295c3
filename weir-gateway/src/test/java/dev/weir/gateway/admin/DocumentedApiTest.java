package dev.weir.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.abuse.FlaggedClient;
import dev.weir.gateway.kit.Program;
import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Runs the page's commands against its policy, and holds the answers to the shapes that it shows.
 */
class DocumentedApiTest extends AdminFixture {
  private static final Pattern BLOCK = Pattern.compile("```(\\w+)\n(.*?)```", Pattern.DOTALL);

  /** Serves the page's policy with these lines added, and gives the blocks between two headings. */
  private List<MatchResult> startFrom(String first, String next, String more) throws IOException {
    String page = Files.readString(Path.of("../docs/reference/admin-api.md"));
    start(
        page.split("```(yaml)?\n")[1]
                .replace(":9901", ":0")
                .replace("${ADMIN_TOKEN}", TOKEN)
                .replace("http://127.0.0.1:9000", backend.url())
            + more);
    return BLOCK
        .matcher(page.substring(page.indexOf(first), page.indexOf(next)))
        .results()
        .toList();
  }

  @Test
  void eachCommandWorksAndAnswersInTheShapeThatFollowsIt() throws IOException {
    List<MatchResult> blocks =
        startFrom(
            "## Status",
            "## Abuse flags",
            "store: { redis: '%s', timeout: 10s }".formatted(closing(Redis.start()).url()));
    gateway.describePolicyWith(() -> new PolicyStatus("weir.yaml", 3L, true, "bad", 1));
    statuses(101, "GET /");
    ok("PUT /api/routes/api/breaker", "\"open\"");
    clock.advance(Duration.ofSeconds(1));
    Await.until("a second is sampled", () -> !status().at("/total/latency_ms").isNull());
    assertThat(answersCompared(blocks)).isEqualTo(3);
  }

  @Test
  void soDoThoseForFlags() throws IOException {
    List<MatchResult> blocks = startFrom("## Abuse flags", "## Policy", "abuse: {}");
    gateway
        .engine()
        .flags()
        .raise(Map.of(FlaggedClient.parse("198.51.100.66"), "why"), clock.nanos());
    assertThat(answersCompared(blocks)).isEqualTo(1);
    assertThat(status().at("/abuse/matched").asInt()).isZero();
  }

  private int answersCompared(List<MatchResult> blocks) {
    JsonNode firstAnswer = null;
    int compared = 0;
    for (MatchResult block : blocks) {
      if (block.group(1).equals("sh")) {
        firstAnswer = block.group(2).lines().map(this::run).toList().get(0);
      } else if (block.group(1).equals("json")) {
        assertSameShape(JsonMapper.shared().readTree(block.group(2)), firstAnswer, "");
        compared++;
      }
    }
    return compared;
  }

  private JsonNode run(String command) {
    String script =
        command
            .replace(":9901", ":" + gateway.adminAddress().port())
            .replaceFirst("^curl", "curl -q -fsS -m20 --noproxy '*'");
    Program curl = Program.run(List.of("env", "ADMIN_TOKEN=" + TOKEN, "sh", "-c", script));
    assertThat(curl.exit()).as(command + ": " + curl.output()).isZero();
    return JsonMapper.shared().readTree(curl.output());
  }

  private static void assertSameShape(JsonNode shown, JsonNode real, String place) {
    if (real.isNull() && place.matches(".*/0/(group|expires_at)")) {
      return;
    }
    assertThat(real.getNodeType()).as(place).isEqualTo(shown.getNodeType());
    if (shown.isObject()) {
      assertThat(real.propertyNames()).as(place).containsExactlyElementsOf(shown.propertyNames());
      shown.forEachEntry((name, part) -> assertSameShape(part, real.get(name), place + "/" + name));
    } else if (shown.isArray()) {
      assertSameShape(shown.path(0), real.path(0), place + "/0");
    }
  }
}
