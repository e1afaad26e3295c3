package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows how full each primary is, so that invented keys can be turned away before Redis is. A
 * flood fills a small Redis within one round, so it also looks after so many keys have been sent.
 */
final class RedisMemoryMonitor {
  private static final double SHORT_FROM = 0.8;

  /** Several times what a counter takes, as others may be writing too. */
  private static final int BYTES_PER_KEY = 2048;

  private static final int LEAST_KEYS = 200;

  /** How long a refused write counts as a shortage, where Redis does not tell its memory. */
  private static final long FULL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private static final long REST_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final Pattern USED = Pattern.compile("(?m)^used_memory:(\\d+)");
  private static final Pattern MOST = Pattern.compile("(?m)^maxmemory:(\\d+)");

  private final RedisHealthMonitor watch;
  private final Consumer<String> log;
  private final AtomicLong keysUntilLook = new AtomicLong(Long.MAX_VALUE);
  private volatile boolean isShort;
  private boolean looking;
  private long lookedAt = System.nanoTime() - REST_NANOS;
  private long refusedAt = System.nanoTime() - FULL_NANOS;

  RedisMemoryMonitor(RedisHealthMonitor watch, Consumer<String> log) {
    this.watch = watch;
    this.log = log;
  }

  boolean isShort() {
    return isShort;
  }

  /** Any thread may call this. */
  void sent(int keys) {
    if (keysUntilLook.get() != Long.MAX_VALUE && keysUntilLook.addAndGet(-keys) < 0) {
      keysUntilLook.set(Long.MAX_VALUE);
      watch.tell(this::look);
    }
  }

  /** Redis has refused a write for want of memory. */
  void refused() {
    refusedAt = System.nanoTime();
    conclude(true);
  }

  void lookIfDue() {
    if (System.nanoTime() - lookedAt >= REST_NANOS) {
      look();
    }
  }

  private void look() {
    List<RedisServer> primaries = watch.topology.primaries();
    if (looking || primaries.isEmpty()) {
      return;
    }
    looking = true;
    List<CompletableFuture<Long>> rooms =
        primaries.stream()
            .map(server -> server.ask("INFO", "memory").handle((text, failure) -> roomIn(text)))
            .toList();
    CompletableFuture.allOf(rooms.toArray(CompletableFuture<?>[]::new))
        .thenRun(
            () -> looked(rooms.stream().mapToLong(CompletableFuture::join).min().orElseThrow()));
  }

  private void looked(long room) {
    looking = false;
    lookedAt = System.nanoTime();
    boolean unbounded = room <= 0 || room == Long.MAX_VALUE;
    keysUntilLook.set(unbounded ? Long.MAX_VALUE : Math.max(LEAST_KEYS, room / BYTES_PER_KEY));
    conclude(room <= 0 || lookedAt - refusedAt < FULL_NANOS);
  }

  private void conclude(boolean nowShort) {
    if (nowShort != isShort) {
      isShort = nowShort;
      log.accept(
          nowShort
              ? "Redis is short of memory, so clients that bring many new keys share counters; raise its maxmemory"
              : "Redis has memory to spare again");
    }
  }

  /** The bytes that may be added before it is short; the largest number if it does not say. */
  private static long roomIn(@Nullable Object info) {
    String text = info instanceof byte[] bytes ? new String(bytes, UTF_8) : "";
    Matcher used = USED.matcher(text);
    Matcher most = MOST.matcher(text);
    return used.find() && most.find() && !most.group(1).equals("0")
        ? (long) (SHORT_FROM * Double.parseDouble(most.group(1))) - Long.parseLong(used.group(1))
        : Long.MAX_VALUE;
  }
}
