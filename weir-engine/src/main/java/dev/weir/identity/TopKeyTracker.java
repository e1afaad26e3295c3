package dev.weir.identity;

/** Who has lately met one limit most, and whom it refused, or in shadow would have. */
public record TopKeyTracker(RecentTopKeys busiest, RecentTopKeys refused) {
  public TopKeyTracker() {
    this(new RecentTopKeys(), new RecentTopKeys());
  }

  public void record(LimitKeyResolver reader, KeyInputs inputs, boolean wasRefused, long now) {
    busiest.note(reader, inputs, now);
    if (wasRefused) {
      refused.note(reader, inputs, now);
    }
  }
}
