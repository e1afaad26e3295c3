package dev.weir.loader.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.request.Sha256;
import java.util.Locale;

/** Tokens and API keys. No cause repeats any part of one. */
public final class SecretTypes {
  private static final String HASHED = "sha256:";

  public static final ScalarSettingType<String> TOKEN =
      ScalarSettingType.of(
          "text in ASCII", "", JsonSchemaBuilder.anyScalar(), SecretTypes::sendable);

  /** A key's SHA-256, in lower-case hex. */
  public static final ScalarSettingType<String> API_KEY =
      ScalarSettingType.of(
          "a key or 'sha256:HEX'", "", JsonSchemaBuilder.anyScalar(), SecretTypes::hash);

  private SecretTypes() {}

  private static String sendable(String secret) {
    if (!HttpTypes.isHeaderValue(secret)) {
      throw new IllegalArgumentException(
          "holds a character that a header cannot carry; keep to printable ASCII");
    }
    return secret;
  }

  private static String hash(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    if (lower.matches("sha256:[0-9a-f]{64}")) {
      return lower.substring(HASHED.length());
    }
    if (lower.matches("(sha-?[0-9]+|md5):.*")) {
      throw new IllegalArgumentException(
          "a hashed key is 'sha256:' and 64 hex digits, as from: echo -n \"$KEY\" | sha256sum");
    }
    return Sha256.hex(sendable(key).getBytes(UTF_8));
  }
}
