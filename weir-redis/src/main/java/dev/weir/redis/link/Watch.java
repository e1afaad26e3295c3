package dev.weir.redis.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.RedisUrl;
import dev.weir.share.StoreSettings;
import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Probes every primary in the background, follows failovers, and says what came and went. */
final class Watch {
  /** A write, since a replica or a full server still answers PING. */
  private static final Link.Script PROBE =
      new Link.Script("redis.call('SET', KEYS[1], '', 'PX', 1) return ''");

  private static final int MOST_PROBE_KEYS = 200_000;

  final EventLoop loop;
  final Topology topology;
  final long timeoutNanos;
  final Trouble silence;
  private final News news;
  private final String probeKey;
  private final Map<Server, byte[][]> probeKeys = new HashMap<>();
  private final Map<Server, CompletableFuture<?>> probes = new HashMap<>();

  /** When each server's oldest unanswered probe left. */
  private final Map<Server, Long> silentSince = new HashMap<>();

  private volatile boolean stopped;

  Watch(StoreSettings settings, RedisUrl url, Dialer dialer, Consumer<String> log) {
    this.loop = dialer.loop;
    this.topology = new Topology(url, dialer);
    this.timeoutNanos = settings.timeout().toNanos();
    this.silence = new Trouble("no answer within " + settings.timeout().toMillis() + "ms");
    this.news = new News(url.addresses(), log);
    this.probeKey = settings.prefix() + ":1:probe:";
  }

  boolean isUp() {
    List<Server> primaries = topology.primaries();
    for (Server primary : primaries) {
      if (primary.health.trouble() != null) {
        return false;
      }
    }
    return !stopped && !primaries.isEmpty();
  }

  /** One round. A silent informant does not hold up the probes of known primaries. */
  CompletableFuture<?> look() {
    CompletableFuture<Void> known = probeAll();
    if (isUp() && !topology.isCluster() && !topology.isSentinel()) {
      return known;
    }
    List<Server> before = topology.primaries();
    return topology
        .refresh()
        .thenCompose(done -> before.equals(topology.primaries()) ? known : probeAll())
        .thenRun(this::report);
  }

  void stop() {
    stopped = true;
  }

  /** Probes at once, so that the verdict does not need more callers to wait. */
  void timedOut(Server server, long sentNanos) {
    if (server.health.timedOut(sentNanos, System.nanoTime(), silence)) {
      loop.execute(() -> probe(server));
      report();
    }
  }

  /** {@code reply} is Redis's error, or empty if the connection failed. */
  void failed(Server server, String reply, Trouble trouble) {
    if (Trouble.isOutage(reply) && server.health.trouble() == null) {
      server.health.lost(trouble);
      topology.refresh();
    } else if (!reply.isEmpty() && server.health.trouble() == null) {
      news.callFailed(server, trouble);
    }
    report();
  }

  private CompletableFuture<Void> probeAll() {
    return CompletableFuture.allOf(
        topology.primaries().stream().map(this::probe).toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> probe(Server server) {
    CompletableFuture<?> running = probes.get(server);
    if (running != null && !running.isDone()) {
      return running;
    }
    byte[][] key = keyOn(server);
    if (key == null || stopped) {
      return CompletableFuture.completedFuture(null);
    }
    silentSince.putIfAbsent(server, System.nanoTime());
    Call call =
        new Call(this, server, PROBE, key, new byte[0][], late -> silentSince.remove(server));
    CompletableFuture<?> probe =
        call.answer.handle(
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
  private void probed(Server server, @Nullable Throwable failure) {
    long now = System.nanoTime();
    if (failure == null) {
      silentSince.remove(server);
      server.health.passedProbe();
    } else if (now - silentSince.getOrDefault(server, now) >= Dialer.PATIENCE.toNanos()) {
      silentSince.remove(server);
      if (server.health.trouble() == null) {
        server.health.lost(Trouble.of(failure));
      }
      server.hangUp();
    }
    report();
  }

  /** A key that this server holds, or null if it is no longer a primary. */
  private byte @Nullable [][] keyOn(Server server) {
    byte[][] key = probeKeys.get(server);
    for (int i = 0; key == null || topology.owner(key) != server; i++) {
      if (i == MOST_PROBE_KEYS || !topology.primaries().contains(server)) {
        return null;
      }
      key = new byte[][] {(probeKey + i).getBytes(UTF_8)};
    }
    probeKeys.put(server, key);
    return key;
  }

  private void report() {
    if (!stopped && topology.hasAsked()) {
      news.update(topology.primaries(), topology.unknown());
    }
  }
}
