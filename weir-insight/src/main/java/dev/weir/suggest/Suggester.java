package dev.weir.suggest;

import static java.util.Objects.requireNonNull;

import dev.weir.behaviour.Census;
import dev.weir.behaviour.Sighting;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.log.Logs;
import dev.weir.log.Skip;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyLoader;
import dev.weir.replay.Judge;
import dev.weir.replay.Sender;
import dev.weir.request.Address;
import dev.weir.request.Target;
import dev.weir.route.CallerAddresses;
import dev.weir.route.Origin;
import dev.weir.route.Router;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Suggests a policy in four passes, each of which needs the whole of the one before: the proxies,
 * which say who the callers are; the suspects and the paths; every caller's peaks on the routes;
 * and a trial of the finished policy in the engine, which gives the refusals that the comments
 * report.
 */
public final class Suggester {
  /** The headers that the logs must keep. */
  public static final Set<LogField> FIELDS = Set.of(LogField.FORWARDED_FOR);

  private final Logs logs;
  private final Traffic traffic;
  private final Forwarding.Advice forwarding;
  private final CallerAddresses addresses;

  private Suggester(Logs logs, Traffic traffic, Forwarding.Advice forwarding) {
    this.logs = logs;
    this.traffic = traffic;
    this.forwarding = forwarding;
    this.addresses = new CallerAddresses(forwarding.proxies());
  }

  /**
   * Reads the logs to their ends. The same logs always give the same suggestion.
   *
   * @return null if they hold no request
   * @throws java.io.UncheckedIOException if a temporary file cannot be written
   */
  public static @Nullable Suggestion suggest(Logs logs) {
    try (Traffic traffic = new Traffic()) {
      Forwarding.Advice forwarding = read(logs, traffic);
      return traffic.requests() == 0 ? null : new Suggester(logs, traffic, forwarding).suggest();
    }
  }

  private static Forwarding.Advice read(Logs logs, Traffic traffic) {
    Forwarding forwarding = new Forwarding();
    boolean mayBeProxied = !logs.resolveProxies() && logs.anyHas(LogField.FORWARDED_FOR);
    logs.forEach(
        entry -> {
          if (Target.parse(entry.target()) == null) {
            logs.skipped().add(entry, Skip.BAD_TARGET);
            return;
          }
          traffic.add(entry);
          if (mayBeProxied) {
            forwarding.add(entry);
          }
        });
    return forwarding.advice();
  }

  private Suggestion suggest() {
    PathSample paths = new PathSample();
    Set<String> suspects = survey(paths);
    List<RouteChooser.Choice> routes = RouteChooser.choose(paths.tree());
    try (Habits habits = new Habits(routes.size(), traffic.requests())) {
      measure(routes, suspects, habits);
      Suggestion suggestion = withLimits(routes, habits);
      List<Suggestion.Limit> limits = suggestion.limits();
      if (!limits.isEmpty()) {
        tryOut(suggestion, habits.near(limits.stream().map(Suggestion.Limit::choice).toList()));
      }
      return suggestion;
    }
  }

  /** Samples the paths, and gives the suspects. */
  private Set<String> survey(PathSample paths) {
    Census census = new Census();
    traffic.forEach(
        entry -> {
          String path = target(entry).path();
          String caller = name(addresses.origin(entry).address(), entry);
          census.add(Sighting.of(caller, entry, path));
          paths.add(path, isWrite(entry), entry.status());
        });
    return census.suspects();
  }

  private void measure(List<RouteChooser.Choice> routes, Set<String> suspects, Habits habits) {
    List<Suggestion.Route> bare =
        routes.stream().map(r -> new Suggestion.Route(r, 0, 0, Suggestion.Level.EMPTY)).toList();
    Suggestion draft = new Suggestion(log(habits), forwarding, Suggestion.Level.EMPTY, bare);
    Router router = new Router(load(draft).routes());
    long firstSecond = traffic.firstMillis() / 1000;
    traffic.forEach(
        entry -> {
          Origin origin = addresses.origin(entry);
          habits.add(
              origin.address(),
              (int) Math.min(entry.epochMillis() / 1000 - firstSecond, Integer.MAX_VALUE),
              requireNonNull(router.find(entry, target(entry), origin)).index(),
              isWrite(entry),
              keepsCharge(entry.status()),
              !suspects.isEmpty() && suspects.contains(name(origin.address(), entry)));
        });
    habits.measure();
  }

  private Suggestion withLimits(List<RouteChooser.Choice> choices, Habits habits) {
    LimitChooser chooser =
        new LimitChooser(habits, (traffic.lastMillis() - traffic.firstMillis()) / 1000);
    List<Suggestion.Route> routes = new ArrayList<>();
    for (int i = 0; i < choices.size(); i++) {
      RouteChooser.Choice choice = choices.get(i);
      Habits.Tally all = habits.of(i, Scope.ALL);
      Suggestion.Level level = level(choice.name() + "/", chooser.route(i, choice.kind()));
      routes.add(new Suggestion.Route(choice, all.requests, all.callers, level));
    }
    return new Suggestion(log(habits), forwarding, level("", chooser.site()), routes);
  }

  private static Suggestion.Level level(String prefix, LimitChooser.Level level) {
    return new Suggestion.Level(
        level.limits().stream()
            .map(limit -> new Suggestion.Limit(prefix + limit.name(), limit, new Refusals()))
            .toList(),
        level.notes());
  }

  private Suggestion.Log log(Habits habits) {
    return new Suggestion.Log(
        logs.lines(),
        traffic.requests(),
        Instant.ofEpochMilli(traffic.firstMillis()),
        Instant.ofEpochMilli(traffic.lastMillis()),
        habits.site().callers,
        habits.site().suspects,
        logs.allHaveStatuses());
  }

  /** Every limit is per address, so callers who come near none change nothing and are left out. */
  private void tryOut(Suggestion suggestion, Predicate<Address> comesNear) {
    Map<String, Refusals> refusals = new HashMap<>();
    suggestion.limits().forEach(limit -> refusals.put(limit.fullName(), limit.refusals()));
    Judge judge =
        new Judge(
            load(suggestion),
            logs,
            judgement ->
                judgement.forEachRefuser(
                    refuser ->
                        requireNonNull(refusals.get(refuser.limit().fullName()))
                            .add(judgement.caller())));
    traffic.forEach(
        entry -> {
          // The first request sets the clock, on whose ticks a large window rounds.
          if (entry.epochMillis() == traffic.firstMillis()
              || comesNear.test(addresses.origin(entry).address())) {
            judge.arrive(entry);
          }
        });
    judge.drain();
  }

  private static Policy load(Suggestion suggestion) {
    return PolicyLoader.loadOwn(suggestion.toYaml(null)).policy();
  }

  private static Target target(LogEntry entry) {
    return requireNonNull(Target.parse(entry.target()));
  }

  private static String name(Address caller, LogEntry entry) {
    return new Sender(caller, caller.equals(entry.peer()) ? entry.peerName() : null).toString();
  }

  private static boolean isWrite(LogEntry entry) {
    return Scope.WRITE_METHODS.contains(entry.method().toUpperCase(Locale.ROOT));
  }

  private static boolean keepsCharge(int status) {
    return status == LogEntry.UNANSWERED || Scope.FAILURE_STATUSES.contains(status);
  }
}
