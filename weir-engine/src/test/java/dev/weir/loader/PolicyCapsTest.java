package dev.weir.loader;

import static dev.weir.loader.Policies.errors;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyCapsTest {
  private static final String TOO_LARGE = "at most 1000000 keys and values, and 64MB of text";
  private static final String TOO_MANY_PAIRS = "over 1000000 pairs";

  static List<Arguments> values() {
    return List.of(
        cap(128, "longer than 128", n -> "limits: { " + "a".repeat(n) + ": { rate: 1/s } }"),
        cap(64, "at most 64 segments", n -> route("path: " + "/a".repeat(n))),
        cap(64, "at most 64 steps", n -> limit("rate: 1/s, per: 'body:" + "/a".repeat(n) + "'")),
        cap(
            64,
            "at most 64 steps",
            n -> limit("rate: 1/s, cost: { reserve: 1, settle: 'json:" + "/a".repeat(n) + "' }")),
        cap(3660, "the most is 3660 days", n -> limit("rate: 1/" + n + "days")),
        cap(120, "and 10 years", n -> limit("rate: 1/" + n + "months")),
        cap(100_000, "and 100000", n -> route("breaker: { window: " + n + " calls }")),
        cap(3000, "3000 operators", n -> route("regex: '/a" + "|/b".repeat(n) + "'")));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("values")
  void aValueLoadsAtItsCapAndIsRefusedJustPastIt(int most, String cause, IntFunction<String> text) {
    assertThat(errors(text.apply(most))).isEmpty();
    assertThat(errors(text.apply(most + 1))).singleElement().asString().contains(cause);
  }

  /** No policy has such a shape, so a file at one of these caps has some other error. */
  static List<Arguments> shapes() {
    return List.of(
        cap(64, "more than 64 deep", n -> "[".repeat(n) + "x" + "]".repeat(n)),
        cap(64, "more than 64 deep", n -> "{a: ".repeat(n) + "x" + "}".repeat(n)),
        cap(64, "more than 64 deep", n -> "[&a0 x, " + many(n - 1, "&a%2$d [*a%1$d]") + "]"),
        cap(
            1_000_000,
            TOO_LARGE,
            n ->
                "[&a ["
                    + "x,".repeat(999)
                    + "],"
                    + "*a,".repeat(998)
                    + "x,".repeat(n - 999_001)
                    + "]"),
        cap(
            64 << 20,
            TOO_LARGE,
            n ->
                "[&a "
                    + "x".repeat(1 << 16)
                    + ",*a".repeat(1023)
                    + ",x".repeat(n - (64 << 20))
                    + "]"));
  }

  @ParameterizedTest(name = "{index}: {1}")
  @MethodSource("shapes")
  void aFileIsReadAtItsCapAndNotJustPastIt(int most, String cause, IntFunction<String> text) {
    assertThat(errors(text.apply(most))).noneMatch(error -> error.contains(cause));
    assertThat(errors(text.apply(most + 1))).singleElement().asString().contains(cause);
  }

  @ParameterizedTest
  @ValueSource(strings = {"'${UNSET}%s'", "'${SET:-%s}'", "{k%s: 1}"})
  void aliasesOfLongTextThatComesToLittleAreCappedToo(String value) {
    String text = "[&a " + value.formatted(" ".repeat(value.endsWith("}") ? 1000 : 100_000));
    assertThat(errors(text + ",*a".repeat(70_000) + "]", Map.of("SET", "1")))
        .anyMatch(error -> error.contains(TOO_LARGE));
  }

  @ParameterizedTest
  @ValueSource(strings = {"regex: '/%<d.{990}'", "path: /%<d, query: { q: { regex: '.{990}' } }"})
  void regexesAreCappedTogether(String keys) {
    IntFunction<String> routes = n -> "routes: { " + many(n, "r%d: { " + keys + " }") + " }";
    assertThat(errors(routes.apply(2))).isEmpty();
    assertThat(errors(routes.apply(2100)))
        .singleElement()
        .asString()
        .contains("over 2000000 characters and operators");
  }

  @Test
  void hostsTimesPathsAreCapped() {
    String keys = "host: [%s], path: [%s]".formatted(many(1001, "h%d"), many(1000, "/p%d"));
    assertThat(errors(route(keys))).singleElement().asString().contains(TOO_MANY_PAIRS);
  }

  @Test
  void routesTimesLimitsAreCapped() {
    String limits = "limits: { " + many(999, "l%d: { rate: 1/s }") + " }\n";
    String route = "r%d: { path: /%<d, respond: { text: ok } }";
    assertThat(errors(limits + "routes: { " + many(1001, route) + " }"))
        .singleElement()
        .asString()
        .contains(TOO_MANY_PAIRS);
  }

  private static Arguments cap(int most, String cause, IntFunction<String> text) {
    return arguments(most, cause, text);
  }

  /** A list whose items are told their number and the next. */
  private static String many(int count, String item) {
    return IntStream.range(0, count).mapToObj(i -> item.formatted(i, i + 1)).collect(joining(", "));
  }

  private static String route(String keys) {
    return "routes: { a: { to: 'http://127.0.0.1:9000', " + keys + " } }";
  }

  private static String limit(String keys) {
    return route("limits: { l: { " + keys + " } }");
  }
}
