package dev.weir.scale;

import dev.weir.limit.Rate;
import dev.weir.request.Address;
import org.jspecify.annotations.Nullable;

/**
 * A surge or a warm-up on a limit that learns. A ramp rises to the learnt rate. A surge names a
 * rate of its own, so the looser of the two holds, and never their product.
 */
record UponLearned(Scale upper, Learned learned) implements Scale {
  @Override
  public Factor meet(String route, Address caller, Rate rate, long now) {
    return join(upper.meet(route, caller, rate, now), learned.meet(route, caller, rate, now));
  }

  @Override
  public Factor meetUnseen(String route, Address caller, Rate rate, long now) {
    return join(upper.meetUnseen(route, caller, rate, now), learned.meet(route, caller, rate, now));
  }

  @Override
  public void passed() {
    upper.passed();
  }

  @Override
  public double level(long now) {
    return join(new Factor(upper.level(now), Factor.NEVER), learned.factor()).times();
  }

  @Override
  public boolean hasOwnCounter() {
    return upper.hasOwnCounter();
  }

  /** A ramp's counter follows what the limit learns, but does not itself learn. */
  @Override
  public <T extends Scale> @Nullable T part(Class<T> kind) {
    T part = upper.part(kind);
    return part != null || hasOwnCounter() ? part : learned.part(kind);
  }

  private Factor join(Factor above, Factor learnt) {
    if (hasOwnCounter()) {
      return above.equals(Factor.ONE)
          ? above
          : new Factor(above.times() * learnt.times(), above.endsAt());
    }
    return above.equals(Factor.ONE) || learnt.times() > above.times() ? learnt : above;
  }
}
