package dev.weir.identity;

/** Who has lately met one limit most, and whom it refused, or in shadow would have. */
public record TopKeyTracker(RecentTopKeys busiest, RecentTopKeys refused) {
  public TopKeyTracker() {
    this(new RecentTopKeys(), new RecentTopKeys());
  }

  public void note(LimitKeyResolver reader, KeyInputs facts, boolean wasRefused, long now) {
    busiest.note(reader, facts, now);
    if (wasRefused) {
      refused.note(reader, facts, now);
    }
  }
}
