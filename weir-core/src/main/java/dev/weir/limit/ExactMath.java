package dev.weir.limit;

/** Whole-number arithmetic on products that a {@code long} cannot hold. */
public final class ExactMath {
  /**
   * Where quotients stop growing: over a century of microseconds, which is still a whole number in
   * a double and still fits a {@code long} as nanoseconds.
   */
  static final long MAX = 1L << 52;

  private ExactMath() {}

  /**
   * {@code min(MAX, floor((a * b + c) / d))}, for {@code a} and {@code b} not negative and {@code
   * c} and {@code d} within {@link #MAX}. Below the cap, the remainder is {@code a * b + c - result
   * * d} in ordinary wrapping arithmetic.
   */
  public static long quotient(long a, long b, long c, long d) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) == 0 && (product | (product + c)) >= 0) {
      return Math.min(MAX, (product + c) / d);
    }
    double estimate = (double) a * b / d;
    if (estimate > 4.0 * MAX) {
      return MAX;
    }
    // The estimate is off by a few at most, so what it leaves over fits although its terms wrap.
    long near = (long) estimate;
    return Math.min(MAX, near + Math.floorDiv(product + c - near * d, d));
  }
}
