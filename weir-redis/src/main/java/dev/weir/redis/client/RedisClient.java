package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.IoThread;
import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs scripts on a single Redis, a Sentinel set or a Cluster. Any thread may call it. */
public final class RedisClient implements AutoCloseable {
  static final Consumer<byte[]> IGNORE = result -> {};

  private static final long ROUND_MILLIS = 500;
  private static final long OPEN_STEP_MILLIS = 20;
  private static final int OPEN_STEPS = 50;

  private static final long NOT_FAILING = Long.MIN_VALUE;

  /** How long failed calls speak against a server whose probes pass, if no more calls come. */
  private static final long FAILURE_MEMORY_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final RedisConnector connector;
  private final RedisHealthMonitor monitor;
  private final RedisFleetMembership registry;
  private final LongAdder calls = new LongAdder();
  private final AtomicBoolean closed = new AtomicBoolean();

  /** When a request's call last failed, if none has succeeded since. */
  private volatile long failedAt = NOT_FAILING;

  private volatile boolean failedTwice;

  /** Lua that returns one string, or nil. */
  public static final class LuaScript {
    private static final byte[] EVAL = RedisCommand.bytes("EVAL");
    private static final byte[] EVALSHA = RedisCommand.bytes("EVALSHA");

    private final byte[] lua;
    private final byte[] sha;

    LuaScript(String text) {
      lua = text.getBytes(UTF_8);
      sha = sha1(lua);
    }

    RedisCommand command(boolean whole, byte[][] keys, byte[][] args) {
      byte[][] words = new byte[3 + keys.length + args.length][];
      words[0] = whole ? EVAL : EVALSHA;
      words[1] = whole ? lua : sha;
      words[2] = RedisCommand.bytes(keys.length);
      System.arraycopy(keys, 0, words, 3, keys.length);
      System.arraycopy(args, 0, words, 3 + keys.length, args.length);
      return new RedisCommand(words);
    }
  }

  private RedisClient(StoreSettings settings, Consumer<String> log) {
    RedisUrl url = RedisUrl.parse(settings.urls());
    connector = new RedisConnector(url.tls(), settings.ca());
    monitor = new RedisHealthMonitor(settings, url, connector, log);
    registry = new RedisFleetMembership(this, settings.prefix());
  }

  /**
   * Waits about a second at most for Redis, then goes on trying in the background. {@code log} is
   * told of each loss and return.
   */
  public static RedisClient open(StoreSettings settings, Consumer<String> log) {
    RedisClient client = new RedisClient(settings, log);
    CompletableFuture<Void> ready = new CompletableFuture<>();
    client.connector.loop.execute(() -> client.start(ready));
    ready.join();
    return client;
  }

  /** The digest as Redis spells it, of a script or in {@code redis.sha1hex}. */
  public static byte[] sha1(byte[] text) {
    try {
      return RedisCommand.bytes(
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(text)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Whether a call failed because Redis is full. It has then changed nothing. */
  public static boolean isOutOfMemory(Throwable failure) {
    return RedisCallException.isOutOfMemory(String.valueOf(failure.getMessage()));
  }

  public LuaScript script(String lua) {
    return new LuaScript(lua);
  }

  /**
   * Runs the script at most once, without blocking. One thread's calls to one server keep their
   * order, unless Redis redirects them or has lost the script. On a Cluster the keys must share a
   * slot.
   *
   * <p>The reply, null for nil, comes on the I/O thread. The call fails at once while its server is
   * unavailable, and otherwise after the store's timeout.
   */
  public CompletionStage<byte[]> run(LuaScript script, byte[][] keys, byte[]... args) {
    return run(script, keys, IGNORE, null, args);
  }

  /**
   * The same, and {@code late} gets a reply that comes after the call has timed out.
   *
   * @param thread the present thread, if it can make the call itself. Its calls keep no order
   */
  public CompletionStage<byte[]> run(
      LuaScript script,
      byte[][] keys,
      Consumer<byte[]> late,
      @Nullable IoThread thread,
      byte[]... args) {
    RedisServer server = monitor.topology.owner(keys);
    if (server == null || server.health.error() != null || closed.get()) {
      return call(script, keys, late, args);
    }
    calls.increment();
    monitor.memory.sent(keys.length);
    CompletableFuture<byte[]> result =
        thread == null
            ? call(script, keys, late, args)
            : server
                .directFrom(thread, monitor)
                .call(script, keys, args, late, () -> call(script, keys, late, args));
    return result.whenComplete((value, failure) -> ended(server, failure));
  }

  @SuppressWarnings("ReferenceEquality")
  private void ended(RedisServer server, @Nullable Throwable failure) {
    if (failure != null && !isOutOfMemory(failure)) {
      failedTwice = failedAt != NOT_FAILING;
      failedAt = System.nanoTime();
      if (failure == monitor.timeoutError) {
        monitor.execute(() -> monitor.requestTimedOut(server));
      }
    } else if (failedAt != NOT_FAILING) {
      failedAt = NOT_FAILING;
    }
  }

  /** The same for a script that runs with or without traffic, which {@link #calls} leaves out. */
  public CompletionStage<byte[]> poll(LuaScript script, byte[][] keys, byte[]... args) {
    return call(script, keys, IGNORE, args);
  }

  /** False until a server has said so. */
  public boolean isCluster() {
    return monitor.topology.isCluster();
  }

  public int slot(byte[] key) {
    return RedisClusterHashSlot.of(key);
  }

  /**
   * Whether every primary replies. On a Cluster, calls to the others work even when it is false.
   */
  public boolean isUp() {
    return monitor.isUp();
  }

  /** Whether the latest calls have failed with an error, or in silence, although probes pass. */
  public boolean isFailing() {
    long at = failedAt;
    return at != NOT_FAILING
        && failedTwice
        && System.nanoTime() - at < FAILURE_MEMORY_NANOS
        && at - monitor.returnedAt > 0;
  }

  /** Whether Redis rejects writes for lack of memory. */
  public boolean isFull() {
    return monitor.memory.isFull();
  }

  /** As {@link dev.weir.limit.CounterStore#newKeysPerClient}. */
  public long newKeysPerClient() {
    return monitor.memory.newKeysPerClient();
  }

  /** Whether the server that holds these keys replies. If not, a call for them fails at once. */
  public boolean reaches(byte[][] keys) {
    RedisServer server = monitor.topology.owner(keys);
    return server != null && server.health.error() == null;
  }

  /** Whether the server that holds these keys is available, and its last call did not time out. */
  public boolean isResponsive(byte[][] keys) {
    RedisServer server = monitor.topology.owner(keys);
    return server != null && server.health.isResponsive();
  }

  /** The gateways last known to share the prefix, this one included. */
  public int nodes() {
    return registry.nodes();
  }

  /** Scripts sent by {@code run}; probes and heartbeats do not count. */
  public long calls() {
    return calls.sum();
  }

  /** A thread for short tasks, which ends with the client. */
  public ScheduledExecutorService timer() {
    return connector.loop;
  }

  /** Leaves the fleet, after the calls made so far. Waits a second or two at most. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      monitor.stop();
      awaitBriefly(
          CompletableFuture.supplyAsync(registry::leave, connector.loop).thenCompose(left -> left));
      monitor.execute(() -> monitor.topology.servers().forEach(RedisServer::disconnect));
      awaitBriefly(connector.close());
    }
  }

  CompletableFuture<byte[]> call(
      LuaScript script, byte[][] keys, Consumer<byte[]> late, byte[]... args) {
    RedisServer server = monitor.topology.owner(keys);
    if (server == null) {
      return CompletableFuture.failedFuture(monitor.topology.unknown());
    }
    RedisCallException error = server.health.error();
    if (error != null) {
      return CompletableFuture.failedFuture(error);
    }
    RedisScriptCall call = new RedisScriptCall(monitor, server, script, keys, args, late);
    try {
      connector.loop.execute(call);
    } catch (RejectedExecutionException ended) {
      return CompletableFuture.failedFuture(new RedisCallException("the store is closed"));
    }
    return call.result;
  }

  private void start(CompletableFuture<Void> ready) {
    giveUp(ready, OPEN_STEPS);
    monitor.timeDirectCalls();
    round().whenComplete((done, failure) -> ready.complete(null));
    connector.loop.scheduleWithFixedDelay(
        () -> {
          if (!closed.get()) {
            monitor.check();
            monitor.memory.pollIfDue();
            registry.beat();
          }
        },
        ROUND_MILLIS,
        ROUND_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  private CompletableFuture<?> round() {
    return monitor.check().thenRun(monitor.memory::pollIfDue).thenCompose(done -> registry.beat());
  }

  /** Counts in steps, so that the time a cold JVM spends loading classes is left out. */
  private void giveUp(CompletableFuture<Void> ready, int steps) {
    if (steps == 0) {
      ready.complete(null);
    } else if (!ready.isDone()) {
      connector.loop.schedule(
          () -> giveUp(ready, steps - 1), OPEN_STEP_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private static void awaitBriefly(CompletableFuture<?> step) {
    step.handle((done, failure) -> true).completeOnTimeout(true, 1, TimeUnit.SECONDS).join();
  }
}
