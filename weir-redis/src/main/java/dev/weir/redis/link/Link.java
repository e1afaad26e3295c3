package dev.weir.redis.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.codec.Base16;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** Runs scripts on a single Redis, a Sentinel set or a Cluster. Any thread may call it. */
public final class Link implements AutoCloseable {
  static final Consumer<byte[]> IGNORE = answer -> {};

  private static final long ROUND_MILLIS = 500;
  private static final long OPEN_STEP_MILLIS = 20;
  private static final int OPEN_STEPS = 50;

  private final Dialer dialer;
  private final Watch watch;
  private final Census census;
  private final LongAdder calls = new LongAdder();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("weir-redis-timer", true));

  /** Lua that returns one string, or nil. */
  public static final class Script {
    final byte[] lua;
    final byte[] sha;

    Script(String text) {
      lua = text.getBytes(UTF_8);
      sha = Base16.digest(lua).getBytes(UTF_8);
    }
  }

  private Link(StoreSettings settings, Consumer<String> log) {
    RedisUrl url = RedisUrl.parse(settings.urls());
    dialer = new Dialer(url.tls(), settings.ca());
    watch = new Watch(settings, url, dialer, log);
    census = new Census(this, settings.prefix());
  }

  /**
   * Waits about a second at most for Redis, then goes on trying in the background. {@code log}
   * hears of each loss and return.
   */
  public static Link open(StoreSettings settings, Consumer<String> log) {
    Link link = new Link(settings, log);
    CompletableFuture<Void> ready = new CompletableFuture<>();
    link.dialer.loop.execute(() -> link.start(ready));
    ready.join();
    return link;
  }

  public Script script(String lua) {
    return new Script(lua);
  }

  /**
   * Runs the script at most once, without blocking. One thread's calls to one server keep their
   * order, unless Redis redirects them or has lost the script. On a Cluster the keys must share a
   * slot.
   *
   * <p>The answer, null for nil, comes on the I/O thread. The call fails at once while its server
   * is away, and otherwise after the store's timeout.
   */
  public CompletionStage<byte[]> run(Script script, byte[][] keys, byte[]... args) {
    return run(script, keys, IGNORE, args);
  }

  /** The same, and {@code late} gets an answer that comes after the call has timed out. */
  public CompletionStage<byte[]> run(
      Script script, byte[][] keys, Consumer<byte[]> late, byte[]... args) {
    CompletableFuture<byte[]> answer = call(script, keys, late, args);
    if (!answer.isCompletedExceptionally()) {
      calls.increment();
    }
    return answer;
  }

  /** The same for a script that runs with or without traffic, which {@link #calls} leaves out. */
  public CompletionStage<byte[]> poll(Script script, byte[][] keys, byte[]... args) {
    return call(script, keys, IGNORE, args);
  }

  /** False until a server has said so. */
  public boolean isCluster() {
    return watch.topology.isCluster();
  }

  public int slot(byte[] key) {
    return SlotHash.getSlot(key);
  }

  /**
   * Whether every primary answers. On a Cluster, calls to the others work even when it is false.
   */
  public boolean isUp() {
    return watch.isUp();
  }

  /** Whether the server that holds these keys answers. If not, a call for them fails at once. */
  public boolean reaches(byte[][] keys) {
    Server server = watch.topology.owner(keys);
    return server != null && server.health.trouble() == null;
  }

  /** The gateways last known to share the prefix, this one included. */
  public int nodes() {
    return census.nodes();
  }

  /** Scripts sent by {@code run}; probes and heartbeats do not count. */
  public long calls() {
    return calls.sum();
  }

  /** A thread for short tasks, which ends with the link. */
  public ScheduledExecutorService timer() {
    return timer;
  }

  /** Leaves the fleet, after the calls made so far. Waits a second or two at most. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      timer.shutdownNow();
      watch.stop();
      awaitBriefly(
          CompletableFuture.supplyAsync(census::leave, dialer.loop).thenCompose(left -> left));
      awaitBriefly(dialer.close());
    }
  }

  CompletableFuture<byte[]> call(
      Script script, byte[][] keys, Consumer<byte[]> late, byte[]... args) {
    Server server = watch.topology.owner(keys);
    if (server == null) {
      return CompletableFuture.failedFuture(watch.topology.unknown());
    }
    Trouble trouble = server.health.trouble();
    if (trouble != null) {
      return CompletableFuture.failedFuture(trouble);
    }
    Call call = new Call(watch, server, script, keys, args, late);
    try {
      dialer.loop.execute(call);
    } catch (RejectedExecutionException ended) {
      return CompletableFuture.failedFuture(new Trouble("the store is closed"));
    }
    return call.answer;
  }

  private void start(CompletableFuture<Void> ready) {
    giveUp(ready, OPEN_STEPS);
    round().whenComplete((done, failure) -> ready.complete(null));
    dialer.loop.scheduleWithFixedDelay(
        () -> {
          if (!closed.get()) {
            watch.look();
            census.beat();
          }
        },
        ROUND_MILLIS,
        ROUND_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  private CompletableFuture<?> round() {
    return watch.look().thenCompose(done -> census.beat());
  }

  /** Counts in steps, so that the time a cold JVM spends loading classes is left out. */
  private void giveUp(CompletableFuture<Void> ready, int steps) {
    if (steps == 0) {
      ready.complete(null);
    } else if (!ready.isDone()) {
      dialer.loop.schedule(() -> giveUp(ready, steps - 1), OPEN_STEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private static void awaitBriefly(CompletableFuture<?> step) {
    step.handle((done, failure) -> true).completeOnTimeout(true, 1, TimeUnit.SECONDS).join();
  }
}
