package dev.weir.replay;

import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import dev.weir.rank.HeavyHitters;
import dev.weir.replay.PolicyComparison.ClientChange;
import dev.weir.replay.PolicyComparison.RouteChange;
import dev.weir.replay.ReplayTimeline.CountedOutcome;
import dev.weir.report.ReportValueFormatter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pairs two policies' rulings on each request, and counts where they differ. */
final class DecisionDiffCounter {
  private static final int MOST_CLIENTS = 100_000;
  private static final int CLIENTS_SHOWN = 10;

  private record UnpairedDecision(
      ReplayDecision decision, @Nullable CompiledRoute route, LoggedClient client) {
    UnpairedDecision(ReplayedRequest evaluated) {
      this(evaluated.decision(), evaluated.route(), evaluated.client());
    }
  }

  private static final class DiffCounts {
    long allowedBefore;
    long gained;
    long lost;
  }

  /** Requests that one policy has judged, and the other holds or has yet to see. */
  private final IdentityHashMap<LogEntry, UnpairedDecision> halves = new IdentityHashMap<>();

  private final Map<String, DiffCounts> routes = new HashMap<>();
  private final HeavyHitters<LoggedClient> gains = new HeavyHitters<>(MOST_CLIENTS);
  private final HeavyHitters<LoggedClient> losses = new HeavyHitters<>(MOST_CLIENTS);
  private final @Nullable ReplayTimeline history;
  private long uncompared;

  DecisionDiffCounter(@Nullable ReplayTimeline history) {
    this.history = history;
  }

  void underSubject(ReplayedRequest evaluated) {
    UnpairedDecision after = new UnpairedDecision(evaluated);
    UnpairedDecision before = pair(evaluated.entry(), after);
    if (before != null) {
      compare(evaluated.entry(), before, after);
    }
  }

  void underOther(ReplayedRequest evaluated) {
    UnpairedDecision before = new UnpairedDecision(evaluated);
    UnpairedDecision after = pair(evaluated.entry(), before);
    if (after != null) {
      compare(evaluated.entry(), before, after);
    }
  }

  private @Nullable UnpairedDecision pair(LogEntry entry, UnpairedDecision half) {
    UnpairedDecision first = halves.remove(entry);
    if (first == null) {
      halves.put(entry, half);
    }
    return first;
  }

  private void compare(LogEntry entry, UnpairedDecision before, UnpairedDecision after) {
    if (!before.decision.isDecided() || !after.decision.isDecided()) {
      uncompared += before.decision.isDecided() || after.decision.isDecided() ? 1 : 0;
      return;
    }
    CompiledRoute route = after.route != null ? after.route : before.route;
    if (route == null) {
      return;
    }
    DiffCounts tally = routes.computeIfAbsent(route.route().name(), name -> new DiffCounts());
    boolean was = before.decision == ReplayDecision.ALLOWED;
    boolean is = after.decision == ReplayDecision.ALLOWED;
    tally.allowedBefore += was ? 1 : 0;
    if (was != is) {
      tally.gained += is ? 1 : 0;
      tally.lost += was ? 1 : 0;
      (is ? gains : losses).add(after.client, 1);
      if (history != null) {
        history.add(
            is ? CountedOutcome.GAINED : CountedOutcome.LOST,
            ReplayTimeline.ALL,
            entry.epochMillis());
      }
    }
  }

  PolicyComparison comparison(ReplayReport other) {
    Map<LoggedClient, ClientChange> clients = new HashMap<>();
    gains.forEach((client, n) -> clients.put(client, new ClientChange(client.toString(), n, 0)));
    losses.forEach(
        (client, n) ->
            clients.merge(
                client,
                new ClientChange(client.toString(), 0, n),
                (gain, loss) -> new ClientChange(gain.client(), gain.gained(), n)));
    List<String> notes = new ArrayList<>();
    if (uncompared > 0) {
      notes.add(
          "%s that only one of the policies could judge count as neither gained nor lost"
              .formatted(ReportValueFormatter.count(uncompared, "request")));
    }
    if (!gains.isExact() || !losses.isExact()) {
      notes.add("so many clients gain or lose that the figures by client are minimums");
    }
    return new PolicyComparison(
        other, uncompared, routes(), side(clients.values(), 1), side(clients.values(), -1), notes);
  }

  private List<RouteChange> routes() {
    List<RouteChange> rows = new ArrayList<>();
    routes.forEach((name, t) -> rows.add(new RouteChange(name, t.allowedBefore, t.gained, t.lost)));
    rows.sort(
        Comparator.comparingLong((RouteChange row) -> -row.gained() - row.lost())
            .thenComparing(RouteChange::route));
    return rows;
  }

  private static PolicyComparison.ChangedClients side(Collection<ClientChange> all, int sign) {
    List<ClientChange> side =
        all.stream()
            .filter(change -> Long.signum(change.net()) == sign)
            .sorted(
                Comparator.comparingLong((ClientChange change) -> -Math.abs(change.net()))
                    .thenComparing(ClientChange::client))
            .toList();
    return new PolicyComparison.ChangedClients(
        side.size(), side.stream().limit(CLIENTS_SHOWN).toList());
  }
}
