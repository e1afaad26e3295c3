package dev.weir.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.bench.BenchLimits.MeasuredFeature;
import java.util.Base64;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;

/** The users and the blocklists of the access benchmarks, which lie above each gateway's folder. */
final class AccessFiles {
  static final String USERS = "users.htpasswd";
  private static final String BLOCKLIST = "blocklist-%s.txt";
  private static final String PASSWORD = "correct horse battery";

  private AccessFiles() {}

  /** The top-level lines of a policy that has this feature. */
  static String policy(MeasuredFeature feature) {
    return switch (feature) {
      case BASIC_AUTH -> "auth: { basic: ../" + USERS + " }\n";
      case JWT_AUTH -> "auth: jwt\n";
      case DENY_TEN, DENY_MILLION ->
          "deny: { ips_file: ../" + BLOCKLIST.formatted(feature) + " }\n";
      default -> "";
    };
  }

  /** By name, the files that this feature needs. */
  static Map<String, String> files(MeasuredFeature feature) {
    return switch (feature) {
      case BASIC_AUTH ->
          Map.of(
              USERS,
              lines(10, user -> "user-" + user + ":{SHA}" + base64(DigestUtils.sha1(PASSWORD))));
      case CLAIM, JWT_AUTH -> Map.of(TokenIssuer.FILE, TokenIssuer.keySet());
      case DENY_TEN -> Map.of(BLOCKLIST.formatted(feature), networks(10));
      case DENY_MILLION -> Map.of(BLOCKLIST.formatted(feature), networks(1_000_000));
      default -> Map.of();
    };
  }

  static String basicHeader(int key) {
    return "Authorization: Basic "
        + base64(("user-" + key % 10 + ":" + PASSWORD).getBytes(UTF_8))
        + "\r\n";
  }

  /** Spread over every first byte but loopback's. */
  private static String networks(int count) {
    Random random = new Random(1);
    return lines(
        count,
        i ->
            "%d.%d.%d.0/24"
                .formatted(
                    (128 + random.nextInt(255)) % 256, random.nextInt(256), random.nextInt(256)));
  }

  private static String lines(int count, IntFunction<String> line) {
    return IntStream.range(0, count).mapToObj(line).collect(Collectors.joining("\n", "", "\n"));
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
