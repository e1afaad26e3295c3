package dev.weir.gateway.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.kit.Backend;
import dev.weir.testkit.Redis;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

class WatchingTest extends DashboardFixture {
  private static final String VERDICT = "What is happening";

  @Test
  void theFirstScreenSaysWhoIsRefusedAndWhyAndWhatIsBroken() throws Exception {
    serve(SHOP);
    open("overview");
    page.sees("No requests in the last 10 seconds", "No client has been refused lately.");
    from("192.0.2.1", 1, "/products");
    tick();
    page.seesInCard(VERDICT, "All clear");

    from("203.0.113.66", 5, "/products");
    backend.answering(500, "down");
    from("192.0.2.1", 4, "/stock");
    tick();
    // Whoever arrives now must learn as much as whoever was watching.
    for (int visit = 0; visit < 2; visit++) {
      page.seesInCard(
          VERDICT,
          "1 thing is broken, and 30% of requests are being refused",
          "The breaker of stock is open",
          "100% got a fallback",
          "203.0.113.66 is being refused Over products/per-ip, which allows 2/min per ip");
      page.driver().navigate().refresh();
    }
    page.seesIn(".tiles", "30% served", "40% fell back", "30% got 429");
    assertThat(page.count("weir-chart canvas")).isEqualTo(2);

    String reason = admin("/api/status").json().at("/breakers/0/timeline/0/reason").asString();
    page.click("Route ›");
    page.seesInCard("Breaker", "Open", reason.substring(1), "3 failed, 1 rejected");
    page.seesIn(".tiles", "100% fell back");
    assertThat(page.count("weir-chart canvas")).isEqualTo(2);
    assertThat(page.count(".timeline .bad")).isOne();
  }

  @Test
  void anUpstreamThatAnswers500IsBrokenThoughItHasNoBreaker() throws Exception {
    serve(PLAIN);
    backend.answering(500, "down");
    statuses(3, "GET /");
    tick();
    open("overview");
    page.seesInCard(VERDICT, "The route api is failing Of its requests, 100% failed.");
  }

  @Test
  void callersAreRankedWithShadowRefusalsAndWaits() throws Exception {
    serve(SHOP);
    from("203.0.113.66", 9, "/products");
    from("198.51.100.7", 4, "/search");
    tick();
    open("callers");
    page.seesInCard("Most refused", "203.0.113.66 products/per-ip 2/min per ip 7");
    page.seesInCard("Busiest", "per ip 9 198.51.100.7 search/trial 1/min per ip 4");
    page.seesInCard("Shadow limits would have refused", "3 since the start", "198.51.100.7");
    page.seesInCard("Retry-After", "7 ≤ 1 min");
    assertThat(page.text("[aria-label='Most refused']")).doesNotContain("198.51.100.7");
  }

  @Test
  void aCallerWhoseKeyIsHtmlStaysTextInEveryView() throws Exception {
    String key = "<img src=x onerror=alert(1)><b id=\"hit\">&amp;";
    serve(
        ADMIN
            + "routes: { item: { path: \"/{sku}\", to: BACKEND,"
            + " limits: { each: { per: param:sku, rate: 1/min } } } }");
    String path = "/" + URLEncoder.encode(key, UTF_8).replace("+", "%20");
    assertThat(statuses(2, "GET " + path)).containsExactly(200, 429);
    tick();
    String shown = admin("/api/status").json().at("/limits/0/most_refused/0/key").asString();
    assertThat(shown).contains("<img src=x");

    openUnlocked("overview");
    page.seesInCard(VERDICT, shown + " is being refused");
    assertThat(page.count("#hit, main img")).isZero();
    page.click("Client ›");
    page.seesInCard("Most refused", shown);
    page.seesInCard("One client", shown, "1 of 1");
    page.click("Reset counters");
    page.seesIn("dialog", shown);
    assertThat(page.count("#hit, main img, dialog img")).isZero();
    page.confirm("Reset");
    assertThat(ask("GET " + path).status()).isEqualTo(200);
  }

  @Test
  void anEjectedServerAndALostStoreAreReported() throws Exception {
    Redis redis = closing(Redis.start());
    Backend sick = closing(new Backend()).answering(request -> null);
    serve(
        ADMIN
            + """
            store: { redis: "%s", timeout: 1s }
            upstreams: { shop: { servers: [BACKEND, "%s"], eject: { after: 1, for: 1h } } }
            routes: { api: { path: /**, to: shop, limits: { each: { per: ip, rate: 99/min } } } }
            """
                .formatted(redis.url(), sick.url()));
    open("servers");
    page.seesInCard("shop", "2 of 2 serving");
    page.seesInCard("Store", "Up");
    redis.kill();
    page.until("the sick server is tried", () -> ask("GET /") != null && sick.connections() > 0);
    page.seesInCard("shop", "1 of 2 serving", sick.url(), "Ejected");
    page.until(
        "the store is missed",
        () -> ask("GET /") != null && page.text("[aria-label=Store]").contains("Unavailable"));
    page.click("Overview");
    page.seesInCard(VERDICT, "The store is unavailable", "1 of 2 servers of shop is out");
  }

  @Test
  void aRequestIsExplainedAndABadOneGetsItsCause() throws Exception {
    foresee("status of 400");
    serve(SHOP);
    open("explain");
    page.fill("URL or path", "/products?page=2");
    page.fill("Headers, one a line", "X-Forwarded-For: 203.0.113.9\n");
    page.fill("Address that connects", "127.0.0.1" + Keys.ENTER);
    page.sees("Within its limits, forwarded to shop", "Route products");
    page.seesInCard("Limit products/per-ip", "Applies", "ip = 203.0.113.9");
    page.fill("Address that connects", "nowhere" + Keys.ENTER);
    page.seesIn("[role=alert]", "nowhere");
    assertThat(backend.requests()).isEmpty();
  }

  @Test
  void amongThousandsOfRoutesTheFilterFindsOne() throws Exception {
    serve(
        IntStream.range(0, 3000)
            .mapToObj(i -> "  r%d: { path: /r%1$d, to: shop }\n".formatted(i))
            .collect(joining("", "upstreams: { shop: { servers: [BACKEND] } }\nroutes:\n", "")));
    open("routes");
    page.sees("Showing 100 of 3,000");
    page.fill("Filter routes", "r2999");
    page.sees("1 route");
    assertThat(page.focused().getDomProperty("value")).isEqualTo("r2999");
    page.click("r2999");
    page.sees("Sent to shop.", "This route has no breaker.");
    open("route?name=gone");
    page.sees("The policy has no route “gone”.");
  }

  @Test
  void everyViewFitsAPhoneAndTheThemeFollowsTheSystemUntilItIsChosen() throws Exception {
    serve(SHOP);
    from("2001:db8:aaaa:bbbb::1", 5, "/products");
    tick();
    page.screen(360, "dark");
    for (String place :
        List.of(
            "overview",
            "routes",
            "route?name=products",
            "callers",
            "limits",
            "servers",
            "policy",
            "explain")) {
      open(place);
      String title =
          place.replace("callers", "clients").substring(1).replaceFirst("\\?.*", "") + " · Weir";
      page.until(place, () -> page.driver().getTitle().contains(title) && page.count(".card") > 0);
      assertThat(
              page.run("const e = document.documentElement; return e.scrollWidth - e.clientWidth"))
          .as(place)
          .isEqualTo(0L);
    }
    assertThat(page.count("html.dark")).isOne();
    page.click("Use the light theme");
    page.driver().navigate().refresh();
    page.sees("Explain a request");
    assertThat(page.count("html.dark")).isZero();
  }

  @Test
  void focusStaysOnARowThatARefreshMovesAndNearOneThatGoes() throws Exception {
    serve(SHOP);
    from("192.0.2.1", 4, "/products");
    from("192.0.2.2", 3, "/products");
    tick();
    open("callers");
    page.seesInCard("Most refused", "per ip 2 192.0.2.2");
    page.driver().findElement(By.linkText("192.0.2.1")).sendKeys(Keys.TAB);
    from("192.0.2.2", 6, "/products");
    tick();
    page.seesInCard("Most refused", "per ip 7 192.0.2.1");
    assertThat(page.focused().getText()).isEqualTo("192.0.2.2");

    passTimeUntil(
        Duration.ofSeconds(30),
        () -> admin("/api/status").json().at("/limits/0/most_refused").isEmpty());
    page.seesInCard("Most refused", "No client has been refused lately.");
    assertThat(page.focused().getAccessibleName()).isEqualTo("Most refused");
  }

  @Test
  void aLostGatewayIsSaidSoAndFoundAgain() throws Exception {
    foresee("net::ERR_");
    serve(SHOP);
    open("overview");
    page.seesIn(".tools", "Live");
    int port = gateway.adminAddress().port();
    reloader.close();
    page.sees("Disconnected", "The gateway does not respond. What you see is from", "Last known:");
    clock.advance(Duration.ofMinutes(1));
    serve("admin: { listen: 127.0.0.1:%d }\n".formatted(port) + PLAIN);
    page.sees("Live", "All 1 route");
    page.seesNo("Last known:");
  }

  @Test
  void aHiddenTabAsksNothingAndCatchesUpWhenItIsShown() throws Exception {
    serve(SHOP);
    open("overview");
    page.seesIn(".tools", "Live");
    page.run(
        """
        const real = fetch;
        window.askedWhileHidden = 0;
        window.fetch = (url, ...rest) => {
          if (document.hidden && url.includes("status")) askedWhileHidden++;
          return real(url, ...rest);
        };
        """);
    page.driver().manage().window().minimize();
    page.until("the tab is hidden", () -> page.run("return document.hidden").equals(true));
    from("203.0.113.66", 3, "/products");
    tick();
    // The page's own timer for the next round, had it kept one, would run before this one.
    page.driver().executeAsyncScript("setTimeout(arguments[0], 1500)");
    assertThat(page.run("return askedWhileHidden")).isEqualTo(0L);
    page.driver().manage().window().maximize();
    page.sees("203.0.113.66 is being refused");
  }

  /** The demo's own panel, since only this module's tests have a browser. */
  @Test
  void anAddedPanelIsPolledAndDrawnAboveTheView() throws Exception {
    serve(SHOP);
    AtomicInteger at = new AtomicInteger();
    String story =
        """
    {"at": %d, "chapters": [{"title": "Calm", "text": "All is quiet."}, {"title": "Storm", "text": "Not now."}]}""";
    gateway
        .adminPaths()
        .read("GET", "/api/story", request -> AdminResponse.text(story.formatted(at.get())));
    Path demo = Path.of("../weir-cli/src/main/resources/dev/weir/cli/demo");
    gateway
        .dashboard()
        .addPanel(
            "story",
            Files.readString(demo.resolve("story.js")),
            Files.readString(demo.resolve("story.css")));
    open("routes");
    page.seesIn(".story", "Calm", "Storm", "All is quiet.");
    assertThat(page.driver().findElement(By.className("story")).getCssValue("display"))
        .isEqualTo("flex");
    at.set(1);
    page.seesIn(".story [aria-current]", "Storm");
    page.seesIn(".story", "Not now.");
  }
}
