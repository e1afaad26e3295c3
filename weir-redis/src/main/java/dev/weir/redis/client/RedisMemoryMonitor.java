package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows how full the fullest primary is, so that a flood of new keys can be stopped before Redis
 * rejects writes. A flood fills a small Redis between two polls, so it also polls after a number of
 * keys has been sent.
 *
 * <p>While memory is short, a client may bring as many keys as would fill a part of what is free.
 * That is generous while much is, and no number of clients or nodes can use up the rest with it.
 */
final class RedisMemoryMonitor {
  private static final double SHORT_FROM = 0.8;

  // A state ends below where it starts, so that the log does not flap.
  private static final double SHORT_UNTIL = 0.75;
  private static final double FULL_UNTIL = 0.98;

  /** About what a counter takes, with its key and expiry. */
  private static final int BYTES_PER_COUNTER = 256;

  /** A client's new keys may take one part in so many of the free memory. */
  private static final int CLIENT_SHARE = 4;

  /** Several times what a counter takes, as others may be writing too. */
  private static final int BYTES_PER_KEY_SENT = 8 * BYTES_PER_COUNTER;

  private static final int MIN_KEYS_BETWEEN_POLLS = 200;

  /** How long a rejected write shows that Redis is full, unless its memory shows otherwise. */
  private static final long FULL_NANOS = TimeUnit.SECONDS.toNanos(10);

  /** While memory is short, it polls in every round of the health monitor instead. */
  private static final long POLL_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final Pattern USED = Pattern.compile("(?m)^used_memory:(\\d+)");
  private static final Pattern MAX = Pattern.compile("(?m)^maxmemory:(\\d+)");

  private enum MemoryPressure {
    AMPLE("Redis has enough free memory again"),
    SHORT(
        "Redis is short of memory, so clients that bring many new keys share counters; raise its maxmemory"),
    FULL(
        "Redis is full and rejects new keys, so on_failure applies to their requests; raise its maxmemory");

    final String message;

    MemoryPressure(String message) {
      this.message = message;
    }
  }

  /** One server's memory in bytes. Without {@code maxmemory}, its max is the largest number. */
  private record RedisMemoryUsage(long used, long max) {
    double fraction() {
      return (double) used / (double) max;
    }

    long free() {
      return Math.max(0, max - used);
    }
  }

  private final RedisHealthMonitor monitor;
  private final Consumer<String> log;
  private final AtomicLong keysUntilPoll = new AtomicLong(Long.MAX_VALUE);
  private volatile MemoryPressure state = MemoryPressure.AMPLE;
  private volatile long newKeysPerClient = Long.MAX_VALUE;
  private boolean polling;
  private long polledAt = System.nanoTime() - POLL_NANOS;
  private long rejectedAt;

  RedisMemoryMonitor(RedisHealthMonitor monitor, Consumer<String> log) {
    this.monitor = monitor;
    this.log = log;
  }

  boolean isFull() {
    return state == MemoryPressure.FULL;
  }

  long newKeysPerClient() {
    return newKeysPerClient;
  }

  /** Any thread may call this. */
  void sent(int keys) {
    if (keysUntilPoll.get() != Long.MAX_VALUE && keysUntilPoll.addAndGet(-keys) < 0) {
      keysUntilPoll.set(Long.MAX_VALUE);
      monitor.execute(this::poll);
    }
  }

  /** Redis has rejected a write for lack of memory. */
  void writeRejected() {
    rejectedAt = System.nanoTime();
    enter(MemoryPressure.FULL, 0);
  }

  void pollIfDue() {
    if (state != MemoryPressure.AMPLE || System.nanoTime() - polledAt >= POLL_NANOS) {
      poll();
    }
  }

  private void poll() {
    List<RedisServer> primaries = monitor.topology.primaries();
    if (polling || primaries.isEmpty()) {
      return;
    }
    polling = true;
    List<CompletableFuture<@Nullable RedisMemoryUsage>> replies =
        primaries.stream()
            .map(
                server ->
                    server
                        .ask("INFO", "memory")
                        .<@Nullable RedisMemoryUsage>handle((text, failure) -> parse(text)))
            .toList();
    CompletableFuture.allOf(replies.toArray(CompletableFuture<?>[]::new))
        .thenRun(
            () ->
                polled(
                    replies.stream()
                        .map(CompletableFuture::join)
                        .filter(Objects::nonNull)
                        .max(Comparator.comparingDouble(RedisMemoryUsage::fraction))
                        .orElse(null)));
  }

  /** The usage is null if no server reports its memory. */
  private void polled(@Nullable RedisMemoryUsage usage) {
    polling = false;
    polledAt = System.nanoTime();
    boolean recentlyFull = isFull() && polledAt - rejectedAt < FULL_NANOS;
    if (usage == null) {
      enter(recentlyFull ? MemoryPressure.FULL : MemoryPressure.AMPLE, 0);
      return;
    }
    keysUntilPoll.set(
        usage.max == Long.MAX_VALUE
            ? Long.MAX_VALUE
            : Math.max(MIN_KEYS_BETWEEN_POLLS, usage.free() / BYTES_PER_KEY_SENT));
    if (isFull() && usage.fraction() >= (recentlyFull ? FULL_UNTIL : 1)) {
      enter(MemoryPressure.FULL, 0);
    } else {
      double shortFrom = state == MemoryPressure.AMPLE ? SHORT_FROM : SHORT_UNTIL;
      enter(
          usage.fraction() >= shortFrom ? MemoryPressure.SHORT : MemoryPressure.AMPLE,
          usage.free());
    }
  }

  private void enter(MemoryPressure next, long freeBytes) {
    newKeysPerClient =
        next == MemoryPressure.AMPLE
            ? Long.MAX_VALUE
            : freeBytes / BYTES_PER_COUNTER / CLIENT_SHARE;
    if (next != state) {
      state = next;
      log.accept(next.message);
    }
  }

  private static @Nullable RedisMemoryUsage parse(@Nullable Object info) {
    String text = info instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    Matcher used = USED.matcher(text);
    Matcher max = MAX.matcher(text);
    if (!used.find() || !max.find()) {
      return null;
    }
    long bytes = (long) Double.parseDouble(max.group(1));
    return new RedisMemoryUsage(Long.parseLong(used.group(1)), bytes == 0 ? Long.MAX_VALUE : bytes);
  }
}
