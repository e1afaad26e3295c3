package dev.weir.suggest;

import static java.util.Objects.requireNonNull;

import dev.weir.behaviour.BatchAbuseDetector;
import dev.weir.behaviour.ObservedRequest;
import dev.weir.loader.PolicyLoader;
import dev.weir.log.LogEntry;
import dev.weir.log.LogField;
import dev.weir.log.LogLineSkipReason;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.LoggedClient;
import dev.weir.replay.RequestReplayer;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.route.ClientAddressResolver;
import dev.weir.route.ResolvedClientOrigin;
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
 * which say who the clients are; the suspects and the paths; every client's peaks on the routes;
 * and a trial of the finished policy in the engine, which gives the refusals that the comments
 * report.
 */
public final class PolicySuggester {
  /** The headers that the logs must keep. */
  public static final Set<LogField> FIELDS = Set.of(LogField.FORWARDED_FOR);

  private final MergedLogs logs;
  private final RecordedTraffic traffic;
  private final ProxyDetector.ProxyAdvice forwarding;
  private final ClientAddressResolver addresses;

  private PolicySuggester(
      MergedLogs logs, RecordedTraffic traffic, ProxyDetector.ProxyAdvice forwarding) {
    this.logs = logs;
    this.traffic = traffic;
    this.forwarding = forwarding;
    this.addresses = new ClientAddressResolver(forwarding.proxies());
  }

  /**
   * Reads the logs to their ends. The same logs always give the same suggestion.
   *
   * @return null if they hold no request
   * @throws java.io.UncheckedIOException if a temporary file cannot be written
   */
  public static @Nullable Suggestion suggest(MergedLogs logs) {
    try (RecordedTraffic traffic = new RecordedTraffic()) {
      ProxyDetector.ProxyAdvice forwarding = read(logs, traffic);
      return traffic.requests() == 0
          ? null
          : new PolicySuggester(logs, traffic, forwarding).suggest();
    }
  }

  private static ProxyDetector.ProxyAdvice read(MergedLogs logs, RecordedTraffic traffic) {
    ProxyDetector forwarding = new ProxyDetector();
    boolean mayBeProxied = !logs.resolveProxies() && logs.anyHas(LogField.FORWARDED_FOR);
    logs.forEach(
        entry -> {
          if (RequestTarget.parse(entry.target()) == null) {
            logs.skipped().add(entry, LogLineSkipReason.BAD_TARGET);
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
    List<SuggestedRouteChooser.ChosenRoute> routes = SuggestedRouteChooser.choose(paths.tree());
    try (ClientPeakRates habits = new ClientPeakRates(routes.size(), traffic.requests())) {
      measure(routes, suspects, habits);
      Suggestion suggestion = withLimits(routes, habits);
      List<Suggestion.SuggestedLimit> limits = suggestion.limits();
      if (!limits.isEmpty()) {
        tryOut(
            suggestion,
            habits.near(limits.stream().map(Suggestion.SuggestedLimit::choice).toList()));
      }
      return suggestion;
    }
  }

  /** Samples the paths, and gives the suspects. */
  private Set<String> survey(PathSample paths) {
    BatchAbuseDetector census = new BatchAbuseDetector();
    traffic.forEach(
        entry -> {
          String path = target(entry).path();
          String client = name(addresses.origin(entry).address(), entry);
          census.add(ObservedRequest.of(client, entry, path));
          paths.add(path, isWrite(entry), entry.status());
        });
    return census.suspects();
  }

  private void measure(
      List<SuggestedRouteChooser.ChosenRoute> routes,
      Set<String> suspects,
      ClientPeakRates habits) {
    List<Suggestion.SuggestedRoute> bare =
        routes.stream()
            .map(r -> new Suggestion.SuggestedRoute(r, 0, 0, Suggestion.SuggestedLimits.EMPTY))
            .toList();
    Suggestion draft =
        new Suggestion(log(habits), forwarding, Suggestion.SuggestedLimits.EMPTY, bare);
    Router router = new Router(load(draft).routes());
    long firstSecond = traffic.firstMillis() / 1000;
    traffic.forEach(
        entry -> {
          ResolvedClientOrigin origin = addresses.origin(entry);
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

  private Suggestion withLimits(
      List<SuggestedRouteChooser.ChosenRoute> choices, ClientPeakRates habits) {
    SuggestedLimitChooser chooser =
        new SuggestedLimitChooser(habits, (traffic.lastMillis() - traffic.firstMillis()) / 1000);
    List<Suggestion.SuggestedRoute> routes = new ArrayList<>();
    for (int i = 0; i < choices.size(); i++) {
      SuggestedRouteChooser.ChosenRoute choice = choices.get(i);
      ClientPeakRates.ScopePeaks all = habits.of(i, SuggestedLimitScope.ALL);
      Suggestion.SuggestedLimits level =
          level(choice.name() + "/", chooser.route(i, choice.kind()));
      routes.add(new Suggestion.SuggestedRoute(choice, all.requests, all.clients, level));
    }
    return new Suggestion(log(habits), forwarding, level("", chooser.site()), routes);
  }

  private static Suggestion.SuggestedLimits level(
      String prefix, SuggestedLimitChooser.ChosenLimits level) {
    return new Suggestion.SuggestedLimits(
        level.limits().stream()
            .map(
                limit ->
                    new Suggestion.SuggestedLimit(
                        prefix + limit.name(), limit, new PredictedRefusals()))
            .toList(),
        level.notes());
  }

  private Suggestion.LogSummary log(ClientPeakRates habits) {
    return new Suggestion.LogSummary(
        logs.lines(),
        traffic.requests(),
        Instant.ofEpochMilli(traffic.firstMillis()),
        Instant.ofEpochMilli(traffic.lastMillis()),
        habits.site().clients,
        habits.site().suspects,
        logs.allHaveStatuses());
  }

  /** Every limit is per address, so clients who come near none change nothing and are left out. */
  private void tryOut(Suggestion suggestion, Predicate<IpAddress> comesNear) {
    Map<String, PredictedRefusals> refusals = new HashMap<>();
    suggestion.limits().forEach(limit -> refusals.put(limit.fullName(), limit.refusals()));
    RequestReplayer evaluate =
        new RequestReplayer(
            load(suggestion),
            logs,
            evaluation ->
                evaluation.forEachRefuser(
                    refuser ->
                        requireNonNull(refusals.get(refuser.limit().fullName()))
                            .add(evaluation.client())));
    traffic.forEach(
        entry -> {
          // The first request sets the clock, on whose ticks a large window rounds.
          if (entry.epochMillis() == traffic.firstMillis()
              || comesNear.test(addresses.origin(entry).address())) {
            evaluate.arrive(entry);
          }
        });
    evaluate.drain();
  }

  private static Policy load(Suggestion suggestion) {
    return PolicyLoader.loadOwn(suggestion.toYaml(null)).policy();
  }

  private static RequestTarget target(LogEntry entry) {
    return requireNonNull(RequestTarget.parse(entry.target()));
  }

  private static String name(IpAddress clientAddress, LogEntry entry) {
    return new LoggedClient(
            clientAddress, clientAddress.equals(entry.peer()) ? entry.peerName() : null)
        .toString();
  }

  private static boolean isWrite(LogEntry entry) {
    return SuggestedLimitScope.WRITE_METHODS.contains(entry.method().toUpperCase(Locale.ROOT));
  }

  private static boolean keepsCharge(int status) {
    return status == LogEntry.NO_RESPONSE || SuggestedLimitScope.FAILURE_STATUSES.contains(status);
  }
}
