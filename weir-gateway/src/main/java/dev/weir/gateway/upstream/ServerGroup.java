package dev.weir.gateway.upstream;

import dev.weir.gateway.loop.Loop;
import dev.weir.gateway.tls.ClientTls;
import dev.weir.overload.Gate;
import dev.weir.policy.Upstream;
import dev.weir.retry.RetryBudget;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;

/**
 * An upstream's servers, which outlive each policy that names it. Requests read an immutable {@link
 * Roster} without a lock; whatever changes a server's state takes this object's lock and musters a
 * new one. An ejection needs no timer: the first to look after its end ends it.
 */
public final class ServerGroup {
  private static final long LASTING_FAULT_NANOS = 2_000_000_000L;

  final AtomicLong retries = new AtomicLong();
  final AtomicLong retriesDenied = new AtomicLong();
  final AtomicLong ejections = new AtomicLong();
  final AtomicLongArray loadFindings = new AtomicLongArray(LoadWatch.Finding.values().length);

  private final Surroundings around;
  private final RetryBudget budget;
  private final AtomicLong turns = new AtomicLong();
  private Map<Upstream.Url, Host> hosts = Map.of();
  private @Nullable ClientTls tls;
  private @Nullable LoadWatch loadWatch;
  private volatile Upstream settings;
  private volatile Roster roster = new Roster(List.of(), List.of(), turns);

  ServerGroup(Upstream settings, Surroundings around) {
    this.settings = settings;
    this.around = around;
    this.budget = new RetryBudget(settings.retries().budget(), around.clock().nanos());
  }

  public Upstream.Timeouts timeouts() {
    return settings.timeouts();
  }

  /** How many more servers a request may try after its first. */
  public int maxRetries() {
    Roster current = roster;
    return current.size > 1 || current.growing ? settings.retries().max() : 0;
  }

  /** A server for a new request, or null if there is none. */
  public @Nullable Lease lease(Loop loop) {
    long now = loop.now();
    Roster current = roster(now);
    Server server = current.pick(now);
    if (server == null && !current.growing) {
      return null;
    }
    if (maxRetries() > 0) {
      budget.countRequest(now);
    }
    return new Lease(this, loop, null).hold(server, current);
  }

  /** A server that this request has not tried, or null if there is none or it may not retry. */
  public @Nullable Lease retry(Loop loop, Lease failed) {
    if (failed.retries() >= maxRetries()) {
      return null;
    }
    long now = loop.now();
    Roster current = roster(now);
    Server server = current.pickOther(failed::hasTried, retries.get(), now);
    if (server == null) {
      return null;
    }
    if (!budget.tryRetry(now)) {
      retriesDenied.incrementAndGet();
      return null;
    }
    retries.incrementAndGet();
    return new Lease(this, loop, failed).hold(server, current);
  }

  Upstream settings() {
    return settings;
  }

  Roster roster(long now) {
    Roster current = roster;
    return now < current.expiresAt ? current : readmit(now);
  }

  /** {@code offered} is for the new TLS settings; unchanged ones keep their connections. */
  synchronized void configure(Upstream upstream, @Nullable ClientTls offered) {
    if (tls == null || offered == null || !upstream.tls().equals(settings.tls())) {
      tls = offered;
    }
    settings = upstream;
    budget.setShare(upstream.retries().budget());
    Map<Upstream.Url, Host> kept = new LinkedHashMap<>();
    for (Upstream.Server entry : upstream.servers()) {
      Host host = hosts.get(entry.url());
      if (host == null || host.entry().secret() != entry.secret()) {
        host = new Host(this, upstream, entry, around);
      }
      host.configure(upstream, entry, tls);
      kept.put(entry.url(), host);
    }
    Map<Upstream.Url, Host> before = hosts;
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

  /** Follows the present {@code load} with this gate; with either missing, stops. */
  synchronized void watchLoad(@Nullable Gate gate) {
    Upstream.Load load = settings.load();
    if (loadWatch != null && !loadWatch.follows(load, gate)) {
      loadWatch.stop(load == null || gate == null);
      loadWatch = null;
    }
    if (loadWatch == null && load != null && gate != null) {
      loadWatch = new LoadWatch(around, this, load, gate);
      loadWatch.start();
    }
  }

  /** Stops its checks and lookups. Requests of an earlier policy are still served. */
  synchronized void close() {
    watchLoad(null);
    hosts.values().forEach(Host::close);
    muster();
  }

  synchronized void onFailure(Server server, long now) {
    int failures = server.standing.fail(now);
    Upstream.Eject eject = settings.eject();
    if (eject != null
        && failures >= eject.after()
        && server.standing.isHealthy()
        && !server.standing.isEjected()
        && canSpare(server, now)
        && !server.connections().isRetired()) {
      server.standing.eject(now + eject.time().toNanos());
      ejections.incrementAndGet();
      server.log().worse("is ejected; failures in a row: " + failures);
      server.log().changed("ejected", failures + " failures in a row");
      muster();
    }
  }

  /**
   * Once half are out, the fault may lie in a few bad requests or in something that all servers
   * share, and to eject more would crush the rest. So it must have lasted, and have spared another.
   */
  private boolean canSpare(Server server, long now) {
    Roster current = roster(now);
    if (current.inService() > Math.max(1, current.size / 2)) {
      return true;
    }
    return now - server.standing.failingSince() >= LASTING_FAULT_NANOS
        && current.servers.stream()
            .map(other -> other.standing)
            .anyMatch(other -> other.isHealthy() && !other.isEjected() && !other.isFailing());
  }

  /** {@code lastResort} is whether the request went to the server although it was ejected. */
  synchronized void onSuccess(Server server, boolean lastResort, long now) {
    if (!server.standing.isEjected()) {
      server.standing.succeed();
    } else if (lastResort) {
      server.standing.succeed();
      endEjection(server, now);
      muster();
    }
  }

  /** {@code fault} is why its last check failed, or null if it is healthy now. */
  synchronized void onHealthChanged(Server server, @Nullable String fault) {
    if (fault == null) {
      server.standing.recover(around.clock().nanos(), settings.slowStart());
      server.log().better("is healthy again");
      server.log().changed("healthy", "its health checks pass");
    } else {
      server.standing.sicken();
      server.log().worse("is unhealthy: " + fault);
      server.log().changed("unhealthy", fault);
    }
    muster();
  }

  /** Replaces the roster, after any change to the servers. */
  synchronized void muster() {
    List<Server> servers = new ArrayList<>();
    List<Upstream.Server> awaited = new ArrayList<>();
    for (Host host : hosts.values()) {
      servers.addAll(host.servers());
      if (host.isAwaited()) {
        awaited.add(host.entry());
      }
    }
    Roster before = roster;
    roster = new Roster(servers, awaited, turns);
    before.replace();
  }

  /** Ends the ejections that have run out, or that the settings no longer allow. */
  private synchronized Roster readmit(long now) {
    boolean allowed = settings.eject() != null && roster.size > 1;
    if (roster.expiresAt <= now || (!allowed && roster.expiresAt != Standing.NEVER)) {
      for (Server server : roster.servers) {
        if (server.standing.isEjected() && (!allowed || server.standing.ejectedUntil() <= now)) {
          endEjection(server, Math.min(now, server.standing.ejectedUntil()));
        }
      }
      muster();
    }
    return roster;
  }

  private void endEjection(Server server, long at) {
    server.standing.readmit(at, settings.slowStart());
    server.log().better("is no longer ejected");
    server.log().changed("readmitted", "its ejection is over");
  }
}
