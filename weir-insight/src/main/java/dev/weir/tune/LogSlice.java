package dev.weir.tune;

import dev.weir.log.LogEntry;
import dev.weir.log.MergedLogs;
import dev.weir.policy.Policy;
import dev.weir.replay.ReplayedRequest;
import dev.weir.replay.RequestReplayer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Requests that followed each other in the log, with none left out between them.
 *
 * @param leadIn how many of the first only fill the counters, and are not scored
 */
record LogSlice(List<LogEntry> entries, int leadIn) {
  LogSlice(List<LogEntry> entries) {
    this(entries, 0);
  }

  List<LogEntry> scored() {
    return entries.subList(leadIn, entries.size());
  }

  long startMillis() {
    return entries.get(leadIn).epochMillis();
  }

  long endMillis() {
    return entries.get(entries.size() - 1).epochMillis();
  }

  /** Judges it from empty counters, lead-in and all. */
  RequestReplayer play(Policy policy, MergedLogs logs, Consumer<ReplayedRequest> listener) {
    RequestReplayer evaluate = new RequestReplayer(policy, logs, listener);
    entries.forEach(evaluate::arrive);
    evaluate.drain();
    return evaluate;
  }

  long spanMillis() {
    return endMillis() - startMillis();
  }

  /**
   * Cuts it into pieces with at least so many requests and so much time, if it has as much. Each
   * has the second half of the one before as its lead-in.
   */
  List<LogSlice> pieces(int leastRequests, long leastMillis) {
    List<LogSlice> pieces = new ArrayList<>();
    int from = 0;
    int lead = 0;
    for (int to = leastRequests; to <= entries.size() - leastRequests; to++) {
      long millis = entries.get(to).epochMillis();
      if (to - from >= leastRequests
          && millis > entries.get(to - 1).epochMillis()
          && millis - entries.get(from).epochMillis() >= leastMillis
          && endMillis() - millis >= leastMillis) {
        pieces.add(new LogSlice(entries.subList(from - lead, to), lead));
        lead = (to - from) / 2;
        from = to;
      }
    }
    pieces.add(new LogSlice(entries.subList(from - lead, entries.size()), lead));
    return pieces;
  }

  /** What playing them simulates, lead-ins included. */
  static long played(List<LogSlice> slices) {
    return slices.stream().mapToLong(slice -> slice.entries.size()).sum();
  }

  static long requests(List<LogSlice> slices) {
    return slices.stream().mapToLong(slice -> slice.scored().size()).sum();
  }
}
