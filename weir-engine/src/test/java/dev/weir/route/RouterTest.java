package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weir.policy.Route;
import dev.weir.route.RouteExplanation.RouteReason;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  static String winner(List<Route> routes, Sent sent) {
    RouteCandidate match = new Router(routes).find(sent, sent.parsed(), sent.origin());
    return match == null ? null : routes.get(match.index()).name();
  }

  /** envoy 6435 */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "/api/login", "//api//login", "/api/open/../login", "/api/%6cogin", "/api/login;a=1",
        "/API/Login/", "/api;v=1/./login?x", "/api%2flogin", "/api\\login", "/x/%2e%2e/api/login"
      })
  void everySpellingOfAPathMeetsItsRoute(String target) {
    for (String path : List.of("/api/login", "/API/login/", "~^/api/log[i]n$", "~/api/login/")) {
      List<Route> routes = Routes.of("rest /**", "login limit:2 " + path);
      assertThat(winner(routes, Sent.of("POST " + target))).as(path).isEqualTo("login");
    }
  }

  @Test
  void precedenceDoesNotDependOnTheFilesOrder() {
    List<Route> best =
        Routes.of(
            "host-literal @*.example /a/b",
            "host-post @*.example POST",
            "exact-host @shop.example",
            "wildcard-host @*.example",
            "two-conditions /a/b POST query:q=*",
            "one-condition /a/b POST",
            "literal /a/b",
            "regex ~/.*",
            "parameter /a/{x}",
            "under-a-ending-b /a/**/b",
            "under-a /a/**",
            "two /*/*",
            "ending-b /**/b",
            "all");
    Sent sent = Sent.of("POST /a/b?q", "host: Shop.Example.:8443");
    for (int i = 0; i < best.size(); i++) {
      List<Route> rest = new ArrayList<>(best.subList(i, best.size()));
      Collections.reverse(rest);
      assertThat(winner(rest, sent)).isEqualTo(best.get(i).name());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "/a/**, GET /a, true",
    "/a/**, GET /ab, false",
    "/a/*, GET /a/, false",
    "/, GET /, true",
    "/**, OPTIONS *, true",
    "/x /y, GET /y, true",
    "/a GET, HEAD /a, true",
    "/a HEAD, GET /a, false",
    "/a POST, post /a, true",
    "/Ab cased, GET /Ab, true",
    "/Ab cased, GET /ab, false",
    "~/Ab+ cased, GET /abb, false",
    "~/a, GET /a/b, false",
    "~/a/.*, GET /a/, true",
    "~/ab?, GET /a, true",
    "~/a|/b, GET /b, true",
    "~/a(?i)*, GET /, true",
    "~/a[(]|/b[)], GET /b), true",
    "/café, GET /CAF%C3%89, true",
    "/p/{id}/issues, GET /p/group%2Fname/issues, true",
    "@*.example, GET /, false",
    "ip:203.0.113.0/24, GET /, true",
    "ip:10.0.0.0/8, GET /, false"
  })
  void aRouteMatchesWhatItSays(String route, String request, boolean matches) {
    assertThat(winner(Routes.of("r " + route), Sent.of(request)) != null).isEqualTo(matches);
  }

  @ParameterizedTest
  @CsvSource({
    "/stock/{x}, /STOCK/A%20b;v=2/, a b",
    "/stock/{x} cased, /stock/Ab, Ab",
    "/**/{x}/end, /a/end/b/end, b",
    "/p/{x}/issues, /p/a%2Fb/issues, a/b",
    "~/v(?<x>\\d+)/orders, //v%31/orders/, 1",
    "~/a(/(?<x>b))?, /a,",
    "/{y}, /a,"
  })
  void parametersAreDecodedAndSpelledOneWay(String route, String target, String value) {
    Sent sent = Sent.of("GET " + target);
    RouteCandidate match =
        new Router(Routes.of("r " + route)).find(sent, sent.parsed(), sent.origin());
    assertThat(match.parameter(sent.parsed(), "x")).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource({
    "/?do=ping, ping",
    "/?do=ping&do=ping, ping",
    "/?do=ping&do=login, login",
    "/?do=other&do=login, login",
    "/?do=ping&do=other, rest",
    "/files/public/a, public",
    "/files/public%2Fa, file"
  })
  void aRequestWithTwoReadingsGetsTheStricterRoute(String target, String route) {
    List<Route> routes =
        Routes.of(
            "ping query:do=ping",
            "login query:do=login limit:5",
            "rest limit:100",
            "public /files/public/*",
            "file /files/{name} limit:10");
    assertThat(winner(routes, Sent.of("GET " + target))).isEqualTo(route);
  }

  @Test
  void doubtDoesNotSendARequestToAnotherUpstream() {
    List<Route> routes = Routes.of("git /p/{id}/issues to:git", "rest limit:5");
    assertThat(winner(routes, Sent.of("GET /p/a%2Fb/issues"))).isEqualTo("git");
  }

  /** With backtracking this would take longer than the universe has had. */
  @Test
  void manyDoubleStarsOnALongPathStillEnd() {
    String pattern = "/**/a".repeat(20) + "/**/b";
    List<Route> routes = Routes.of("deep " + pattern, "cased cased " + pattern + "/c");
    assertThat(winner(routes, Sent.of("GET " + "/a".repeat(20_000)))).isNull();
    assertThat(winner(routes, Sent.of("GET " + "/a".repeat(20_000) + "/b/c"))).isEqualTo("cased");
  }

  @ParameterizedTest
  @CsvSource({"/svc%d/*", "@h%d.example", "@*.h%d.example", "~^/svc%d/\\d+$", "~/svc%d/7x?"})
  void amongTenThousandRoutesTheIndexOffersOnlyTheRightOne(String form) {
    String[] lines =
        IntStream.range(0, 10_000).mapToObj(i -> "r " + form.formatted(i)).toArray(String[]::new);
    RouteIndex index = new RouteIndex(RouteCandidate.ranked(Routes.of(lines)));
    String host = (form.contains("*.") ? "www." : "") + "h4711.example";
    RouteCandidate first = index.next(host, "/svc4711/7", RouteIndex.START);
    assertThat(first.index()).isEqualTo(4711);
    assertThat(index.next(host, "/svc4711/7", first.rank)).isNull();
  }

  @Test
  void anExplanationSaysWhyEachNearRouteLost() {
    List<Route> routes =
        Routes.of(
            "rest /**",
            "login /login",
            "post /login POST",
            "secret /login header:x-key=hunter2",
            "admin /login @admin.example",
            "far /stock/*");
    Sent sent = Sent.of("GET /login");
    RouteExplanation why = new Router(routes).explain(sent, sent.parsed(), sent.origin());
    assertThat(why.winner()).isEqualTo(new RouteReason("login", "it has a wholly literal path"));
    assertThat(why.others())
        .containsExactly(
            new RouteReason("rest", "it matches too, but login has a wholly literal path"),
            new RouteReason("admin", "it is for another host"),
            new RouteReason("post", "it is for POST only"),
            new RouteReason("secret", "the header x-key does not satisfy its condition"));
  }

  @Test
  void withNoRouteAnExplanationNamesTheNearestPathsFirst() {
    Sent sent = Sent.of("GET /stocks/1");
    RouteExplanation why =
        new Router(Routes.of("login /login", "stock /stock/*"))
            .explain(sent, sent.parsed(), sent.origin());
    assertThat(why.winner()).isNull();
    assertThat(why.others()).extracting(RouteReason::route).containsExactly("stock", "login");
  }

  @ParameterizedTest
  @CsvSource({
    "login, write '/login'",
    "http://a/b, no scheme or host",
    "/a?b=1, under 'query'",
    "/*.php, whole segments",
    "/{id}.json, not a parameter",
    "/users/:id, as {id}",
    "/{a}/{a}, appears twice",
    "/a/../b, dot segment",
    "/100%, %25",
    "/a;b, %3B"
  })
  void aBadPatternNamesItsFault(String pattern, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PathPattern.parse(pattern))
        .withMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({"(a, missing closing ) in '(a'", "(?!a)b, look-around", "(a)\\1, back-references"})
  void aBadRegexNamesItsFault(String regex, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Regexes.compile(regex, false))
        .withMessageContaining(cause);
  }

  @Test
  void patternsAndRegexesListTheirParameters() {
    assertThat(PathPattern.parse("/{b}/*/{a}/**").parameters()).containsExactly("b", "a");
    assertThat(Regexes.parameters(Regexes.compile("/(?<b>x)(y)(?P<a>z)", true)))
        .containsExactly("b", "a");
  }
}
