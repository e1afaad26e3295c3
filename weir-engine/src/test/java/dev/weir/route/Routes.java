package dev.weir.route;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.MatchConditions.ValueTest;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import dev.weir.request.IpNetwork;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Routes for tests, one to a line: a name, then words. {@code /a} is a path, {@code ~x} a regex,
 * {@code @h} a host, {@code GET} a method, and {@code cased}, {@code ip:}, {@code header:n=v},
 * {@code query:n=v}, {@code client:}, {@code limit:COUNT} and {@code to:} are what they say. A
 * value is {@code *} for present, {@code !} for absent, or {@code ~x} for a regex.
 */
final class Routes {
  private Routes() {}

  static List<Route> of(String... lines) {
    return Arrays.stream(lines).map(Routes::route).toList();
  }

  static MatchConditions conditions(String words) {
    return route("any " + words).conditions();
  }

  private static Route route(String line) {
    String name = line.split(" ")[0];
    List<String> words = Arrays.stream(line.split(" +")).skip(1).toList();
    MatchConditions conditions =
        new MatchConditions(
            words.stream().filter(word -> word.startsWith("/")).toList(),
            after("~", words).stream().findFirst().orElse(null),
            words.contains("cased"),
            after("@", words),
            Set.copyOf(words.stream().filter(word -> word.matches("[A-Z]+")).toList()),
            after("ip:", words).stream().map(IpNetwork::parse).toList(),
            fields(after("header:", words)),
            fields(after("query:", words)),
            Set.copyOf(after("client:", words)),
            null);
    List<Limit> limits = new ArrayList<>();
    after("limit:", words).forEach(count -> limits.add(limit(name + "/l", Long.parseLong(count))));
    String to = after("to:", words).stream().findFirst().orElse("shop");
    return new Route(
        name,
        conditions,
        null,
        Map.of(),
        limits,
        null,
        List.of(new Route.UpstreamShare(to, 1)),
        RequestTransform.NONE,
        null,
        null,
        Map.of(),
        null,
        null,
        true,
        null,
        List.of(),
        Map.of(),
        false,
        0,
        0,
        0,
        false,
        new AccessPolicy(null, List.of(), List.of(), false),
        List.of());
  }

  private static List<String> after(String mark, List<String> words) {
    return words.stream()
        .filter(word -> word.startsWith(mark))
        .map(word -> word.substring(mark.length()))
        .toList();
  }

  private static Map<String, ValueTest> fields(List<String> pairs) {
    Map<String, ValueTest> fields = new HashMap<>();
    pairs.forEach(pair -> fields.put(pair.split("=")[0], test(pair.split("=")[1])));
    return fields;
  }

  private static ValueTest test(String value) {
    return switch (value.charAt(0)) {
      case '*', '!' -> new MatchConditions.Present(value.equals("*"));
      case '~' -> new MatchConditions.Matches(Regexes.compile(value.substring(1), true));
      default -> new MatchConditions.Equals(value);
    };
  }

  private static Limit limit(String name, long count) {
    return new Limit(
        name,
        Algorithm.SLIDING_WINDOW,
        Rate.of(count, Duration.ofMinutes(1)),
        ZoneOffset.UTC,
        Duration.ZERO,
        1,
        List.of(),
        Limit.OnMissingKey.IP,
        null,
        null,
        Map.of(),
        null,
        false,
        null,
        null,
        false,
        null,
        null,
        null,
        Duration.ZERO);
  }
}
