package dev.weir.suggest;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** How many clients had each peak, for one scope and period. */
final class PeakRateHistogram {
  /** A client is far beyond the others if its peak is over this many times the next one's. */
  private static final int FAR = 5;

  /**
   * The clients who are neither suspects nor far beyond everybody else.
   *
   * @param beyond how many others were left out as far beyond
   */
  record OrdinaryPeaks(long clients, int median, int busiest, long beyond) {}

  private final NavigableMap<Integer, Long> unsuspected = new TreeMap<>();
  private long clients;
  private int highest;

  void add(int peak, boolean isSuspect) {
    highest = Math.max(highest, peak);
    if (!isSuspect) {
      clients++;
      unsuspected.merge(peak, 1L, Long::sum);
    }
  }

  /** Of any client, suspects too. */
  int highest() {
    return highest;
  }

  /**
   * Only a few can be far beyond: ten, or one in a hundred, and never over one in five. More are a
   * class of customer. A long tail with no gap in it is all ordinary.
   *
   * @param modest a peak that is normal anywhere, so that 6 is not far beyond 1
   */
  OrdinaryPeaks ordinary(int modest) {
    long few = Math.min(clients / 5, Math.max(10, clients / 100));
    long above = 0;
    long beyond = 0;
    int busiest = clients == 0 ? 0 : unsuspected.lastKey();
    int previous = busiest;
    for (Map.Entry<Integer, Long> peak : unsuspected.descendingMap().entrySet()) {
      if (above > few) {
        break;
      }
      if (previous > (long) FAR * Math.max(modest, peak.getKey())) {
        beyond = above;
        busiest = peak.getKey();
      }
      above += peak.getValue();
      previous = peak.getKey();
    }
    return new OrdinaryPeaks(clients - beyond, peakAt((clients - beyond + 1) / 2), busiest, beyond);
  }

  private int peakAt(long rank) {
    long passed = 0;
    for (Map.Entry<Integer, Long> peak : unsuspected.entrySet()) {
      passed += peak.getValue();
      if (passed >= rank) {
        return peak.getKey();
      }
    }
    return 0;
  }
}
