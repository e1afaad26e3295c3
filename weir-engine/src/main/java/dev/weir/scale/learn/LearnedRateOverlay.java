package dev.weir.scale.learn;

import dev.weir.limit.Rate;
import dev.weir.request.IpAddress;
import dev.weir.scale.RateMultiplier;
import dev.weir.scale.RateMultiplierValue;
import org.jspecify.annotations.Nullable;

/**
 * A surge or a warm-up on a limit that learns. A ramp rises to the learnt rate. A surge names a
 * rate of its own, so the looser of the two holds, and never their product.
 */
record LearnedRateOverlay(RateMultiplier upper, LearnedRate learned) implements RateMultiplier {
  @Override
  public RateMultiplierValue onRequest(String route, IpAddress clientAddress, Rate rate, long now) {
    return join(
        upper.onRequest(route, clientAddress, rate, now),
        learned.onRequest(route, clientAddress, rate, now));
  }

  @Override
  public RateMultiplierValue onDecisionRequest(
      String route, IpAddress clientAddress, Rate rate, long now) {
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
    return join(
            new RateMultiplierValue(upper.level(now), RateMultiplierValue.NEVER), learned.factor())
        .times();
  }

  @Override
  public boolean hasOwnCounter() {
    return upper.hasOwnCounter();
  }

  /** A ramp's counter follows what the limit learns, but does not itself learn. */
  @Override
  public <T extends RateMultiplier> @Nullable T part(Class<T> kind) {
    T part = upper.part(kind);
    return part != null || hasOwnCounter() ? part : learned.part(kind);
  }

  private RateMultiplierValue join(RateMultiplierValue above, RateMultiplierValue learnt) {
    if (hasOwnCounter()) {
      return above.equals(RateMultiplierValue.ONE)
          ? above
          : new RateMultiplierValue(above.times() * learnt.times(), above.endsAt());
    }
    return above.equals(RateMultiplierValue.ONE) || learnt.times() > above.times() ? learnt : above;
  }
}
