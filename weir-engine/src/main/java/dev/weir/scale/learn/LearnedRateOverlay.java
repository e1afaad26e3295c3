package dev.weir.scale.learn;

import dev.weir.limit.Rate;
import dev.weir.request.IpAddress;
import dev.weir.scale.RateFactor;
import dev.weir.scale.RateScale;
import org.jspecify.annotations.Nullable;

/**
 * A surge or a warm-up on a limit that learns. A ramp rises to the learnt rate. A surge names a
 * rate of its own, so the looser of the two holds, and never their product.
 */
record LearnedRateOverlay(RateScale upper, LearnedRate learned) implements RateScale {
  @Override
  public RateFactor onRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    return join(
        upper.onRequest(route, clientAddress, rate, now),
        learned.onRequest(route, clientAddress, rate, now));
  }

  @Override
  public RateFactor onDecisionRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    return join(
        upper.onDecisionRequest(route, clientAddress, rate, now),
        learned.onRequest(route, clientAddress, rate, now));
  }

  @Override
  public void passed() {
    upper.passed();
  }

  @Override
  public double level(long now) {
    return join(new RateFactor(upper.level(now), RateFactor.NEVER), learned.factor()).times();
  }

  @Override
  public boolean hasOwnCounter() {
    return upper.hasOwnCounter();
  }

  /** A ramp's counter follows what the limit learns, but does not itself learn. */
  @Override
  public <T extends RateScale> @Nullable T part(Class<T> kind) {
    T part = upper.part(kind);
    return part != null || hasOwnCounter() ? part : learned.part(kind);
  }

  private RateFactor join(RateFactor above, RateFactor learnt) {
    if (hasOwnCounter()) {
      return above.equals(RateFactor.ONE)
          ? above
          : new RateFactor(above.times() * learnt.times(), above.endsAt());
    }
    return above.equals(RateFactor.ONE) || learnt.times() > above.times() ? learnt : above;
  }
}
