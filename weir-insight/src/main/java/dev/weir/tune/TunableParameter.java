package dev.weir.tune;

import dev.weir.loader.edit.LimitNumberEditor.NumberPosition;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.BitSet;
import java.util.List;

/**
 * One number in the policy's text that may change. Methods turn it on a log scale, where 0 is the
 * number as given.
 *
 * @param limits the full names of those that have it: several if they share it through an anchor
 * @param routes those that meet any of the limits
 */
record TunableParameter(
    TunableKey key,
    List<String> limits,
    BitSet routes,
    NumberPosition digits,
    long given,
    long least,
    long most) {

  private static final MathContext TWO_DIGITS = new MathContext(2);

  enum TunableKey {
    RATE,
    BURST;

    /** As a policy writes it. */
    String label() {
      return this == RATE ? "rate" : "burst";
    }
  }

  /** A round number, since a log never shows that 137 is better than 140. */
  long at(double turn) {
    long exact = Math.round(given * StrictMath.exp(within(turn)));
    long round = exact == given ? given : BigDecimal.valueOf(exact).round(TWO_DIGITS).longValue();
    return Math.max(least, Math.min(most, round));
  }

  double turnOf(long value) {
    return StrictMath.log((double) value / given);
  }

  double within(double turn) {
    return Math.max(turnOf(least), Math.min(turnOf(most), turn));
  }

  String written(long value) {
    return value + digits.rest();
  }

  /** A setting is one value for each dial; this is the policy's own. */
  static long[] given(List<TunableParameter> parameters) {
    return parameters.stream().mapToLong(TunableParameter::given).toArray();
  }
}
