package dev.weir;

import dev.weir.limit.Rate;

/** A wait for a rate limiter's permits. A bucket is asked once, and a window until it has room. */
final class PendingRateDecision extends PendingDecision<Reservation> {
  private final LocalLimit limit;
  private final long key;
  private final Rate rate;
  private final long permits;
  private final long maxWaitNanos;
  private final long deadline;

  PendingRateDecision(LocalLimit limit, long key, Rate rate, long permits, long maxWaitNanos) {
    super(limit.clock);
    this.limit = limit;
    this.key = key;
    this.rate = rate;
    this.permits = permits;
    this.maxWaitNanos = maxWaitNanos;
    this.deadline = clock.nanos() + maxWaitNanos;
  }

  @Override
  void ask() {
    limit
        .reserve(key, rate, permits, maxWaitNanos)
        .thenAccept(this::onReservation)
        .exceptionally(
            failure -> {
              outcome.completeExceptionally(failure);
              return null;
            });
  }

  private void onReservation(Reservation reservation) {
    long now = clock.nanos();
    if (reservation.granted()) {
      outcome.whenComplete(
          (result, failure) -> {
            if (failure != null) {
              reservation.cancel();
            }
          });
    }
    if (reservation.granted() && reservation.usableAt > now) {
      at(reservation.usableAt, () -> outcome.complete(reservation));
    } else if (reservation.reason() == Decision.Reason.RATE_LIMITED
        && !limit.reservesAhead()
        && reservation.retryNanos <= deadline - now) {
      at(now + reservation.retryNanos, this::ask);
    } else {
      outcome.complete(reservation);
    }
  }
}
