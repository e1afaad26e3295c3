package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.policy.CorsSettings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Which pages on other origins may read a route's responses. */
final class CorsSection {
  private static final String ANY = "*";
  private static final String UPSTREAM = "upstream";

  private static final SettingKey<List<String>> ORIGINS =
      SettingKey.of(
              "origins",
              ScalarSettingType.of(
                      "an origin",
                      "https://app.example",
                      JsonSchemaBuilder.anyScalar(),
                      CorsSection::origin)
                  .oneOrMore(),
              "Each as `SCHEME://HOST[:PORT]`, `https://*.example.com` for its subdomains, or `\"*\"` for any.")
          .required()
          .mistakenFor("allow_origins", "allowed_origins");
  private static final SettingKey<Boolean> CREDENTIALS =
      SettingKey.of(
              "credentials",
              ScalarSettingType.BOOLEAN,
              "Whether pages may send cookies. Not with `*`.")
          .orElse("false")
          .mistakenFor("allow_credentials");
  private static final SettingKey<List<String>> METHODS =
      SettingKey.of(
              "methods",
              HttpTypes.METHOD.zeroOrMore(),
              "The methods that a page may use. Without it, whatever it asks for.")
          .orEmpty()
          .mistakenFor("allow_methods", "allowed_methods");
  private static final SettingKey<List<String>> HEADERS =
      SettingKey.of(
              "headers",
              HttpTypes.REQUEST_HEADER.zeroOrMore(),
              "The headers that a page may send. Without it, whatever it asks for.")
          .orEmpty()
          .mistakenFor("allow_headers", "allowed_headers");
  private static final SettingKey<List<String>> EXPOSE =
      SettingKey.of(
              "expose",
              HttpTypes.REQUEST_HEADER.zeroOrMore(),
              "The upstream's response headers that a page may read.")
          .orEmpty()
          .mistakenFor("expose_headers", "exposed_headers");
  private static final SettingKey<Duration> MAX_AGE =
      SettingKey.of(
              "max_age", DurationTypes.OR_ZERO, "How long a browser keeps a preflight's response.")
          .orElse("10min");

  static final SettingKey<SectionValues> CORS =
      SettingKey.of(
          "cors",
          new SectionSettingType(
                  "cors",
                  "'cors'",
                  "Which pages on other origins may read the responses, including Weir's own 429 and 503.",
                  List.of(ORIGINS, CREDENTIALS, METHODS, HEADERS, EXPOSE, MAX_AGE))
              .orSwitchOr(UPSTREAM),
          "Lets pages on other origins call the route. `false` leaves out the group's. `upstream` leaves CORS to the upstream, and forwards preflights even with `auth`.");

  private CorsSection() {}

  static @Nullable CorsSettings cors(SectionValues owner) {
    SectionValues values = owner.find(CORS);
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
    return new CorsSettings(
        origins,
        values.get(CREDENTIALS),
        values.get(METHODS),
        headers.contains(ANY) ? List.of() : headers,
        values.get(EXPOSE),
        values.get(MAX_AGE));
  }

  static boolean isUpstream(SectionValues owner) {
    return owner.slot(CORS).node() instanceof YamlNode.Scalar word
        && word.text().strip().equalsIgnoreCase(UPSTREAM);
  }

  /** As a browser spells it. */
  private static String origin(String text) {
    String origin = text.toLowerCase(Locale.ROOT).replaceFirst("/$", "");
    if (origin.equals(ANY)) {
      return ANY;
    }
    String named = origin.replaceFirst("://\\*(?=\\.[^.]+\\.[^.]|\\.localhost)", "://any");
    if (named.contains(ANY)) {
      throw new IllegalArgumentException(
          "a wildcard stands only for the subdomains of one domain, as in https://*.example.com");
    }
    if (!named.matches("[a-z][a-z0-9+.-]*://([\\w.-]+|\\[[0-9a-f:]+])(:[0-9]{1,5})?")) {
      throw new IllegalArgumentException(
          "an origin is SCHEME://HOST[:PORT] in ASCII, with no path, such as https://app.example");
    }
    return origin.replaceFirst("^(http://.*):80$|^(https://.*):443$", "$1$2");
  }
}
