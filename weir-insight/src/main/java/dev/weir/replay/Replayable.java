package dev.weir.replay;

import dev.weir.breaker.BreakerSettings;
import dev.weir.breaker.Trigger;
import dev.weir.limit.Algorithm;
import dev.weir.log.Detail;
import dev.weir.log.LogField;
import dev.weir.log.Recorded;
import dev.weir.policy.BreakerRule;
import dev.weir.policy.Clients;
import dev.weir.policy.Conditions;
import dev.weir.policy.Group;
import dev.weir.policy.Limit;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.Source;
import dev.weir.policy.TrustedProxies;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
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
  private final Clients clients;
  private final Coverage logged;

  /** By the full name of the limit that reads them; those of routes' conditions under none. */
  private final Map<String, Set<Detail>> detailsRead = new HashMap<>();

  private final Set<LogField> fieldsRead = EnumSet.noneOf(LogField.class);
  private final Map<String, Boolean> honoured = new HashMap<>();
  private final List<String> notes = new ArrayList<>();
  private final boolean allInMaintenance;
  private final Policy policy;

  Replayable(Policy whole, Coverage logged) {
    this.clients = asLogged(whole.clients(), logged);
    this.logged = logged;
    this.allInMaintenance = whole.maintenance() != null;
    if (allInMaintenance) {
      notes.add("maintenance is left out: it would answer every request, and no limit would count");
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
    if (detailsRead.values().stream()
        .anyMatch(read -> read.contains(Detail.key(Recorded.CLIENT)))) {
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
    return new Replayable(policy, Coverage.EVERY_FIELD).fieldsRead();
  }

  Policy policy() {
    return policy;
  }

  /** One for each rule that is left out. */
  List<String> notes() {
    return notes;
  }

  /** What the rules that remain read from a line. */
  Set<LogField> fieldsRead() {
    return fieldsRead;
  }

  /** Whether any of them reads a key that Weir's own log gives as a hash. */
  boolean readsKeys() {
    return detailsRead.values().stream().flatMap(Set::stream).anyMatch(read -> !read.asSent());
  }

  /** The rest of what they read from a line that meets this route, or none. */
  Set<Detail> detailsRead(@Nullable Route route) {
    Set<Detail> details = new HashSet<>(detailsRead.getOrDefault("", Set.of()));
    for (Limit limit : route == null ? List.<Limit>of() : route.limits()) {
      details.addAll(detailsRead.getOrDefault(limit.fullName(), Set.of()));
    }
    return details;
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
    Optional<String> lacked = lacked("", needs(route.conditions()));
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
    if (limit.settle() != null) {
      return Optional.of("what each call cost, which settle needs");
    }
    return dependsOnTable(limit)
        ? Optional.of("the rows of clients.sql")
        : lacked(limit.fullName(), needs(limit));
  }

  private boolean dependsOnTable(Limit limit) {
    Source client = new Source(Source.Kind.CLIENT, "");
    return clients.sql() != null
        && (!limit.plans().isEmpty()
            || limit.per().contains(client)
            || needs(limit.when()).contains(Detail.text(client))
            || needs(limit.unless()).contains(Detail.text(client)));
  }

  private List<Detail> needs(Limit limit) {
    List<Detail> needs = new ArrayList<>(limit.per().stream().map(Detail::key).toList());
    needs.addAll(needs(limit.when()));
    needs.addAll(needs(limit.unless()));
    boolean hasPlans = !limit.plans().isEmpty();
    if (needs.removeIf(need -> need.source().kind() == Source.Kind.CLIENT)
        || clients.known().values().stream()
            .anyMatch(
                c -> c.rates().containsKey(limit.fullName()) || (hasPlans && c.plan() != null))) {
      clients.from().forEach(source -> needs.add(naming(source)));
    }
    if (hasPlans && clients.plan() != null) {
      needs.add(naming(clients.plan()));
    }
    return needs;
  }

  /** A hash names no client and no plan. */
  private static Detail naming(Source source) {
    return source.equals(Recorded.CLIENT) || source.equals(Recorded.PLAN)
        ? Detail.key(source)
        : Detail.text(source);
  }

  private static List<Detail> needs(@Nullable Conditions conditions) {
    List<Detail> needs = new ArrayList<>();
    if (conditions != null) {
      conditions
          .headers()
          .keySet()
          .forEach(name -> needs.add(Detail.text(new Source(Source.Kind.HEADER, name))));
      conditions
          .query()
          .keySet()
          .forEach(name -> needs.add(Detail.text(new Source(Source.Kind.QUERY, name))));
      if (!conditions.hosts().isEmpty()) {
        needs.add(Detail.text(new Source(Source.Kind.HOST, "")));
      }
      if (!conditions.clients().isEmpty()) {
        needs.add(Detail.text(new Source(Source.Kind.CLIENT, "")));
      }
    }
    return needs;
  }

  /** The first of a rule's needs that the log lacks. If there is none, its fields count as read. */
  private Optional<String> lacked(String rule, List<Detail> needs) {
    Set<Detail> details = new HashSet<>();
    Set<LogField> fields = EnumSet.noneOf(LogField.class);
    for (Detail need : needs) {
      Source source = need.source();
      if (source.kind() == Source.Kind.CLAIM) {
        return Optional.of("a verified token for claim:" + source.name());
      }
      if (source.kind() == Source.Kind.BODY) {
        return Optional.of("the request's body");
      }
      String header = header(source);
      if (source.isField() && logged.details().test(need)) {
        details.add(need);
      } else if (source.kind() == Source.Kind.QUERY) {
        return Optional.of("the query parameter " + source.name());
      } else if (header != null) {
        LogField field = LogField.forHeader(header.toLowerCase(Locale.ROOT));
        if (field == null || !logged.fields().contains(field)) {
          return Optional.of(
              field == LogField.HOST ? "the host, which --host can give" : "the header " + header);
        }
        fields.add(field);
      }
    }
    fieldsRead.addAll(fields);
    detailsRead.computeIfAbsent(rule, first -> new HashSet<>()).addAll(details);
    return Optional.empty();
  }

  /** The header that a source reads, or null if it reads none. */
  private static @Nullable String header(Source source) {
    return switch (source.kind()) {
      case HEADER, API_KEY -> source.name();
      case COOKIE -> "Cookie";
      case HOST -> "Host";
      case IP, CLIENT, CLAIM, ROUTE, PATH, METHOD, QUERY, PARAM, BODY -> null;
    };
  }
}
