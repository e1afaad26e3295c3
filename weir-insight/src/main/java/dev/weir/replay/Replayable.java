package dev.weir.replay;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.Trigger;
import dev.weir.limit.Algorithm;
import dev.weir.log.Detail;
import dev.weir.log.LogField;
import dev.weir.log.Recorded;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Clients;
import dev.weir.policy.Group;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.TrustedProxies;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of a policy that a log can honour. A rule that needs what the log lacks is left out and
 * named: the engine would otherwise take the key for missing, and count by address. So are {@code
 * enabled: false} and {@code maintenance}, which pass, and would hide what the limits do.
 */
final class Replayable {
  private final Coverage logged;
  private final Inputs inputs;
  private final Map<String, Boolean> honoured = new HashMap<>();
  private final List<String> notes = new ArrayList<>();
  private final boolean allInMaintenance;
  private final Policy policy;

  Replayable(Policy whole, Coverage logged) {
    Clients clients = asLogged(whole.clients(), logged);
    this.inputs = new Inputs(clients, logged);
    this.logged = logged;
    this.allInMaintenance = whole.maintenance() != null;
    if (allInMaintenance) {
      notes.add("maintenance is left out: it would answer every request, and no limit would count");
    }
    if (whole.abuse() != null && !logged.statuses()) {
      notes.add("abuse counts errors against nobody: the log lacks $status");
    }
    List<Limit> limits = kept(whole.limits());
    Map<String, Group> groups = new LinkedHashMap<>();
    whole
        .groups()
        .forEach((name, group) -> groups.put(name, new Group(name, kept(group.limits()))));
    List<Route> routes = whole.routes().stream().filter(this::honours).map(this::kept).toList();
    whole.upstreams().values().stream()
        .filter(upstream -> upstream.concurrency() != null)
        .forEach(
            upstream ->
                notes.add(
                    "the concurrency of upstream %s is left out: a log cannot say how it would have borne another load"
                        .formatted(upstream.name())));
    TrustedProxies proxies = kept(whole.trustedProxies());
    if (inputs.anyReads(Detail.key(Recorded.CLIENT))) {
      notes.add("clients are those that the gateway named, whatever clients.from says now");
    }
    policy =
        new Policy(
            whole.hash(),
            whole.references(),
            whole.serving(),
            proxies,
            whole.maxKeys(),
            new Clients(clients.from(), clients.plan(), clients.known(), null, null),
            limits,
            Map.of(),
            groups,
            routes,
            whole.refusal(),
            null,
            whole.responseHeaders(),
            whole.preflights(),
            whole.maxCacheBytes(),
            null,
            whole.abuse());
  }

  /** The fields that the policy would read from logs that had them all. */
  static Set<LogField> fieldsWanted(Policy policy) {
    return new Replayable(policy, Coverage.EVERY_FIELD).inputs.fields();
  }

  Policy policy() {
    return policy;
  }

  /** One for each rule that is left out. */
  List<String> notes() {
    return notes;
  }

  /** What the rules that remain read from a line. */
  Inputs inputs() {
    return inputs;
  }

  /** A log that names clients or plans stands in for wherever the policy reads them. */
  private static Clients asLogged(Clients clients, Coverage logged) {
    boolean named = !clients.from().isEmpty() && logged.details().test(Detail.key(Recorded.CLIENT));
    boolean planned = clients.plan() != null && logged.details().test(Detail.key(Recorded.PLAN));
    return new Clients(
        named ? List.of(Recorded.CLIENT) : clients.from(),
        planned ? Recorded.PLAN : clients.plan(),
        clients.known(),
        clients.jwt(),
        clients.sql());
  }

  /** Logs without {@code X-Forwarded-For} are taken to give the caller's own address. */
  private TrustedProxies kept(TrustedProxies proxies) {
    if (logged.forwardedFor() || proxies.equals(TrustedProxies.NONE)) {
      return proxies;
    }
    if (logged.resolvesProxies()) {
      // A proxy's own address must still satisfy no ips.
      return new TrustedProxies(proxies.networks(), 0);
    }
    notes.add(
        "trusted_proxies is left out: the log has no X-Forwarded-For, so the logged address is"
            + " taken for the caller's");
    return TrustedProxies.NONE;
  }

  private boolean honours(Route route) {
    Optional<String> lacked = inputs.lackedBy(route);
    lacked.ifPresent(
        what ->
            notes.add(
                "route %s is left out, so its requests meet other routes or none: the log lacks %s"
                    .formatted(route.name(), what)));
    return lacked.isEmpty();
  }

  private Route kept(Route route) {
    if (!route.enabled() || (route.maintenance() != null && !allInMaintenance)) {
      notes.add(
          "route %s is %s, but is replayed as if it were serving"
              .formatted(route.name(), route.enabled() ? "under maintenance" : "off"));
    }
    return new Route(
        route.name(),
        route.conditions(),
        route.group(),
        route.labels(),
        kept(route.limits()),
        keptBreaker(route),
        route.to(),
        route.shaping(),
        route.respond(),
        route.refusal(),
        route.responseHeaders(),
        route.cors(),
        true,
        null,
        route.fallbacks(),
        route.idempotent(),
        route.maxBodyBytes(),
        route.maxBufferBytes(),
        route.priority());
  }

  private @Nullable BreakerRule keptBreaker(Route route) {
    BreakerRule rule = route.breaker();
    if (rule != null && !logged.statuses()) {
      notes.add(
          "the breaker of route %s is left out: the log lacks $status".formatted(route.name()));
      return null;
    }
    if (rule == null || logged.durations()) {
      return rule;
    }
    BreakerSettings all = rule.settings();
    List<Trigger> triggers = all.openWhen().stream().filter(t -> !readsLatency(t)).toList();
    if (triggers.size() < all.openWhen().size()) {
      notes.add(
          "the breaker of route %s is %s: the log lacks how long each request took"
              .formatted(
                  route.name(),
                  triggers.isEmpty()
                      ? "left out"
                      : "judged without its open_when entries on latency, and may open more often than shown"));
    }
    BreakerSettings settings =
        new BreakerSettings(
            all.window(), all.minCalls(), triggers, all.openFor(), all.probes(), all.closeAfter());
    return triggers.isEmpty() ? null : new BreakerRule(settings, rule.failureOn(), rule.watch());
  }

  static boolean readsLatency(Trigger trigger) {
    return trigger.slowRate() > 0 || !trigger.meanLatency().isZero();
  }

  private List<Limit> kept(List<Limit> limits) {
    return limits.stream()
        .filter(limit -> honoured.computeIfAbsent(limit.fullName(), name -> honours(limit)))
        .toList();
  }

  private boolean honours(Limit limit) {
    Optional<String> lacked = lackedBy(limit);
    lacked.ifPresent(
        what ->
            notes.add("limit %s is left out: the log lacks %s".formatted(limit.fullName(), what)));
    return lacked.isEmpty();
  }

  private Optional<String> lackedBy(Limit limit) {
    if (limit.algorithm() == Algorithm.IN_FLIGHT && !logged.durations()) {
      return Optional.of("how long each request took, which in_flight needs");
    }
    if (limit.chargeOn() != null && !logged.statuses()) {
      return Optional.of("$status, which charge_on needs");
    }
    if (limit.settle() != null) {
      return Optional.of("what each call cost, which settle needs");
    }
    return inputs.lackedBy(limit);
  }
}
