package dev.weir.scale.surge;

import dev.weir.scale.ClientCountSketch;

/** The usual number of requests in a window. It is told the last window's at each slice's end. */
final class BaselineRequestRate {
  private static final int FIRST_SLICES = 3 * ClientCountSketch.SLICES;
  private static final int MEMORY_SLICES = 60 * ClientCountSketch.SLICES;

  /** A crowd that stays this long is the new normal. */
  private static final int LONGEST_CROWD_SLICES = 240 * ClientCountSketch.SLICES;

  // The most that each counts as, in means.
  private static final double FLOOD = 1.1;
  private static final double CROWD = 1.25;

  /** A multiple of less than this is chance. */
  private static final double LEAST = 20;

  private double requests;
  private int slices;
  private int crowdedSlices;

  boolean isKnown() {
    return slices >= FIRST_SLICES;
  }

  double requests() {
    return Math.max(LEAST, requests);
  }

  void learn(ClientCountSketch.WindowTraffic traffic, boolean crowded) {
    if (traffic.total() == 0) {
      return;
    }
    if (!isKnown()) {
      int wholeWindows = ++slices - ClientCountSketch.SLICES + 1;
      requests += wholeWindows > 0 ? (traffic.total() - requests) / wholeWindows : 0;
      return;
    }
    crowdedSlices = crowded ? Math.min(crowdedSlices + 1, LONGEST_CROWD_SLICES) : 0;
    double most =
        crowded && crowdedSlices < LONGEST_CROWD_SLICES
            ? CROWD * requests()
            : Math.max((double) traffic.others(), FLOOD * requests());
    requests += (Math.min((double) traffic.total(), most) - requests) / MEMORY_SLICES;
  }

  /** The window has become so many times as long. */
  void stretch(double times) {
    requests *= times;
    slices = isKnown() ? slices : 0;
  }
}
