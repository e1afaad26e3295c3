package dev.weir.token;

import dev.weir.policy.JwtSettings;
import dev.weir.reload.ReloadTransaction;
import dev.weir.time.Clock;
import dev.weir.token.TokenClaims.Status;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of tokens, from one policy to the next: keys while their source is the same, and
 * verified tokens while every setting is. Until a policy has {@code jwt}, it starts and loads
 * nothing. Thread-safe.
 */
public final class TokenService implements AutoCloseable {
  static final int MAX_WAITING = 8192;

  private final Clock clock;
  private final Consumer<String> warnings;
  private final AtomicLongArray counts = new AtomicLongArray(Status.values().length);
  private @Nullable FairWorkQueue queue;
  private @Nullable JwtKeyCache keyCache;
  private @Nullable CachingJwtVerifier verifier;

  public TokenService(Clock clock, Consumer<String> warnings) {
    this.clock = clock;
    this.warnings = warnings;
  }

  /** The verifier for a new policy, which reads these claims; null if it has no {@code jwt}. */
  public synchronized @Nullable CachingJwtVerifier prepare(
      @Nullable JwtSettings settings, Set<String> claimNames, ReloadTransaction reload) {
    if (settings == null) {
      reload.onCommit(this::close);
      return null;
    }
    JwtValidator inspection = new JwtValidator(settings, claimNames);
    if (verifier != null && verifier.validator.equals(inspection)) {
      return verifier;
    }
    if (queue == null) {
      queue = new FairWorkQueue("weir-tokens", MAX_WAITING);
    }
    JwtKeyCache keys =
        keyCache != null && keyCache.source.equals(settings.keys())
            ? keyCache
            : new JwtKeyCache(settings.keys(), clock, warnings);
    CachingJwtVerifier next =
        new CachingJwtVerifier(
            inspection, keys, queue, clock, status -> counts.incrementAndGet(status.ordinal()));
    reload.onCommit(() -> adopt(keys, next));
    return next;
  }

  private synchronized void adopt(JwtKeyCache keys, CachingJwtVerifier next) {
    if (!keys.equals(keyCache)) {
      close();
    }
    keyCache = keys;
    verifier = next;
  }

  /** Starts fetching the keys now, which otherwise the first token does. It does not wait. */
  public synchronized void fetchKeys() {
    if (keyCache != null) {
      keyCache.keepFresh();
    }
  }

  /** How many verifications have ended so. A token that is remembered needs none. */
  public long count(Status status) {
    return counts.get(status.ordinal());
  }

  /** Stops refreshing keys. Tokens that are waiting still get their results. */
  @Override
  public synchronized void close() {
    if (keyCache != null) {
      keyCache.close();
    }
    keyCache = null;
    verifier = null;
  }
}
