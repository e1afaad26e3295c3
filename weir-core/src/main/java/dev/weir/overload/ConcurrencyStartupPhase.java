package dev.weir.overload;

/**
 * The time before a backend's first few responses. Nothing should be refused without evidence,
 * however slow the backend, so calls that wait keep doubling the limit.
 */
final class ConcurrencyStartupPhase {
  static final long DOUBLING_NANOS = 100_000_000;

  private int responses;
  private boolean hasWaited;
  private long waitingSince;

  boolean lasts() {
    return responses < LatencySampleWindow.MIN_CALLS;
  }

  void onResponse() {
    responses += lasts() ? 1 : 0;
  }

  /** To be asked whenever calls wait. */
  boolean isTimeToDouble(long now) {
    boolean isTime = hasWaited && now - waitingSince >= DOUBLING_NANOS;
    if (isTime || !hasWaited) {
      hasWaited = true;
      waitingSince = now;
    }
    return isTime;
  }
}
