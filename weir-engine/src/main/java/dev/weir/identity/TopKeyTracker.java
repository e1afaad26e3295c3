package dev.weir.identity;

/** Who has lately met one limit most, and whom it refused, or in shadow would have. */
public record TopKeyTracker(RecentBusiestKeys busiest, RecentBusiestKeys refused) {
  public TopKeyTracker() {
    this(new RecentBusiestKeys(), new RecentBusiestKeys());
  }

  public void record(LimitKeyResolver reader, LimitKeyInputs inputs, boolean wasRefused, long now) {
    busiest.note(reader, inputs, now);
    if (wasRefused) {
      refused.note(reader, inputs, now);
    }
  }
}
