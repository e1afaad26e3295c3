package dev.weir.overload;

/** The bounds within which a limit on calls in flight adapts. Equal bounds make a bulkhead. */
public record ConcurrencyBounds(int min, int max) {
  public static final ConcurrencyBounds ADAPTIVE = new ConcurrencyBounds(1, 10_000);

  public ConcurrencyBounds {
    if (min < 1 || max < min) {
      throw new IllegalArgumentException(
          "min must be from 1 to max, but min is " + min + " and max is " + max);
    }
  }

  public static ConcurrencyBounds fixed(int limit) {
    return new ConcurrencyBounds(limit, limit);
  }

  public boolean isFixed() {
    return min == max;
  }

  double clamp(double limit) {
    return Math.max(min, Math.min(max, limit));
  }
}
