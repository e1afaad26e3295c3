package dev.weir.token;

import dev.weir.policy.Jwt;
import dev.weir.time.Clock;
import dev.weir.token.Claims.Status;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is known of tokens, from one policy to the next: keys while their source is the same, and
 * verified tokens while every setting is. Until a policy has {@code jwt}, it starts and loads
 * nothing. Thread-safe.
 */
public final class Tokens implements AutoCloseable {
  private static final int IDLE_SECONDS = 10;

  private final Clock clock;
  private final Consumer<String> warnings;
  private final AtomicLongArray counts = new AtomicLongArray(Status.values().length);
  private @Nullable FairQueue queue;
  private @Nullable KeyRing ring;
  private @Nullable Verifier verifier;

  public Tokens(Clock clock, Consumer<String> warnings) {
    this.clock = clock;
    this.warnings = warnings;
  }

  /** The verifier for a new policy, which reads these claims; null if it has no {@code jwt}. */
  public synchronized @Nullable Verifier apply(@Nullable Jwt settings, Set<String> claimNames) {
    if (settings == null) {
      close();
      return null;
    }
    if (queue == null) {
      queue = new FairQueue(workers());
    }
    if (ring == null || !ring.source.equals(settings.keys())) {
      close();
      ring = new KeyRing(settings.keys(), clock, warnings);
    }
    Inspection inspection = new Inspection(settings, claimNames);
    if (verifier == null || !verifier.inspection.equals(inspection)) {
      verifier =
          new Verifier(
              inspection, ring, queue, clock, status -> counts.incrementAndGet(status.ordinal()));
    }
    return verifier;
  }

  /** Starts fetching the keys now, which otherwise the first token does. It does not wait. */
  public synchronized void fetchKeys() {
    if (ring != null) {
      ring.keepFresh();
    }
  }

  /** How many verifications have ended so. A token that is remembered needs none. */
  public long count(Status status) {
    return counts.get(status.ordinal());
  }

  /** Stops refreshing keys. Tokens that are waiting still get their answers. */
  @Override
  public synchronized void close() {
    if (ring != null) {
      ring.close();
    }
    ring = null;
    verifier = null;
  }

  /** Half of the cores at most, which bounds what a flood can take. Idle threads end. */
  private static ThreadPoolExecutor workers() {
    int count = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    ThreadPoolExecutor workers =
        new ThreadPoolExecutor(
            count,
            count,
            IDLE_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            threads("weir-tokens"));
    workers.allowCoreThreadTimeOut(true);
    return workers;
  }

  static ThreadFactory threads(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
