package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Probes every primary in the background, follows failovers, and says what came and went. */
final class RedisHealthMonitor {
  /** A write, since a replica still replies PING; and one that a full server takes. */
  private static final RedisClient.LuaScript PROBE =
      new RedisClient.LuaScript("redis.call('DEL', KEYS[1]) return ''");

  private static final int MAX_PROBE_KEYS = 200_000;

  final EventLoop loop;
  final RedisTopology topology;
  final long timeoutNanos;
  final RedisCallException timeoutError;
  final RedisMemoryMonitor memory;
  private final RedisStatusLog statusLog;
  private final String probeKey;
  private final Map<RedisServer, byte[][]> probeKeys = new HashMap<>();
  private final Map<RedisServer, CompletableFuture<?>> probes = new HashMap<>();

  /** When each server's oldest unconfirmed probe left. */
  private final Map<RedisServer, Long> silentSince = new HashMap<>();

  private volatile boolean stopped;

  /** When a server that was unavailable last passed a probe. */
  volatile long returnedAt = System.nanoTime();

  RedisHealthMonitor(
      StoreSettings settings, RedisUrl url, RedisConnector connector, Consumer<String> log) {
    this.loop = connector.loop;
    this.topology = new RedisTopology(url, connector, settings.prefix());
    this.memory = new RedisMemoryMonitor(this, log);
    this.timeoutNanos = settings.timeout().toNanos();
    this.timeoutError =
        new RedisCallException("no response within " + settings.timeout().toMillis() + "ms");
    this.statusLog = new RedisStatusLog(url.addresses(), log);
    this.probeKey = settings.prefix() + ":1:probe:";
  }

  boolean isUp() {
    List<RedisServer> primaries = topology.primaries();
    for (RedisServer primary : primaries) {
      if (primary.health.error() != null) {
        return false;
      }
    }
    return !stopped && !primaries.isEmpty();
  }

  /** One round. A topology query that hangs does not hold up the probes of known primaries. */
  CompletableFuture<?> check() {
    CompletableFuture<Void> known = probeAll();
    if (isUp() && !topology.isCluster() && !topology.isSentinel()) {
      return known;
    }
    List<RedisServer> before = topology.primaries();
    return topology
        .refresh()
        .thenCompose(done -> before.equals(topology.primaries()) ? known : probeAll())
        .thenRun(this::report);
  }

  void stop() {
    stopped = true;
  }

  boolean isStopped() {
    return stopped;
  }

  /** Runs a step on the client's loop, unless that has ended. Any thread may call this. */
  void execute(Runnable step) {
    try {
      loop.execute(step);
    } catch (RejectedExecutionException ended) {
      stopped = true;
    }
  }

  /** Times the calls of other threads' connections, from now until it is stopped. */
  void timeDirectCalls() {
    long now = System.nanoTime();
    long wait = timeoutNanos;
    for (RedisServer server : topology.servers()) {
      for (EventLoopRedisConnection connection : server.directConnections()) {
        wait = Math.min(wait, connection.checkDeadline(now) - now);
      }
    }
    if (!stopped) {
      loop.schedule(this::timeDirectCalls, wait, TimeUnit.NANOSECONDS);
    }
  }

  /** Probes at once, so that the verdict does not need more requests to wait. */
  void timedOut(RedisServer server, long sentNanos) {
    if (server.health.timedOut(sentNanos, System.nanoTime(), timeoutError)) {
      loop.execute(() -> probe(server));
      report();
    }
  }

  /** A request's call has timed out, which a probe's need not be told. */
  void requestTimedOut(RedisServer server) {
    if (server.health.error() == null) {
      statusLog.callTimedOut(server, timeoutError);
    }
  }

  /** {@code reply} is Redis's error, or empty if the connection failed. */
  void failed(RedisServer server, String reply, RedisCallException error) {
    if (RedisCallException.isOutOfMemory(reply)) {
      memory.writeRejected();
    } else if (reply.startsWith("CROSSSLOT")) {
      topology.assumeSharded();
    } else if (RedisCallException.isOutage(reply) && server.health.error() == null) {
      server.health.lost(error);
      topology.refresh();
    } else if (!reply.isEmpty() && server.health.error() == null) {
      statusLog.callFailed(server, error);
    }
    report();
  }

  private CompletableFuture<Void> probeAll() {
    return CompletableFuture.allOf(
        topology.primaries().stream().map(this::probe).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> probe(RedisServer server) {
    CompletableFuture<?> running = probes.get(server);
    if (running != null && !running.isDone()) {
      return running;
    }
    byte[][] key = keyOn(server);
    if (key == null || stopped) {
      return CompletableFuture.completedFuture(null);
    }
    silentSince.putIfAbsent(server, System.nanoTime());
    RedisScriptCall call =
        new RedisScriptCall(
            this, server, PROBE, key, new byte[0][], late -> silentSince.remove(server));
    CompletableFuture<?> probe =
        call.result.handle(
            (value, failure) -> {
              probed(server, failure);
              return null;
            });
    probes.put(server, probe);
    call.run();
    return probe;
  }

  /**
   * A connection that stays silent may be dead without our knowing, and one that stays refused may
   * lead to a replica whose name has moved on. Both are made again.
   */
  private void probed(RedisServer server, @Nullable Throwable failure) {
    long now = System.nanoTime();
    if (failure == null) {
      silentSince.remove(server);
      if (server.health.error() != null) {
        returnedAt = now;
      }
      server.health.passedProbe();
    } else if (now - silentSince.getOrDefault(server, now)
        >= RedisConnector.CONNECTION_TIMEOUT.toNanos()) {
      silentSince.remove(server);
      if (server.health.error() == null) {
        server.health.lost(RedisCallException.of(failure));
      }
      server.disconnect();
    }
    report();
  }

  /** A key that this server holds, or null if it is no longer a primary. */
  private byte @Nullable [][] keyOn(RedisServer server) {
    byte[][] key = probeKeys.get(server);
    for (int i = 0; key == null || topology.owner(key) != server; i++) {
      if (i == MAX_PROBE_KEYS || !topology.primaries().contains(server)) {
        return null;
      }
      key = new byte[][] {(probeKey + i).getBytes(UTF_8)};
    }
    probeKeys.put(server, key);
    return key;
  }

  private void report() {
    if (!stopped && topology.hasAsked()) {
      statusLog.update(topology.primaries(), topology.unknown());
    }
  }
}
