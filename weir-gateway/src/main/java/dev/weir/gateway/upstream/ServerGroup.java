package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.tls.UpstreamTls;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.upstream.discovery.ServiceDiscovery;
import dev.weir.gateway.upstream.discovery.ServiceRegistryReader;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.policy.Upstream;
import dev.weir.retry.RetryRatioLimiter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An upstream's servers, which outlive each policy that names it. Requests read an immutable {@link
 * ServerListSnapshot} without a lock; whatever changes a server's state takes this object's lock
 * and musters a new one. An ejection needs no timer: the first to look after its end ends it.
 */
public final class ServerGroup implements ServiceDiscovery.ServerListListener {
  private static final long LASTING_FAULT_NANOS = 2_000_000_000L;
  private static final int FAILURES_OF_UNLISTED = 3;

  final AtomicLong retries = new AtomicLong();
  final AtomicLong retriesDenied = new AtomicLong();
  final AtomicLong ejections = new AtomicLong();
  final AtomicLongArray loadFindings =
      new AtomicLongArray(LoadMetricPoller.PollResult.values().length);

  private final UpstreamDependencies around;
  private final RetryRatioLimiter budget;
  private final AtomicLong turns = new AtomicLong();
  private Map<Upstream.Url, ResolvedHost> hosts = Map.of();
  private @Nullable UpstreamTls tls;
  private @Nullable LoadMetricPoller loadWatch;
  private @Nullable ServiceDiscovery discovery;
  private long failures;
  private volatile Upstream settings;
  private volatile ServerListSnapshot roster =
      new ServerListSnapshot(List.of(), List.of(), false, turns);

  ServerGroup(Upstream settings, UpstreamDependencies around) {
    this.settings = settings;
    this.around = around;
    this.budget = new RetryRatioLimiter(settings.retries().budget(), around.clock().nanos());
  }

  public Upstream.Timeouts timeouts() {
    return settings.timeouts();
  }

  /** How many more servers a request may try after its first. */
  public int maxRetries() {
    ServerListSnapshot current = roster;
    return current.size > 1 || current.growing ? settings.retries().max() : 0;
  }

  /** A server for a new request, or null if there is none. A pinned connection chooses its own. */
  public @Nullable UpstreamServerLease lease(WorkerEventLoop loop, @Nullable PinnedConnection pin) {
    long now = loop.now();
    ServerListSnapshot current = roster(now);
    UpstreamServer server = pin == null ? null : pin.server();
    if (server == null || !current.mayKeepUsing(server)) {
      server = current.pick(now);
    }
    if (server == null && !current.growing) {
      return null;
    }
    if (maxRetries() > 0) {
      budget.countRequest(now);
    }
    return new UpstreamServerLease(this, loop, null, pin).hold(server, current);
  }

  /** A server that this request has not tried, or null if there is none or it may not retry. */
  public @Nullable UpstreamServerLease retry(WorkerEventLoop loop, UpstreamServerLease failed) {
    if (failed.retries() >= maxRetries()) {
      return null;
    }
    long now = loop.now();
    ServerListSnapshot current = roster(now);
    UpstreamServer server = current.pickOther(failed::hasTried, retries.get(), now);
    if (server == null) {
      return null;
    }
    if (!budget.tryRetry(now)) {
      retriesDenied.incrementAndGet();
      return null;
    }
    retries.incrementAndGet();
    return new UpstreamServerLease(this, loop, failed, failed.pin()).hold(server, current);
  }

  Upstream settings() {
    return settings;
  }

  ServerListSnapshot roster(long now) {
    ServerListSnapshot current = roster;
    return now < current.expiresAt ? current : readmit(now);
  }

  /**
   * {@code offered} is for the new TLS settings; unchanged ones keep their connections. {@code
   * registry} is null unless the upstream discovers its servers.
   */
  synchronized void configure(
      Upstream upstream,
      @Nullable UpstreamTls offered,
      @Nullable ServiceRegistryReader registry,
      @Nullable Path stateDir) {
    if (tls == null || offered == null || !upstream.tls().equals(settings.tls())) {
      tls = offered;
    }
    settings = upstream;
    budget.setShare(upstream.retries().budget());
    if (discovery != null && !discovery.suits(upstream.discovery())) {
      discovery.stop();
      discovery = null;
    }
    if (registry != null) {
      if (discovery == null) {
        discovery =
            new ServiceDiscovery(
                this, upstream.name(), requireNonNull(upstream.discovery()), around.clock());
      }
      discovery.follow(registry, stateDir);
    }
    onServersChanged();
  }

  @Override
  public synchronized void onServersChanged() {
    Upstream upstream = settings;
    Map<Upstream.Url, ResolvedHost> kept = new LinkedHashMap<>();
    for (Upstream.Server entry : discovery == null ? upstream.servers() : discovery.servers()) {
      ResolvedHost host = hosts.get(entry.url());
      if (host == null || host.entry().secret() != entry.secret()) {
        host = new ResolvedHost(this, upstream, entry, around);
      }
      host.configure(upstream, entry, tls);
      kept.put(entry.url(), host);
    }
    Map<Upstream.Url, ResolvedHost> before = hosts;
    hosts = kept;
    muster();
    before.forEach(
        (url, host) -> {
          if (kept.get(url) != host) {
            host.close();
          }
        });
    readmit(around.clock().nanos());
  }

  @Override
  public synchronized boolean isFailing(Upstream.Url url) {
    ResolvedHost host = hosts.get(url);
    return host != null
        && !host.isAwaited()
        && host.servers().stream()
            .map(server -> server.health)
            .allMatch(
                health ->
                    !health.isInService() || health.failures.length() >= FAILURES_OF_UNLISTED);
  }

  /** Null unless it discovers its servers. */
  public synchronized ServiceDiscovery.@Nullable DiscoveryStatus discoveryStatus() {
    return discovery == null ? null : discovery.status();
  }

  synchronized boolean awaitsRegistry() {
    return discovery != null && discovery.isAwaited();
  }

  synchronized void stopDiscovery() {
    if (discovery != null) {
      discovery.stop();
    }
  }

  /** Follows the present {@code load} with this gate; with either missing, stops. */
  synchronized void watchLoad(@Nullable ConcurrencyGate gate) {
    Upstream.LoadMetricSettings load = settings.load();
    if (loadWatch != null && !loadWatch.follows(load, gate)) {
      loadWatch.stop(load == null || gate == null);
      loadWatch = null;
    }
    if (loadWatch == null && load != null && gate != null) {
      loadWatch = new LoadMetricPoller(around, this, load, gate);
      loadWatch.start();
    }
  }

  /** Stops its checks and lookups. Requests of an earlier policy are still served. */
  synchronized void close() {
    watchLoad(null);
    stopDiscovery();
    hosts.values().forEach(ResolvedHost::close);
    muster();
  }

  synchronized void onFailure(
      UpstreamServer server, long client, boolean isConnectFailure, long now) {
    server.health.fail(client, isConnectFailure, ++failures, now);
    ejectIfAtFault(server, now);
  }

  synchronized void onLookupTimedOut() {
    hosts.values().forEach(ResolvedHost::onLookupTimedOut);
  }

  /** A request that failed on this server has succeeded on another. */
  synchronized void onRetrySucceeded(UpstreamServer failed, long now) {
    failed.health.failures.prove();
    ejectIfAtFault(failed, now);
  }

  private void ejectIfAtFault(UpstreamServer server, long now) {
    ConsecutiveFailures run = server.health.failures;
    Upstream.EjectionSettings eject = settings.eject();
    if (eject != null
        && run.length() >= eject.after()
        && server.health.isInService()
        && run.blamesServer(runsInService(now), now)
        && canSpare(server, now)
        && !server.connections().isRetired()) {
      server.health.eject(now + eject.time().toNanos());
      ejections.incrementAndGet();
      server.log().worse("is ejected; failures in a row: " + run.length());
      server.log().changed("ejected", run.length() + " failures in a row");
      muster();
    }
  }

  private Stream<ConsecutiveFailures> runsInService(long now) {
    return roster(now).servers.stream()
        .map(server -> server.health)
        .filter(ServerHealth::isInService)
        .map(health -> health.failures);
  }

  /**
   * Once half are out, the fault may lie in a few bad requests or in something that all servers
   * share, and to eject more would crush the rest. So it must have lasted, and have spared another.
   */
  private boolean canSpare(UpstreamServer server, long now) {
    ServerListSnapshot current = roster(now);
    if (current.inService() > Math.max(1, current.size / 2)) {
      return true;
    }
    return now - server.health.failures.startedAt() >= LASTING_FAULT_NANOS
        && runsInService(now).anyMatch(run -> run.length() == 0);
  }

  /** {@code lastResort} is whether the request went to the server although it was ejected. */
  synchronized void onSuccess(UpstreamServer server, boolean lastResort, long now) {
    if (!server.health.isEjected()) {
      server.health.succeed();
    } else if (lastResort) {
      server.health.succeed();
      endEjection(server, now);
      muster();
    }
  }

  /** {@code fault} is why its last check failed, or null if it is healthy now. */
  synchronized void onHealthChanged(UpstreamServer server, @Nullable String fault) {
    if (fault == null) {
      server.health.recover(around.clock().nanos(), settings.slowStart());
      server.log().better("is healthy again");
      server.log().changed("healthy", "its health checks pass");
    } else {
      server.health.markUnhealthy();
      server.log().worse("is unhealthy: " + fault);
      server.log().changed("unhealthy", fault);
    }
    muster();
  }

  /** Replaces the roster, after any change to the servers. */
  synchronized void muster() {
    List<UpstreamServer> servers = new ArrayList<>();
    List<Upstream.Server> awaited = new ArrayList<>();
    for (ResolvedHost host : hosts.values()) {
      servers.addAll(host.servers());
      if (host.isAwaited()) {
        awaited.add(host.entry());
      }
    }
    ServerListSnapshot before = roster;
    roster = new ServerListSnapshot(servers, awaited, awaitsRegistry(), turns);
    before.replace();
  }

  /** Ends the ejections that have run out, or that the settings no longer allow. */
  private synchronized ServerListSnapshot readmit(long now) {
    boolean allowed = settings.eject() != null && roster.size > 1;
    if (roster.expiresAt <= now || (!allowed && roster.expiresAt != ServerHealth.NEVER)) {
      for (UpstreamServer server : roster.servers) {
        if (server.health.isEjected() && (!allowed || server.health.ejectedUntil() <= now)) {
          endEjection(server, Math.min(now, server.health.ejectedUntil()));
        }
      }
      muster();
    }
    return roster;
  }

  private void endEjection(UpstreamServer server, long at) {
    server.health.readmit(at, settings.slowStart());
    server.log().better("is no longer ejected");
    server.log().changed("readmitted", "its ejection is over");
  }
}
