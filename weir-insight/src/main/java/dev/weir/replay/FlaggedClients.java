package dev.weir.replay;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.FlaggedClient;
import dev.weir.engine.Engine;
import dev.weir.log.LogEntry;
import dev.weir.request.IpAddress;
import dev.weir.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Whom {@code abuse} flags during a replay, and why. */
public final class FlaggedClients {
  private static final int MOST_KEPT = 50_000;
  private static final int RECENT_NAMES = 10_000;

  /**
   * One client, over all of its flags.
   *
   * @param reason that of its first flag, in printable ASCII
   * @param refused by the abuse limit; in shadow, what it would have refused
   */
  public record FlaggedClientRow(
      String client, Instant first, long flags, long refused, String reason) {}

  /** A flag's refusals go on growing while it stands, so they are added last. */
  private record FlagHistory(FlaggedClientRow past, AbuseFlag latest) {
    FlaggedClientRow row() {
      long refused = past.refused + latest.refusals() + latest.shadowRefusals();
      return new FlaggedClientRow(past.client, past.first, past.flags + 1, refused, past.reason);
    }
  }

  private final Clock clock;
  private final Map<FlaggedClient, FlagHistory> stories = new LinkedHashMap<>();

  /** For a log that has names in place of addresses. A flag follows its requests closely. */
  private final Map<IpAddress, String> names = new LinkedHashMap<>(16, 0.75f, true);

  private final boolean isOn;
  private boolean whole = true;

  FlaggedClients(Engine engine) {
    clock = engine.clock();
    isOn = engine.flags().isOn();
    engine.flags().listen(this::flagged);
  }

  void arrived(LogEntry entry) {
    String name = entry.peerName();
    if (name != null && isOn) {
      names.put(new LoggedClient(entry.peer(), name).address(), name);
      if (names.size() > RECENT_NAMES) {
        names.remove(names.keySet().iterator().next());
      }
    }
  }

  /** The most refused first, and then the earliest. */
  public List<FlaggedClientRow> rows() {
    return stories.values().stream()
        .map(FlagHistory::row)
        .sorted(Comparator.comparingLong(FlaggedClientRow::refused).reversed())
        .toList();
  }

  /** False if more clients were flagged than are kept. The later ones are missing. */
  boolean isWhole() {
    return whole;
  }

  private void flagged(AbuseFlag flag) {
    FlagHistory before = stories.get(flag.client());
    if (before != null) {
      stories.put(flag.client(), new FlagHistory(before.row(), flag));
    } else if (stories.size() < MOST_KEPT) {
      String name = names.getOrDefault(flag.client().address(), flag.client().toString());
      Instant first = Instant.ofEpochMilli(clock.epochMillisAt(flag.raisedAt()));
      stories.put(
          flag.client(),
          new FlagHistory(new FlaggedClientRow(name, first, 0, 0, flag.reason()), flag));
    } else {
      whole = false;
    }
  }
}
