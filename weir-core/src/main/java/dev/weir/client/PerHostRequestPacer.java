package dev.weir.client;

import org.jspecify.annotations.Nullable;

/**
 * When the next request may go to one origin, as far as its responses tell. Not thread-safe.
 *
 * <p>Requests go freely while there is credit, which is what the server last said was left. Without
 * credit they go one at a time, a gap apart, and each response brings fresh credit. Until the calls
 * that waited have gone, a response lets only two more go, so a pause ends in a ramp.
 *
 * <p>Headers say when an allowance is fully reset, but not when its next permit comes. The first
 * guess is a bucket that refills evenly. A refusal that names a far longer wait shows a window,
 * whose reset is then waited for. Other refusals widen the gap, and it narrows again as calls pass.
 */
final class PerHostRequestPacer {
  static final long SECOND = 1_000_000_000;

  private static final long UNLIMITED = Long.MAX_VALUE / 2;
  private static final long USUAL_GAP = SECOND / 4;

  /** Resets are rounded up to seconds, so one this near says little about the rate. */
  private static final long BLURRED = 2 * SECOND;

  private static final double MAX_CAUTION = 1024;

  private long sent;
  private long inFlight;

  /** The number of the newest request that has had a response, or sent before the last refusal. */
  private long newestResponded;

  private long sentBeforeRefusal;
  private long credit = UNLIMITED;
  private long ramp = UNLIMITED;
  private long pausedUntil;
  private long nextAt;
  private long resetAt;
  private long gap = USUAL_GAP;
  private long limit;
  private boolean windowed;

  /** What the even gap is multiplied by. */
  private double caution = 1;

  private boolean everRefused;
  private long easedAt;

  /** The earliest time for the next request, which may have passed. */
  long turnAt() {
    return credit > 0 && ramp > 0 ? pausedUntil : Math.max(pausedUntil, nextAt);
  }

  /** The end of the wait that the server last asked for. */
  long pausedUntil() {
    return pausedUntil;
  }

  /** Called when no call waits: an allowance that has had the time to reset is fully reset. */
  void rest(long now) {
    if (now >= resetAt && now >= pausedUntil + SECOND) {
      credit = Math.max(credit, limit == 0 ? UNLIMITED : limit - inFlight);
      ramp = UNLIMITED;
    }
  }

  /** Counts a request, and gives the number by which its end is told. */
  long send(long now) {
    credit = Math.max(0, credit - 1);
    ramp = Math.max(0, ramp - 1);
    nextAt = Math.max(nextAt, now + gap);
    inFlight++;
    return ++sent;
  }

  /** A request ended with no information on the limit. */
  void lost() {
    inFlight--;
  }

  /** A request got a response that asks for no pause. */
  void passed(long number, @Nullable ServerAdvertisedQuota quota, boolean callsWait, long now) {
    inFlight--;
    long room = quota == null ? UNLIMITED : Math.max(0, quota.remaining() - inFlight);
    boolean isNews = number > newestResponded;
    if (isNews) {
      newestResponded = number;
      pausedUntil = 0;
      credit = room;
    } else {
      credit = Math.min(credit, room);
    }
    if (number > sentBeforeRefusal) {
      ramp = callsWait ? Math.min(ramp + 2, credit) : UNLIMITED;
    }
    if (quota != null && (isNews || quota.remaining() == 0)) {
      space(quota, now);
    }
  }

  /**
   * A request was refused, with a wait.
   *
   * @param overLimit whether a rate limit refused it, and not a server in trouble
   * @param jitterNanos what to add, so that clients that were told one time come back apart
   */
  void refused(
      long number,
      @Nullable ServerAdvertisedQuota quota,
      boolean overLimit,
      long waitNanos,
      long jitterNanos,
      long now) {
    inFlight--;
    if (overLimit && quota != null) {
      noteLimit(quota);
      long evenGap = Math.max(quota.resetNanos(), resetAt - now) / limit;
      windowed |= waitNanos > evenGap + SECOND;
      if (number > sentBeforeRefusal) {
        caution = Math.min(caution * 1.5, MAX_CAUTION);
        everRefused = true;
        easedAt = now + waitNanos;
      }
    }
    if (now + waitNanos > pausedUntil) {
      pausedUntil = now + waitNanos + jitterNanos;
    }
    newestResponded = sent;
    sentBeforeRefusal = sent;
    credit = 0;
    ramp = 0;
    nextAt = 0;
    gap = Math.max(gap, USUAL_GAP);
  }

  private void space(ServerAdvertisedQuota quota, long now) {
    noteLimit(quota);
    long reset = quota.resetNanos();
    resetAt = now + reset;
    if (quota.remaining() > 0) {
      gap = Math.min(reset / Math.max(1, limit - quota.remaining()), SECOND);
      nextAt = now + gap;
      return;
    }
    if (!everRefused || now - easedAt >= SECOND) {
      double least = reset > BLURRED ? 1 : 1 / MAX_CAUTION;
      caution = Math.max(least, Math.min(caution, (double) limit) * (everRefused ? 0.9 : 0.7));
      easedAt = now;
    }
    double whole = (double) (reset > BLURRED ? reset : SECOND);
    long wait = (long) Math.min((double) reset, caution * whole / (double) limit);
    gap = Math.min(wait, Math.max(SECOND, reset / limit));
    nextAt = now + (windowed ? reset : wait);
  }

  private void noteLimit(ServerAdvertisedQuota quota) {
    if (quota.limit() > 0 && quota.limit() != limit) {
      windowed = false;
      limit = quota.limit();
    } else if (quota.limit() <= 0) {
      limit = Math.max(limit, quota.remaining() + 1);
    }
  }
}
