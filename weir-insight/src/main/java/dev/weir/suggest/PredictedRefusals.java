package dev.weir.suggest;

import dev.weir.rank.HeavyHitters;
import dev.weir.replay.LoggedClient;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Whom one limit would have refused, and how often. */
final class PredictedRefusals {
  static final int MOST_CLIENTS = 10_000;

  record ClientRefusals(String client, long refused) {}

  private final HeavyHitters<LoggedClient> byClient = new HeavyHitters<>(MOST_CLIENTS);
  private long requests;

  void add(LoggedClient client) {
    requests++;
    byClient.add(client, 1);
  }

  long requests() {
    return requests;
  }

  /** If not, there were more than {@link #MOST_CLIENTS}, and each one's count is a minimum. */
  boolean isExact() {
    return byClient.isExact();
  }

  /** The most refused first. */
  List<ClientRefusals> clients() {
    List<ClientRefusals> rows = new ArrayList<>();
    byClient.forEach((client, count) -> rows.add(new ClientRefusals(client.toString(), count)));
    rows.sort(
        Comparator.comparingLong(ClientRefusals::refused)
            .reversed()
            .thenComparing(ClientRefusals::client));
    return rows;
  }
}
