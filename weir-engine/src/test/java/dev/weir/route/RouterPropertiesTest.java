package dev.weir.route;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.policy.MatchConditions;
import dev.weir.policy.Route;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Holds the router and its checker to a model that tries every route with the JDK's regexes. */
class RouterPropertiesTest {
  private static final String[] REGEXES = {
    "/a/.*", "^/a/(?<x>.*)$", "/a", "/a/", "/ab?", "/a.*", "/.*", "/a/b|/b", "/(a|b)/b", "/b/a+"
  };
  private static final List<String> PATHS = paths();

  @Property(seed = "1", tries = 400)
  void theRouterAgreesWithTryingEveryRoute(@ForAll long seed) {
    Random random = new Random(seed);
    List<Route> routes = routes(random, 1 + random.nextInt(12));
    Router router = new Router(routes);
    for (int i = 0; i < 40; i++) {
      Sent sent =
          Sent.of(
              pick(random, "GET", "HEAD", "POST") + " " + PATHS.get(random.nextInt(PATHS.size())),
              pick(random, "host: a.example", "host: b.example", "host: other"),
              pick(random, "x: 1", "x: 2", "y: 1"));
      RouteCandidate match = router.find(sent, sent.parsed(), sent.origin());
      assertThat(match == null ? -1 : match.index())
          .as("%s among %s", sent, routes)
          .isEqualTo(naive(routes, sent));
    }
  }

  @Property(seed = "2", tries = 300)
  void aRouteThatIsCalledDeadNeverWins(@ForAll long seed) {
    List<Route> routes = routes(new Random(seed), 12);
    Set<String> dead = new HashSet<>();
    RouteConflictCheck.check(routes).stream()
        .filter(f -> f.isError())
        .forEach(f -> dead.add(f.route()));
    Router router = new Router(routes);
    for (String path : dead.isEmpty() ? List.<String>of() : PATHS) {
      for (int i = 0; i < 18; i++) {
        Sent sent =
            Sent.of(
                List.of("GET ", "POST ", "PUT ").get(i % 3) + path,
                List.of("host: a.example", "host: b.example", "y: 1").get(i / 3 % 3),
                i < 9 ? "x: 1" : "y: 1");
        RouteCandidate match = router.find(sent, sent.parsed(), sent.origin());
        if (match != null && dead.contains("r" + match.index())) {
          throw new AssertionError(sent + " met r" + match.index() + " among " + routes);
        }
      }
    }
  }

  private static List<String> paths() {
    List<String> paths = new ArrayList<>(List.of(""));
    for (int i = 0; paths.size() < 341; i++) {
      for (String segment : List.of("/a", "/b", "/A", "/ab")) {
        paths.add(paths.get(i) + segment);
      }
    }
    paths.set(0, "/");
    return paths;
  }

  private static List<Route> routes(Random random, int count) {
    return Routes.of(
        IntStream.range(0, count)
            .mapToObj(
                i ->
                    String.join(
                        " ",
                        "r" + i,
                        random.nextInt(4) == 0 ? "~" + pick(random, REGEXES) : pattern(random),
                        pick(random, "", "", "", "", "@a.example", "@*.example"),
                        pick(random, "", "", "", "GET", "POST", "GET POST"),
                        pick(random, "", "", "", "", "header:x=1"),
                        pick(random, "", "", "", "", "cased")))
            .toArray(String[]::new));
  }

  private static String pattern(Random random) {
    return IntStream.range(0, random.nextInt(5))
        .mapToObj(i -> pick(random, "a", "a", "b", "*", "**", "**"))
        .collect(Collectors.joining("/", "/", ""));
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static int naive(List<Route> routes, Sent sent) {
    return IntStream.range(0, routes.size())
        .filter(i -> matches(routes.get(i).conditions(), sent))
        .boxed()
        .min(
            (a, b) ->
                sortKey(routes.get(a).conditions()).compareTo(sortKey(routes.get(b).conditions())))
        .orElse(-1);
  }

  private static boolean matches(MatchConditions route, Sent sent) {
    String regex =
        route.regex() != null
            ? route.regex()
            : route.paths().get(0).replace("/**", "(/.+)?").replace("/*", "/[^/]+") + "/?";
    Pattern pattern = Pattern.compile(regex, route.caseSensitive() ? 0 : Pattern.CASE_INSENSITIVE);
    String path = sent.target();
    boolean slashed = route.regex() != null && !path.equals("/");
    return (pattern.matcher(path).matches() || (slashed && pattern.matcher(path + "/").matches()))
        && route.hosts().stream()
            .allMatch(h -> sent.host().toString().matches(h.replace("*", ".+")))
        && (route.methods().isEmpty()
            || route.methods().contains(sent.method().replace("HEAD", "GET")))
        && (route.headers().isEmpty() || sent.lines().contains("x: 1"));
  }

  private static String sortKey(MatchConditions route) {
    String path = route.regex() != null ? "" : route.paths().get(0);
    String shape =
        Arrays.stream(path.split("/"))
            .filter(segment -> !segment.isEmpty())
            .map(segment -> segment.equals("**") ? "3" : segment.equals("*") ? "1" : "0")
            .collect(Collectors.joining("", "", "2"));
    return (route.hosts().isEmpty() ? "1" : "0")
        + (route.regex() != null ? "1" : path.contains("*") ? "2" : "0")
        + shape
        + (2 - Math.min(1, route.methods().size()) - route.headers().size())
        + (route.hosts().contains("*.example") ? "1" : "0")
        + (route.caseSensitive() ? "0" : "1");
  }
}
