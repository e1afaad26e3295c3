package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.Algorithm;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.SharedCounterKey;
import dev.weir.limit.WindowBoundaries;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One limit's keys: {@code PREFIX:1:{TAG}:NAME:DIGEST:FINGERPRINT}.
 *
 * <p>The prefix and name are there for people. The digest, which takes in both as they were
 * written, is what parts one limit from another. The tag alone decides a key's slot in a Cluster: a
 * few tags, rather than a slot for each key, let calls carry many charges.
 */
final class RedisLimitKeys {
  /** Their slots lie in the middle of each sixteenth of a Cluster's, so they spread evenly. */
  static final List<String> TAGS =
      List.of("giq mws kld arf dni eoi rvn acd gxm eow rvp acz gio fho ceb arx".split(" "));

  private static final int LONGEST_NAME = 64;
  private static final byte[] HEX = "0123456789abcdef".getBytes(UTF_8);

  final int kind;

  /** In microseconds. Slots in flight are logged as in a sliding window, for this long. */
  final long period;

  /** Of a fixed window. */
  final @Nullable WindowBoundaries boundaries;

  private final byte[][] stems = new byte[TAGS.size()][];
  private final long digest;

  RedisLimitKeys(String prefix, SharedCounterKey.CounterNamespace space, Duration lease) {
    Algorithm algorithm = space.algorithm();
    kind = RedisCounterOperation.kindOf(algorithm);
    period = ((isInFlight() ? lease.toNanos() : space.period().nanos()) + 999) / 1000;
    boundaries =
        algorithm == Algorithm.FIXED_WINDOW
            ? new WindowBoundaries(space.period(), space.zone())
            : null;
    digest = digest(prefix, space);
    String start = prefix.replace('{', '_').replace('}', '_');
    String name = space.name().replaceAll("[^A-Za-z0-9_./-]", "_");
    String limit =
        name.substring(0, Math.min(name.length(), LONGEST_NAME))
            + ":"
            + HexFormat.of().toHexDigits(digest);
    Arrays.setAll(stems, i -> (start + ":1:{" + TAGS.get(i) + "}:" + limit + ":").getBytes(UTF_8));
  }

  boolean isInFlight() {
    return kind == RedisCounterOperation.IN_FLIGHT;
  }

  /** Limits that know a client by the same fingerprint share a tag, and so are decided as one. */
  int tag(long fingerprint) {
    return (int) (fingerprint == LimitCounters.NO_KEY ? digest : fingerprint) & (stems.length - 1);
  }

  byte[] key(long fingerprint) {
    byte[] stem = stems[tag(fingerprint)];
    byte[] key = Arrays.copyOf(stem, stem.length + 16);
    for (int i = 0; i < 16; i++) {
      key[stem.length + i] = HEX[(int) (fingerprint >>> (60 - 4 * i)) & 15];
    }
    return key;
  }

  long digest() {
    return digest;
  }

  private static long digest(String prefix, SharedCounterKey.CounterNamespace space) {
    StringBuilder text = new StringBuilder();
    for (String part :
        List.of(
            prefix,
            space.name(),
            space.keyedBy(),
            space.algorithm().label(),
            Long.toString(space.period().nanos()),
            Integer.toString(space.period().months()),
            space.zone().getId())) {
      text.append(part.length()).append(':').append(part);
    }
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      return ByteBuffer.wrap(sha.digest(text.toString().getBytes(UTF_8))).getLong();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
