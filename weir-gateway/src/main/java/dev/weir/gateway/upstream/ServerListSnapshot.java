package dev.weir.gateway.upstream;

import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.policy.Upstream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A group's servers as they stood at one moment, in the order in which requests turn to them. */
final class ServerListSnapshot {
  final List<UpstreamServer> servers;
  final int size;

  /** Those that new requests go to. */
  final List<UpstreamServer> serving;

  /** When the first ejection ends, and with it this roster. */
  final long expiresAt;

  /**
   * Whether a name or a registry is being read for the first time, so that more servers may come.
   */
  final boolean growing;

  /** Primaries, backups and the ejected, less any kind that has no healthy server. */
  private final List<LoadBalancer<UpstreamServer>> tiers = new ArrayList<>();

  /** The first tier, or null if a new request has no server yet or at all. */
  private final @Nullable LoadBalancer<UpstreamServer> first;

  private final int inService;
  private final List<Runnable> waiting = new ArrayList<>();
  private boolean replaced;

  /** {@code awaited} are the entries whose names have had no response yet. */
  ServerListSnapshot(
      List<UpstreamServer> servers,
      List<Upstream.Server> awaited,
      boolean awaitsRegistry,
      AtomicLong turns) {
    this.servers = servers;
    this.size = servers.size();
    this.growing = awaitsRegistry || !awaited.isEmpty();
    List<UpstreamServer> primaries = new ArrayList<>();
    List<UpstreamServer> backups = new ArrayList<>();
    List<UpstreamServer> ejected = new ArrayList<>();
    long expires = ServerHealth.NEVER;
    for (UpstreamServer server : servers) {
      expires = Math.min(expires, server.health.ejectedUntil());
      if (server.health.isHealthy()) {
        List<UpstreamServer> usual = server.entry().backup() ? backups : primaries;
        (server.health.isEjected() ? ejected : usual).add(server);
      }
    }
    for (List<UpstreamServer> tier : List.of(primaries, backups, ejected)) {
      if (!tier.isEmpty()) {
        tiers.add(
            new LoadBalancer<>(tier, each -> each.health, each -> each.entry().weight(), turns));
      }
    }
    this.serving = !primaries.isEmpty() ? primaries : backups.isEmpty() ? ejected : backups;
    this.expiresAt = expires;
    this.inService = primaries.size() + backups.size();
    boolean primaryAwaited = awaited.stream().anyMatch(entry -> !entry.backup());
    this.first = tiers.isEmpty() || (primaries.isEmpty() && primaryAwaited) ? null : tiers.get(0);
  }

  /** The servers that are healthy and not ejected. */
  int inService() {
    return inService;
  }

  /** Runs the step on this loop once there is a newer roster. */
  synchronized void whenReplaced(WorkerEventLoop loop, Runnable step) {
    if (replaced) {
      loop.execute(step);
    } else {
      waiting.add(() -> loop.execute(step));
    }
  }

  synchronized void replace() {
    replaced = true;
    waiting.forEach(Runnable::run);
    waiting.clear();
  }

  /** Whether a client that is tied to this server should stay with it. */
  boolean mayKeepUsing(UpstreamServer server) {
    return server.health.isInService() ? servers.contains(server) : serving.contains(server);
  }

  @Nullable UpstreamServer pick(long now) {
    return first == null ? null : first.pick(now);
  }

  @Nullable UpstreamServer pickOther(Predicate<UpstreamServer> tried, long seed, long now) {
    for (LoadBalancer<UpstreamServer> tier : tiers) {
      UpstreamServer server = tier.pickOther(tried, seed, now);
      if (server != null) {
        return server;
      }
    }
    return null;
  }
}
