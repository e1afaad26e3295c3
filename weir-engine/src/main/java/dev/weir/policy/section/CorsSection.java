package dev.weir.policy.section;

import dev.weir.policy.Cors;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.ScalarType;
import dev.weir.policy.form.Schema;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Durations;
import dev.weir.policy.value.Http;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Which pages on other origins may read a route's answers. */
final class CorsSection {
  private static final String ANY = "*";

  private static final Field<List<String>> ORIGINS =
      Field.of(
              "origins",
              ScalarType.of(
                      "an origin", "https://app.example", Schema.anyScalar(), CorsSection::origin)
                  .oneOrMore(),
              "Each as `SCHEME://HOST[:PORT]`, or `\"*\"` for any.")
          .required()
          .mistakenFor("allow_origins", "allowed_origins");
  private static final Field<Boolean> CREDENTIALS =
      Field.of("credentials", ScalarType.BOOLEAN, "Whether pages may send cookies. Not with `*`.")
          .orElse("false")
          .mistakenFor("allow_credentials");
  private static final Field<List<String>> METHODS =
      Field.of(
              "methods",
              Http.METHOD.zeroOrMore(),
              "The methods that a page may use. Without it, whatever it asks for.")
          .orEmpty()
          .mistakenFor("allow_methods", "allowed_methods");
  private static final Field<List<String>> HEADERS =
      Field.of(
              "headers",
              Http.REQUEST_HEADER.zeroOrMore(),
              "The headers that a page may send. Without it, whatever it asks for.")
          .orEmpty()
          .mistakenFor("allow_headers", "allowed_headers");
  private static final Field<List<String>> EXPOSE =
      Field.of(
              "expose",
              Http.REQUEST_HEADER.zeroOrMore(),
              "The upstream's response headers that a page may read.")
          .orEmpty()
          .mistakenFor("expose_headers", "exposed_headers");
  private static final Field<Duration> MAX_AGE =
      Field.of("max_age", Durations.OR_ZERO, "How long a browser keeps a preflight's answer.")
          .orElse("10min");

  static final Field<Values> CORS =
      Field.of(
          "cors",
          new Section(
                  "cors",
                  "'cors'",
                  "Which pages on other origins may read the answers, Weir's own 429 and 503 too.",
                  List.of(ORIGINS, CREDENTIALS, METHODS, HEADERS, EXPOSE, MAX_AGE))
              .orSwitch(),
          "Lets pages on other origins call the route. `false` leaves out the group's.");

  private CorsSection() {}

  static @Nullable Cors cors(Values owner) {
    Values values = owner.find(CORS);
    if (values == null || !values.isOn()) {
      return null;
    }
    if (values.isSure(ORIGINS) && !values.has(ORIGINS)) {
      values.slot().error("needs 'origins', as in { origins: [https://app.example] }");
    }
    List<String> origins = values.get(ORIGINS, List.of());
    if (origins.contains(ANY) && values.get(CREDENTIALS)) {
      values
          .slot(CREDENTIALS)
          .error("with \"*\", any site could act as a signed-in user; list the origins");
    } else if (origins.contains(ANY) && origins.size() > 1) {
      values.slot(ORIGINS).error("\"*\" lets in every origin; remove it, or the others");
    }
    List<String> headers = values.get(HEADERS);
    return new Cors(
        origins,
        values.get(CREDENTIALS),
        values.get(METHODS),
        headers.contains(ANY) ? List.of() : headers,
        values.get(EXPOSE),
        values.get(MAX_AGE));
  }

  /** As a browser spells it. */
  private static String origin(String text) {
    String origin = text.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
    if (origin.equals(ANY)) {
      return ANY;
    }
    if (origin.contains(ANY)) {
      throw new IllegalArgumentException("an origin has no wildcards; list each one");
    }
    if (!origin.matches("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:]+])(:[0-9]{1,5})?")) {
      throw new IllegalArgumentException(
          "an origin is SCHEME://HOST[:PORT] in ASCII, with no path, such as https://app.example");
    }
    return origin.replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }
}
