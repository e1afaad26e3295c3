package dev.weir.suggest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyLoader;
import dev.weir.replay.Replay;
import dev.weir.replay.ReplayReport;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class RoutesTest {
  private static Map<String, String> routes(Log log) throws Exception {
    Map<String, String> routes = new LinkedHashMap<>();
    log.suggest()
        .routes
        .forEach(r -> routes.put(r.choice().name(), String.join(" ", r.choice().paths())));
    return routes;
  }

  @Test
  void anApiGetsARouteForEachEndpointAndNoneForAScannersGuesses() throws Exception {
    assertThat(routes(Shop.log(1, 300)))
        .containsExactly(
            entry("category-products", "/api/v1/categories/{category}/products"),
            entry("login", "/api/v1/login"),
            entry("orders", "/api/v1/orders"),
            entry("order", "/api/v1/orders/{order}"),
            entry("products", "/api/v1/products"),
            entry("product", "/api/v1/products/{product}"),
            entry("search", "/api/v1/search"),
            entry("users-me", "/api/v1/users/me"),
            entry("user", "/api/v1/users/{user}"),
            entry("user-reviews", "/api/v1/users/{user}/reviews"),
            entry("static", "/assets/**"),
            entry("other", "/**"));
  }

  @Test
  void otherSpellingsOfAPathAreOneRoute() throws Exception {
    Log log = new Log();
    for (String path : List.of("/rpc.php", "//rpc.php", "/RPC.php/", "/x/../%72pc.php;a=1")) {
      log.crowd(10, "POST " + path, 200);
    }
    assertThat(routes(log)).containsExactly(entry("rpc", "/rpc.php"), entry("other", "/**"));
    assertThat(log.suggest().routes.get(0).requests()).isEqualTo(40);
  }

  @Test
  void aScannersRedirectsAndRefusalsMakeNoRoute() throws Exception {
    Log log = new Log().crowd(30, "GET /", 200);
    List.of(301, 302, 401, 403, 404, 502).forEach(status -> log.crowd(30, "GET /.env", status));
    assertThat(routes(log)).containsOnlyKeys("home", "other");
  }

  @Test
  void datesAndTitlesAreNamedForWhatTheyHold() throws Exception {
    Log log = new Log();
    for (int post = 0; post < 5; post++) {
      log.crowd(10, "GET /2024/0" + (post + 1) + "/12/why-we-like-" + Shop.name(post), 200);
    }
    assertThat(routes(log)).containsEntry("dated", "/{year}/{month}/{day}/{name}").hasSize(2);
  }

  @Test
  void namesAtTheRootFoldAndLeaveTheSitesOwnWords() throws Exception {
    Log log = new Log().crowd(30, "GET /pricing", 200).crowd(6, "POST /session", 302);
    for (int user = 0; user < 400; user++) {
      log.add(Log.address(user), user, "GET /" + Shop.name(user), 200);
      log.add(Log.address(user), user, "GET /" + Shop.name(user) + "/followers", 200);
    }
    assertThat(routes(log).values())
        .containsExactly("/pricing", "/session", "/{name}/followers", "/**");
  }

  @Test
  void aLargeApiKeepsItsBusiestEndpointsAndGathersTheRest() throws Exception {
    Log log = new Log();
    for (String kind : List.of("billing", "catalog", "people")) {
      for (int i = 0; i < 30; i++) {
        log.crowd(10 + i, "GET /api/" + kind + "/" + Shop.name(i), 200);
      }
    }
    assertThat(routes(log))
        .hasSize(24)
        .containsValue("/api/people/" + Shop.name(29))
        .containsEntry("billing-other", "/api/billing/**");
  }

  @Test
  void versionsOfAnEndpointAndWordsThatYamlKnowsGetNamesOfTheirOwn() throws Exception {
    Log log = new Log();
    List.of("/v1/cart", "/v2/cart", "/null", "/other").forEach(p -> log.crowd(9, "GET " + p, 200));
    assertThat(routes(log)).containsOnlyKeys("v1-cart", "v2-cart", "path-null", "other-2", "other");
  }

  @Test
  void aFormAmongStaticFilesKeepsItsRoute() throws Exception {
    Log log = new Log().crowd(200, "GET /theme/img/#.png", 200).crowd(9, "POST /theme/send", 200);
    assertThat(routes(log.crowd(9, "GET /favicon.ico", 304)).values())
        .containsExactly("/theme/send", "/favicon.ico /theme/**", "/**");
  }

  @Provide
  Arbitrary<List<String>> oddWords() {
    return Arbitraries.of(
            "\"", "'", "#", " #", "${HOME}", "$${", "{", "}", "{id}", "*", "**", ": ", ":", "?",
            ";", "%", "%2e", "\\", "/", "\n", "\u0085", "\u2028", "\u202e", "\u00a0", "\u200b",
            "\ufeff", "\u009b", "é", "İ", "ß", "日本", "😀", "𐐀", "&a", "!", "- ", ",", "[", "~",
            ".", "a", "true")
        .list()
        .ofMinSize(1)
        .ofMaxSize(3)
        .map(pieces -> String.join("", pieces))
        .list()
        .ofMinSize(1)
        .ofMaxSize(6);
  }

  @Property(seed = "8", tries = 50)
  void aClientsTextStaysText(@ForAll("oddWords") List<String> words) throws Exception {
    Log log = new Log().crowd(10, "GET /", 200);
    for (String word : words) {
      StringBuilder sent = new StringBuilder();
      for (byte b : word.getBytes(UTF_8)) {
        sent.append("%%%02x".formatted(b));
      }
      log.crowd(10, "GET /" + sent + "/x", 200).crowd(10, "POST /x/" + sent, 200);
    }
    Suggestion suggestion = log.suggest();
    String yaml = suggestion.toYaml("http://127.0.0.1:9000");
    LoadedPolicy loaded = PolicyLoader.load(yaml, "weir.yaml", name -> null);
    assertThat(loaded.warnings()).isEmpty();
    assertThat(yaml.codePoints())
        .allMatch(c -> c == '\n' || (c >= ' ' && c <= '~') || Character.isLetter(c));
    ReplayReport report = Replay.run(loaded.policy(), log.open(loaded.policy()));
    assertThat(report.routes()).hasSameSizeAs(suggestion.routes);
    // Had a word become a wildcard or another word, its requests would go elsewhere.
    assertThat(yaml.replace("\"/**\"", "")).doesNotContain("*", "$");
    assertThat(report.routes())
        .allMatch(route -> route.name().equals("other") || route.allowed() >= 10);
  }
}
