package dev.weir.replay;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.BreakerTrigger;
import dev.weir.limit.Algorithm;
import dev.weir.log.ExtraLogFields;
import dev.weir.log.LogField;
import dev.weir.log.RequiredLogDetail;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.BreakerPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.RouteGroup;
import dev.weir.policy.TrustedProxies;
import dev.weir.template.RedirectTemplate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a policy that a log can honour. A rule that needs what the log lacks is left out and
 * named: the engine would otherwise take the key for missing, and count by address. So are {@code
 * enabled: false} and {@code maintenance}, which pass, and would hide what the limits do.
 */
final class ReplayablePolicy {
  private final AvailableLogFields logged;
  private final RuleLogRequirements inputs;
  private final Map<String, Boolean> honoured = new HashMap<>();
  private final List<String> notes = new ArrayList<>();
  private final boolean allInMaintenance;
  private final Policy policy;

  ReplayablePolicy(Policy whole, AvailableLogFields logged) {
    ClientSettings clients = asLogged(whole.clients(), logged);
    this.inputs = new RuleLogRequirements(clients, logged);
    this.logged = logged;
    this.allInMaintenance = whole.maintenance() != null;
    if (allInMaintenance) {
      notes.add(
          "maintenance is left out: it would respond to every request, and no limit would count");
    }
    if (whole.abuse() != null && !logged.statuses()) {
      notes.add("abuse counts errors against nobody: the log lacks $status");
    }
    if (dependsOnScheme(whole)) {
      notes.add("every request is taken to be https: a log does not give the scheme");
    }
    if (whole.server().acmeChallenges() != null) {
      notes.add("acme_challenges is left out, so its requests match routes");
    }
    List<Limit> limits = kept(whole.limits());
    Map<String, RouteGroup> groups = new LinkedHashMap<>();
    whole
        .groups()
        .forEach((name, group) -> groups.put(name, new RouteGroup(name, kept(group.limits()))));
    List<Route> routes = whole.routes().stream().filter(this::honours).map(this::kept).toList();
    whole.upstreams().values().stream()
        .filter(upstream -> upstream.concurrency() != null)
        .forEach(
            upstream ->
                notes.add(
                    "the concurrency of upstream %s is left out: a log cannot say how it would have borne another load"
                        .formatted(upstream.name())));
    TrustedProxies proxies = kept(whole.trustedProxies());
    if (inputs.anyReads(RequiredLogDetail.key(ExtraLogFields.CLIENT))) {
      notes.add("clients are those that the gateway named, whatever clients.from says now");
    }
    policy =
        new Policy(
            whole.hash(),
            whole.references(),
            whole.server(),
            proxies,
            whole.maxKeys(),
            new ClientSettings(clients.from(), clients.plan(), clients.known(), null, null),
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
            whole.abuse(),
            kept(whole.access()),
            List.of());
  }

  private static boolean dependsOnScheme(Policy policy) {
    for (Route route : policy.routes()) {
      Stream<MatchConditions> ofLimits =
          route.limits().stream()
              .flatMap(
                  limit ->
                      Stream.concat(
                          Stream.ofNullable(limit.when()), Stream.ofNullable(limit.unless())));
      RedirectTemplate redirect = route.redirect();
      if ((redirect != null && redirect.isAbsolute())
          || Stream.concat(Stream.of(route.conditions()), ofLimits)
              .anyMatch(each -> each.scheme() != null)) {
        return true;
      }
    }
    return false;
  }

  /** The fields that the policy would read from logs that had them all. */
  static Set<LogField> fieldsWanted(Policy policy) {
    return new ReplayablePolicy(policy, AvailableLogFields.EVERY_FIELD).inputs.fields();
  }

  Policy policy() {
    return policy;
  }

  /** One for each rule that is left out. */
  List<String> notes() {
    return notes;
  }

  /** What the rules that remain read from a line. */
  RuleLogRequirements inputs() {
    return inputs;
  }

  /** A log that names clients or plans stands in for wherever the policy reads them. */
  private static ClientSettings asLogged(ClientSettings clients, AvailableLogFields logged) {
    boolean named =
        !clients.from().isEmpty()
            && logged.details().test(RequiredLogDetail.key(ExtraLogFields.CLIENT));
    boolean planned =
        clients.plan() != null && logged.details().test(RequiredLogDetail.key(ExtraLogFields.PLAN));
    return new ClientSettings(
        named ? List.of(ExtraLogFields.CLIENT) : clients.from(),
        planned ? ExtraLogFields.PLAN : clients.plan(),
        clients.known(),
        clients.jwt(),
        clients.sql());
  }

  /** Logs without {@code X-Forwarded-For} are taken to give the client's own address. */
  private TrustedProxies kept(TrustedProxies proxies) {
    if (!proxies.header().equals(TrustedProxies.USUAL_HEADER) && !logged.resolvesProxies()) {
      notes.add(
          "trusted_proxies is left out: a replay does not read %s, so the logged address is taken for the client's"
              .formatted(proxies.header()));
      return TrustedProxies.NONE;
    }
    if (logged.forwardedFor() || proxies.equals(TrustedProxies.NONE)) {
      return proxies;
    }
    if (logged.resolvesProxies()) {
      // A proxy's own address must still satisfy no ips.
      return new TrustedProxies(proxies.networks(), 0);
    }
    notes.add(
        "trusted_proxies is left out: the log has no X-Forwarded-For, so the logged address"
            + " is taken for the client's");
    return TrustedProxies.NONE;
  }

  private boolean honours(Route route) {
    Optional<String> lacked = inputs.lackedBy(route);
    lacked.ifPresent(
        what ->
            notes.add(
                "route %s is left out, so its requests match other routes or none: the log lacks %s"
                    .formatted(route.name(), what)));
    return lacked.isEmpty();
  }

  private Route kept(Route route) {
    if (!route.enabled() || (route.maintenance() != null && !allInMaintenance)) {
      notes.add(
          "route %s is %s, but is replayed as if it were serving"
              .formatted(route.name(), route.enabled() ? "under maintenance" : "off"));
    }
    if (route.cache() != null) {
      notes.add(
          "the cache of route %s is left out: a log cannot say which responses were fresh"
              .formatted(route.name()));
    }
    route.filters().stream()
        .map(filter -> "the filter " + filter.name() + " is left out: a replay runs no plugin")
        .filter(note -> !notes.contains(note))
        .forEach(notes::add);
    return new Route(
        route.name(),
        route.conditions(),
        route.group(),
        route.labels(),
        kept(route.limits()),
        keptBreaker(route),
        route.to(),
        route.transform(),
        route.respond(),
        route.refusal(),
        route.responseHeaders(),
        route.cors(),
        null,
        true,
        null,
        route.fallbacks(),
        route.fallbackStatuses(),
        route.idempotent(),
        route.maxBodyBytes(),
        route.maxBufferBytes(),
        route.priority(),
        route.compress(),
        kept(route.access()),
        List.of());
  }

  private AccessPolicy kept(AccessPolicy access) {
    String note =
        "auth and rules about clients, plans or claims are left out: a log holds no credentials";
    if (access.readsIdentity() && !notes.contains(note)) {
      notes.add(note);
    }
    return access.addressesOnly();
  }

  private @Nullable BreakerPolicy keptBreaker(Route route) {
    BreakerPolicy rule = route.breaker();
    if (rule != null && !logged.statuses()) {
      notes.add(
          "the breaker of route %s is left out: the log lacks $status".formatted(route.name()));
      return null;
    }
    if (rule == null || logged.durations()) {
      return rule;
    }
    BreakerSettings all = rule.settings();
    List<BreakerTrigger> triggers = all.openWhen().stream().filter(t -> !readsLatency(t)).toList();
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
    return triggers.isEmpty() ? null : new BreakerPolicy(settings, rule.failureOn(), rule.watch());
  }

  static boolean readsLatency(BreakerTrigger trigger) {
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
