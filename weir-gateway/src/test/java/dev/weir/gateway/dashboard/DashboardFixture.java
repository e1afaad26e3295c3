package dev.weir.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.source.FilePolicySource;
import dev.weir.gateway.source.PolicyReloader;
import dev.weir.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/**
 * A browser before a gateway that serves a file. After each test, the page must have asked nothing
 * of any other origin, and written nothing unforeseen to the console.
 */
abstract class DashboardFixture extends GatewayFixture {
  static final String TOKEN = "open-sesame+1";
  static final String ADMIN = "admin: { listen: 127.0.0.1:0, token: \"${TOKEN}\" }\n";
  static final String SHOP =
      ADMIN
          + """
          trusted_proxies: [127.0.0.1]
          upstreams:
            shop: { servers: [BACKEND] }
          routes:
            products:
              path: /products
              to: shop
              limits:
                per-ip: { per: ip, rate: 2/min }
            search:
              path: /search
              to: shop
              limits:
                trial: { per: ip, rate: 1/min, mode: shadow }
            stock:
              path: /stock
              to: shop
              breaker: { open_when: [{ consecutive_failures: 3 }], open_for: 1h }
              fallback:
                - respond: { json: { in_stock: null } }
          """;

  static Browser page;

  @TempDir Path folder;
  Path file;
  PolicyReloader reloader;
  String origin;
  private final List<String> foreseen = new ArrayList<>();

  @BeforeAll
  static void startBrowser() throws IOException {
    page = new Browser();
  }

  @AfterAll
  static void stopBrowser() {
    page.close();
  }

  @BeforeEach
  void startWideAndLight() {
    page.screen(1300, "light");
    backend.answering(200, "ok");
  }

  @AfterEach
  void keptToItselfWithoutComplaint() {
    // Its own port may be the next test's, and it would find this token.
    page.run("if (location.protocol === 'http:') { sessionStorage.clear(); localStorage.clear() }");
    page.driver().get("about:blank");
    List<String> console = page.console();
    assertThat(page.requests()).isNotEmpty().allMatch(url -> url.startsWith(origin + "/"));
    assertThat(console).allMatch(line -> foreseen.stream().anyMatch(line::contains));
  }

  /** The browser itself reports a failed request. */
  void foresee(String... complaints) {
    foreseen.addAll(List.of(complaints));
  }

  void serve(String policy) throws Exception {
    serveText(text(policy));
  }

  void serveText(String text) throws Exception {
    file = Files.writeString(folder.resolve("weir.yaml"), text);
    FilePolicySource source = new FilePolicySource(file, folder.resolve("state"), clock);
    reloader = closing(PolicyReloader.start(source, Map.of("TOKEN", TOKEN)::get, clock, null));
    gateway = reloader.gateway();
    origin = "http://127.0.0.1:" + gateway.adminAddress().port();
  }

  void open(String place) {
    page.driver().get(origin + "/#/" + place);
  }

  void openUnlocked(String place) {
    page.driver().get(origin + "/#token=" + TOKEN);
    page.seesIn(".tools", "Live", "Lock");
    open(place);
  }

  List<Integer> from(String caller, int times, String path) {
    return statuses(times, "GET " + path, "X-Forwarded-For: " + caller);
  }

  /** Moves the clock on until the history holds all that has been answered. */
  void tick() {
    long before = clock.epochMillisAt(clock.nanos());
    for (long wanted : List.of(before + 1000, before + 2000)) {
      long[] polls = {0};
      Await.until(
          "the history moves on",
          () -> {
            JsonNode times = admin("/api/history").json().get("times");
            if (!times.isEmpty() && times.get(times.size() - 1).asLong() >= wanted) {
              return true;
            }
            if (polls[0]++ % 200 == 0) {
              clock.advance(Duration.ofSeconds(1));
            }
            return false;
          });
    }
  }
}
