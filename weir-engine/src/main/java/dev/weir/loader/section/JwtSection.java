package dev.weir.loader.section;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.PublicKeyTypes;
import dev.weir.loader.value.RequestAttributeTypes;
import dev.weir.policy.JwtSettings;
import dev.weir.policy.Redactor;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.RequestAttribute.AttributeKind;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The {@code jwt} whose claims a policy may read. */
final class JwtSection {
  private static final int MIN_SECRET_BYTES = 32;
  private static final String ANY = "any";
  private static final List<String> NAMES =
      List.of(
          "RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA HS256 HS384 HS512"
              .split(" "));

  private static final SettingKey<JwtSettings.KeyProvider> JWKS =
      SettingKey.<JwtSettings.KeyProvider>of(
              "jwks",
              ScalarSettingType.of(
                      "a URL",
                      "https://id.example/keys",
                      JsonSchemaBuilder.anyScalar(),
                      JwtSection::url)
                  .located()
                  .then(JwtSection::jwks),
              "Where the issuer publishes its keys. Give this, `public_key` or `secret`.")
          .mistakenFor("jwks_uri", "jwks_url", "url");
  private static final SettingKey<JwtSettings.KeyProvider> PUBLIC_KEY =
      SettingKey.<JwtSettings.KeyProvider>of(
              "public_key",
              ScalarSettingType.of(
                      "a file's path, or PEM", "", JsonSchemaBuilder.anyScalar(), text -> text)
                  .located()
                  .then(JwtSection::pem),
              "One or more public keys or certificates. A path starts at the policy file's folder.")
          .mistakenFor("key", "cert", "pem");
  private static final SettingKey<JwtSettings.KeyProvider> SECRET =
      SettingKey.of(
          "secret",
          ScalarSettingType.of(
              "text of at least 32 bytes", "", JsonSchemaBuilder.anyScalar(), JwtSection::secret),
          "The secret that tokens are signed with, by HMAC.");
  private static final SettingKey<List<String>> ISSUER =
      SettingKey.of(
              "issuer",
              NameTypes.ANY.oneOrMore(),
              "Required. What `iss` must be, or `any` for no check.")
          .mistakenFor("iss");
  private static final SettingKey<List<String>> AUDIENCE =
      SettingKey.of(
              "audience",
              NameTypes.ANY.oneOrMore(),
              "Required. What `aud` must hold, or `any` for no check.")
          .mistakenFor("aud");
  private static final SettingKey<Boolean> REQUIRE_EXP =
      SettingKey.of(
              "require_exp",
              ScalarSettingType.BOOLEAN,
              "Whether a token must have `exp`. If not, one without it never expires.")
          .orElse("true");
  private static final SettingKey<List<String>> ALGORITHMS =
      SettingKey.of(
              "algorithms",
              ScalarSettingType.of(
                      "an algorithm", "RS256", JsonSchemaBuilder.anyScalar(), JwtSection::algorithm)
                  .oneOrMore(),
              "The signatures to accept. The default is all that fit the key.")
          .mistakenFor("alg");
  private static final SettingKey<List<RequestAttribute>> FROM =
      SettingKey.of(
              "from",
              RequestAttributeTypes.of(
                      AttributeKind.HEADER, AttributeKind.COOKIE, AttributeKind.QUERY)
                  .oneOrMore(),
              "Where the token is read. The first place that holds one is used, with or without a scheme.")
          .orElse("header:Authorization");
  private static final SettingKey<Duration> LEEWAY =
      SettingKey.of(
              "leeway", DurationTypes.OR_ZERO, "How far clocks may differ, for `exp` and `nbf`.")
          .orElse("5s")
          .mistakenFor("clock_skew");

  static final SettingKey<SectionValues> JWT =
      SettingKey.of(
          "jwt",
          new SectionSettingType(
              "jwt",
              "'jwt'",
              "Which tokens `claim:` accepts. A request with any other has no claims, and is refused for that only under `auth: jwt`.",
              List.of(
                  JWKS,
                  PUBLIC_KEY,
                  SECRET,
                  ISSUER,
                  AUDIENCE,
                  REQUIRE_EXP,
                  ALGORITHMS,
                  FROM,
                  LEEWAY)),
          "Verifies tokens, so that limits and clients can use their claims.");

  private JwtSection() {}

  static @Nullable JwtSettings jwt(SectionValues top) {
    SectionValues jwt = top.find(JWT);
    if (jwt == null) {
      return null;
    }
    jwt.refuseBoth(JWKS, PUBLIC_KEY, "keep one");
    jwt.refuseBoth(jwt.has(JWKS) ? JWKS : PUBLIC_KEY, SECRET, "keep one");
    if (jwt.lacks(JWKS) && jwt.lacks(PUBLIC_KEY) && jwt.lacks(SECRET)) {
      jwt.slot().error("needs 'jwks', 'public_key' or 'secret'");
    }
    List<String> issuers = accepted(jwt, ISSUER, "issuer", "iss");
    List<String> audiences = accepted(jwt, AUDIENCE, "audience", "aud");
    JwtSettings.KeyProvider keys =
        jwt.find(jwt.has(JWKS) ? JWKS : jwt.has(SECRET) ? SECRET : PUBLIC_KEY);
    if (keys == null) {
      return null;
    }
    List<String> algorithms = jwt.get(ALGORITHMS, List.of());
    for (String algorithm : algorithms) {
      String misfit = misfit(algorithm, keys);
      if (misfit != null) {
        jwt.slot(ALGORITHMS).error(algorithm + misfit);
      }
    }
    return new JwtSettings(
        keys, issuers, audiences, jwt.get(REQUIRE_EXP), algorithms, jwt.get(FROM), jwt.get(LEEWAY));
  }

  /** Empty for {@code any}. A check is skipped only where the policy says so. */
  private static List<String> accepted(
      SectionValues jwt, SettingKey<List<String>> setting, String key, String claim) {
    if (jwt.lacks(setting)) {
      jwt.slot()
          .error(
              "needs '%s', or tokens for other services would count too; give the tokens' '%s', or '%s: any' if the keys sign for this service alone"
                  .formatted(key, claim, key));
    }
    List<String> names = jwt.get(setting, List.of());
    if (names.contains(ANY) && names.size() > 1) {
      jwt.slot(setting)
          .error("'any' turns the check off, so it cannot be combined with other values");
    }
    return names.contains(ANY) ? List.of() : names;
  }

  private static @Nullable String misfit(String algorithm, JwtSettings.KeyProvider keys) {
    if (!algorithm.startsWith("HS")) {
      return keys instanceof JwtSettings.Secret ? " needs 'jwks' or 'public_key'" : null;
    }
    int bytes = Integer.parseInt(algorithm.substring(2)) / Byte.SIZE;
    return keys instanceof JwtSettings.Secret secret
            && secret.text().getBytes(UTF_8).length >= bytes
        ? null
        : " needs a 'secret' of at least " + bytes + " bytes";
  }

  private static String algorithm(String text) {
    return NAMES.stream()
        .filter(text::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () -> new IllegalArgumentException("expected one of " + String.join(", ", NAMES)));
  }

  private static URI url(String text) {
    String cause = "expected a URL that starts with https://, with no user or password";
    try {
      URI url = new URI(text);
      if (!text.matches("https?://.*") || url.getHost() == null || url.getUserInfo() != null) {
        throw new IllegalArgumentException(cause);
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(cause, e);
    }
  }

  private static JwtSettings.KeyProvider jwks(ValueWithPosition<URI> url) {
    if (url.value().getScheme().equals("http")
        && !url.value().getHost().matches("localhost|127(\\.\\d+){3}|\\[::1]")) {
      url.slot().warn("over plain http, anyone on the way can put in keys of their own; use https");
    }
    return new JwtSettings.Jwks(
        url.value(), Redactor.over(url.slot().references(), List.of(url.value().toString())));
  }

  private static JwtSettings.@Nullable KeyProvider pem(ValueWithPosition<String> written) {
    String text = written.value();
    try {
      if (text.contains("-----") || text.contains("\n")) {
        return new JwtSettings.Pem(PublicKeyTypes.parse(text), null);
      }
      if (!written.slot().isLocal()) {
        return null;
      }
      Path file = written.slot().file(Path.of(text.replace('\0', ' ')));
      return new JwtSettings.Pem(PublicKeyTypes.read(file), file);
    } catch (IllegalArgumentException e) {
      written.slot().error(String.valueOf(e.getMessage()));
      return null;
    }
  }

  private static JwtSettings.KeyProvider secret(String text) {
    if (text.contains("-----BEGIN")) {
      throw new IllegalArgumentException("this is PEM; a public key goes in 'public_key'");
    }
    if (text.getBytes(UTF_8).length < MIN_SECRET_BYTES) {
      throw new IllegalArgumentException(
          "is too short to be safe; it needs at least 32 bytes, as from: openssl rand -hex 32");
    }
    return new JwtSettings.Secret(text);
  }
}
