package dev.weir.scale.learn;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** One step's requests under a learning limit, by caller and by window. Thread-safe. */
final class StepUsage {
  /** Later newcomers count only in the totals. Busy callers come early, being busy. */
  static final int MOST_CALLERS = 32_768;

  /**
   * What one caller did, in the limit's units of cost.
   *
   * @param sent whatever became of it
   * @param over refused by this limit
   * @param stopped within this limit, but refused for another reason
   * @param peak the most that it used in a window
   */
  record Use(
      long caller,
      double sent,
      double used,
      double over,
      double stopped,
      double peak,
      boolean flagged) {}

  private static final class Caller {
    private double sent;
    private double used;
    private double over;
    private double stopped;
    private double peak;
    private boolean flagged;
    private int window;
    private double inWindow;

    synchronized void add(RequestDisposition fate, boolean isFlagged, double amount, int at) {
      sent += amount;
      over += fate == RequestDisposition.OVER ? amount : 0;
      stopped += fate == RequestDisposition.STOPPED ? amount : 0;
      flagged |= isFlagged;
      if (fate == RequestDisposition.PASSED && !isFlagged) {
        used += amount;
        inWindow = at > window ? amount : inWindow + amount;
        window = Math.max(window, at);
        peak = Math.max(peak, inWindow);
      }
    }

    synchronized Use use(long caller) {
      return new Use(caller, sent, used, over, stopped, peak, flagged);
    }
  }

  final UsageTimeSteps grain;
  final long step;
  final long endMillis;

  /** How much of the step this process is there for. */
  final long watchedMillis;

  private final Map<Long, Caller> callers = new ConcurrentHashMap<>();
  private final AtomicLongArray totals;

  StepUsage(UsageTimeSteps grain, long sinceMillis) {
    this.grain = grain;
    this.step = grain.stepAt(sinceMillis);
    this.endMillis = (step + 1) * grain.stepMillis();
    this.watchedMillis = endMillis - sinceMillis;
    this.totals = new AtomicLongArray((int) ((grain.stepMillis() - 1) / grain.windowMillis()) + 1);
  }

  void add(long caller, RequestDisposition fate, boolean flagged, double amount, long epochMillis) {
    long into = Math.min(epochMillis, endMillis - 1) - step * grain.stepMillis();
    int window = (int) (Math.max(0, into) / grain.windowMillis());
    if (fate == RequestDisposition.PASSED && !flagged) {
      totals.addAndGet(window, Math.round(amount));
    }
    Caller known = callers.get(caller);
    if (known == null && callers.size() < MOST_CALLERS) {
      known = callers.computeIfAbsent(caller, key -> new Caller());
    }
    if (known != null) {
      known.add(fate, flagged, amount, window);
    }
  }

  List<Use> uses() {
    return callers.entrySet().stream().map(each -> each.getValue().use(each.getKey())).toList();
  }

  /** The most that all callers together used in a window. */
  long peak() {
    return IntStream.range(0, totals.length()).mapToLong(totals::get).max().orElse(0);
  }

  int windows() {
    return totals.length();
  }
}
