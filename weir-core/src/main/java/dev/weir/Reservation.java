package dev.weir;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.limit.Rate;
import dev.weir.time.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A rate limiter's decision, with a receipt. Granted permits stay spent unless they are {@linkplain
 * #cancel cancelled} or {@linkplain #settle settled}. Any thread may use it.
 */
public final class Reservation extends Decision {
  private final CounterStore store;
  private final Charge charge;
  private final Clock clock;
  private final long remaining;
  private final AtomicBoolean settled = new AtomicBoolean();
  final long usableAt;

  /** Reads the reply that a store has left in a charge. */
  static Reservation of(CounterStore store, Charge charge, Clock clock, long now) {
    if (!charge.violated()) {
      return new Reservation(Reason.GRANTED, 0, store, charge, clock, now + charge.delayNanos());
    }
    Reason reason = charge.retryNanos() < 0 ? Reason.TOO_LARGE : Reason.RATE_LIMITED;
    long retry = Math.max(1000, charge.retryNanos() + charge.maxWaitMicros() * 1000);
    return new Reservation(reason, retry, store, charge, clock, now);
  }

  Reservation(
      Reason reason, long retryNanos, CounterStore store, Charge charge, Clock clock, long at) {
    super(reason, retryNanos);
    this.store = store;
    this.charge = charge;
    this.clock = clock;
    this.remaining = charge.remaining();
    this.usableAt = at;
  }

  /** How much longer to wait, from now, before using the permits. Zero if they were refused. */
  public Duration delay() {
    return Duration.ofNanos(Math.max(0, usableAt - clock.nanos()));
  }

  /** The permits that were left when this was decided. Zero if nothing counted the call. */
  public long remaining() {
    return remaining;
  }

  /**
   * Gives the permits back, as far as that creates none. A window takes them while they still count
   * there, and a bucket takes what it cannot have refilled since. A place in a bucket's queue goes
   * back only if nobody waits behind it, since those keep their times.
   *
   * <p>It does nothing to a refusal, or after an earlier {@code cancel} or {@code settle}.
   */
  public void cancel() {
    settle(0);
  }

  /**
   * Makes the charge what the call really cost. Permits too many go back as by {@link #cancel};
   * permits too few are taken now, whether or not they fit. Only the first call counts.
   */
  public void settle(long permits) {
    ArgumentChecks.between("permits", permits, 0, Rate.MAX_COUNT);
    if (settled.compareAndSet(false, true) && charge.held()) {
      store.settle(charge, permits, clock.nanos());
    }
  }

  @Override
  void abandon() {
    cancel();
  }
}
