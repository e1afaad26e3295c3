package dev.weir.overload;

/** The bounds within which a limit on calls in flight adapts. Equal bounds make a bulkhead. */
public record Concurrency(int min, int max) {
  public static final Concurrency ADAPTIVE = new Concurrency(1, 10_000);

  public Concurrency {
    if (min < 1 || max < min) {
      throw new IllegalArgumentException(
          "min must be from 1 to max, but min is " + min + " and max is " + max);
    }
  }

  public static Concurrency fixed(int limit) {
    return new Concurrency(limit, limit);
  }

  public boolean isFixed() {
    return min == max;
  }

  double clamp(double limit) {
    return Math.max(min, Math.min(max, limit));
  }
}
