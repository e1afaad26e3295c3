package dev.weir.caller;

/** Who has lately met one limit most, and whom it refused, or in shadow would have. */
public record KeyWatch(RecentCallers busiest, RecentCallers refused) {
  public KeyWatch() {
    this(new RecentCallers(), new RecentCallers());
  }

  public void note(KeyReader reader, KeyFacts facts, boolean wasRefused, long now) {
    busiest.note(reader, facts, now);
    if (wasRefused) {
      refused.note(reader, facts, now);
    }
  }
}
