package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/** An identity provider: an RS256 token for each key, and the key set that verifies them. */
final class TokenIssuer {
  /** The backend serves the key set under this name. */
  static final String FILE = "jwks.json";

  static final String ISSUER = "https://id.example";
  static final String AUDIENCE = "shop";

  private static final int BITS = 2048;
  private static final KeyPair PAIR = generate();
  private static final List<String> SIGNED =
      IntStream.range(0, Workload.KEYS).mapToObj(TokenIssuer::sign).toList();

  private TokenIssuer() {}

  static String of(int key) {
    return SIGNED.get(key);
  }

  static String keySet() {
    RSAPublicKey key = (RSAPublicKey) PAIR.getPublic();
    return "{\"keys\":[{\"kty\":\"RSA\",\"kid\":\"1\",\"n\":\"%s\",\"e\":\"%s\"}]}"
        .formatted(unsigned(key.getModulus()), unsigned(key.getPublicExponent()));
  }

  private static KeyPair generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(BITS);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String sign(int key) {
    String claims =
        "{\"iss\":\"%s\",\"aud\":\"%s\",\"sub\":\"key-%d\",\"exp\":%d}"
            .formatted(
                ISSUER, AUDIENCE, key, Instant.now().plus(Duration.ofDays(1)).getEpochSecond());
    String content =
        encode("{\"alg\":\"RS256\",\"kid\":\"1\"}".getBytes(UTF_8))
            + "."
            + encode(claims.getBytes(UTF_8));
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(PAIR.getPrivate());
      signature.update(content.getBytes(UTF_8));
      return content + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String unsigned(BigInteger number) {
    byte[] bytes = number.toByteArray();
    return encode(Arrays.copyOfRange(bytes, bytes[0] == 0 ? 1 : 0, bytes.length));
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
