package dev.weir.gateway.decision;

import dev.weir.engine.Engine;
import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.cache.RouteCaches;
import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.listen.CompiledListener;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.proxy.GatewayLiveState;
import dev.weir.gateway.proxy.QueuedWriteDelivery;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Loads and runs the code of both protocols before anyone waits for it: a cold JVM takes many times
 * Envoy's patience. The calls cross real sockets and the real loops, but meet a policy, counters
 * and metrics of their own.
 */
final class DecisionWarmUp {
  private static final String POLICY =
      """
      clients: { from: "api_key:X-Key", known: { a: { api_keys: [k1], plan: p } } }
      trusted_proxies: [10.0.0.0/8]
      limits:
        bucket: { per: ip, rate: 1000/s, burst: 1000 }
        fixed: { per: client, rate: 1000/day, plans: { p: 2000/day } }
      routes:
        pattern:
          path: /a/{b}
          methods: [GET]
          limits: { few: { per: ["param:b", "header:X-Key"], rate: 2/h } }
        regex:
          regex: ^/c/\\d+$
          limits: { many: { per: ["query:d", "cookie:e"], rate: 1000/h } }
      """;

  /** It refuses everything, and a refusal writes nothing to the store. */
  private static final String SHARED_POLICY = "limits: { weir-rehearsal: { per: ip, rate: 0/h } }";

  private static final List<String> TARGETS = List.of("/a/1", "/c/1?d=2", "/A//%31", "/z");
  private static final int CALLS = 48;
  private static final int PATIENCE_MILLIS = 60_000;
  private static final int STORE_PATIENCE_MILLIS = 500;

  private DecisionWarmUp() {}

  static void run(WorkerEventLoopGroup loops, @Nullable SharedStore store, Clock clock)
      throws IOException {
    try {
      play(policy(POLICY), loops, null, clock);
    } catch (IOException e) {
      throw new IOException("the decision service could not warm up: " + e.getMessage(), e);
    }
    if (store != null && store.isUp()) {
      try {
        play(policy(SHARED_POLICY), loops, store, clock);
      } catch (SocketTimeoutException slow) {
        // Readiness never waits for the store.
      }
    }
  }

  private static void play(
      Policy policy, WorkerEventLoopGroup loops, @Nullable SharedStore store, Clock clock)
      throws IOException {
    Engine engine = new Engine(clock);
    engine.watchKeys();
    QueueRegistry queues = new QueueRegistry(QueuedWriteDelivery.deliverer(loops, () -> null));
    ResponseCache cache = new ResponseCache(clock);
    Telemetry telemetry = new Telemetry(clock, loops.count());
    GatewayMeters meters = new GatewayMeters(loops.count(), List.of());
    CompiledConfig config =
        new CompiledConfig(
            engine.apply(policy, store),
            new GatewayLiveState(
                Map.of(), cache, RouteCaches.NONE, queues, Map.of(), meters, telemetry));
    RequiredDecisionAttributes needs = new RequiredDecisionAttributes(policy, warning -> {});
    Listeners stage = new Listeners(loops, new DecisionService(() -> config, () -> needs), false);
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try {
      stage.add(List.of(CompiledListener.plain(new Endpoint(loopback.getHostAddress(), 0))));
      int port = stage.inUse().get(0).address().port();
      // Connections go to the loops in turn, and each loop has buffers of its own to set up.
      for (int i = 0; i < 2 * loops.count(); i++) {
        try (Socket socket = new Socket(loopback, port)) {
          socket.setSoTimeout(store == null ? PATIENCE_MILLIS : STORE_PATIENCE_MILLIS);
          socket.setTcpNoDelay(true);
          DecisionWarmUpClient proxy = new DecisionWarmUpClient(socket, TARGETS);
          int calls = store == null && i % loops.count() == 0 ? CALLS : TARGETS.size();
          if (i < loops.count()) {
            proxy.playEnvoy(calls);
          } else {
            proxy.playNginx(calls);
          }
        }
      }
    } finally {
      stage.keepOnly(List.of());
      telemetry.close();
      cache.close();
      queues.close();
    }
  }

  private static Policy policy(String text) {
    return PolicyLoader.loadOwn(text).policy();
  }
}
