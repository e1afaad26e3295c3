package dev.weir.scale.learn;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** One step's requests under a learning limit, by client and by window. Thread-safe. */
final class UsagePerTimeStep {
  /** Later newcomers count only in the totals. Busy clients come early, being busy. */
  static final int MOST_CLIENTS = 32_768;

  /**
   * What one client did, in the limit's units of cost.
   *
   * @param sent whatever became of it
   * @param over refused by this limit
   * @param stopped within this limit, but refused for another reason
   * @param peak the most that it used in a window
   */
  record ClientUsage(
      long client,
      double sent,
      double used,
      double over,
      double stopped,
      double peak,
      boolean flagged) {}

  private static final class ClientUsageCounter {
    private double sent;
    private double used;
    private double over;
    private double stopped;
    private double peak;
    private boolean flagged;
    private int window;
    private double inWindow;

    synchronized void add(
        LearnedRequestOutcome disposition, boolean isFlagged, double amount, int at) {
      sent += amount;
      over += disposition == LearnedRequestOutcome.OVER ? amount : 0;
      stopped += disposition == LearnedRequestOutcome.STOPPED ? amount : 0;
      flagged |= isFlagged;
      if (disposition == LearnedRequestOutcome.PASSED && !isFlagged) {
        used += amount;
        inWindow = at > window ? amount : inWindow + amount;
        window = Math.max(window, at);
        peak = Math.max(peak, inWindow);
      }
    }

    synchronized ClientUsage use(long client) {
      return new ClientUsage(client, sent, used, over, stopped, peak, flagged);
    }
  }

  final UsageTimeSteps timeSteps;
  final long step;
  final long endMillis;

  /** How much of the step this process is there for. */
  final long watchedMillis;

  private final Map<Long, ClientUsageCounter> clients = new ConcurrentHashMap<>();
  private final AtomicLongArray totals;

  UsagePerTimeStep(UsageTimeSteps timeSteps, long sinceMillis) {
    this.timeSteps = timeSteps;
    this.step = timeSteps.stepAt(sinceMillis);
    this.endMillis = (step + 1) * timeSteps.stepMillis();
    this.watchedMillis = endMillis - sinceMillis;
    this.totals =
        new AtomicLongArray((int) ((timeSteps.stepMillis() - 1) / timeSteps.windowMillis()) + 1);
  }

  void add(
      long client,
      LearnedRequestOutcome disposition,
      boolean flagged,
      double amount,
      long epochMillis) {
    long into = Math.min(epochMillis, endMillis - 1) - step * timeSteps.stepMillis();
    int window = (int) (Math.max(0, into) / timeSteps.windowMillis());
    if (disposition == LearnedRequestOutcome.PASSED && !flagged) {
      totals.addAndGet(window, Math.round(amount));
    }
    ClientUsageCounter known = clients.get(client);
    if (known == null && clients.size() < MOST_CLIENTS) {
      known = clients.computeIfAbsent(client, key -> new ClientUsageCounter());
    }
    if (known != null) {
      known.add(disposition, flagged, amount, window);
    }
  }

  List<ClientUsage> uses() {
    return clients.entrySet().stream().map(each -> each.getValue().use(each.getKey())).toList();
  }

  /** The most that all clients together used in a window. */
  long peak() {
    return IntStream.range(0, totals.length()).mapToLong(totals::get).max().orElse(0);
  }

  int windows() {
    return totals.length();
  }
}
