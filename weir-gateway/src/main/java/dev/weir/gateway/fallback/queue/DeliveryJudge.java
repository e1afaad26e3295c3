package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.WriteDeliverer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * What an answer means for a message. A 500 may be the message's fault or the upstream's, and only
 * the other messages can tell: it uses up an attempt unless they fail too.
 */
final class DeliveryJudge {
  enum Verdict {
    DELIVERED,
    /** A dead letter, whose parcel now has its reason. */
    DEAD,
    /** The upstream is unwell, and the message keeps its turn. */
    WAIT,
    /** The upstream may be unwell, and the message lets others pass. */
    STEP_ASIDE,
    /** The message used an attempt, and lets others pass. */
    BLAMED
  }

  private static final Set<Integer> TRY_LATER =
      Set.of(WriteDeliverer.NOT_NOW, 408, 429, 502, 503, 504);
  private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE = TimeUnit.MINUTES.toNanos(1);

  /** With this many different messages failed and none accepted, the upstream is at fault. */
  private static final int WITNESSES = 3;

  private final Set<String> failing = new HashSet<>();
  private long acceptedSentAt = Long.MIN_VALUE;

  Verdict judge(UnackedMessage parcel, int status, int maxAttempts, long now) {
    if (status / 100 == 2) {
      acceptedSentAt = Math.max(acceptedSentAt, parcel.sentAt);
      failing.clear();
      return Verdict.DELIVERED;
    }
    boolean later = TRY_LATER.contains(status);
    if (!later && status / 100 != 5) {
      parcel.reason = "status " + status;
      return Verdict.DEAD;
    }
    boolean overtaken = acceptedSentAt > parcel.failedAt;
    parcel.failedAt = now;
    parcel.suspect |= overtaken;
    // One that has failed by itself must not wait in front, where it would spoil a breaker's
    // probes.
    if (later && !parcel.suspect && parcel.setbacks == 0) {
      return Verdict.WAIT;
    }
    parcel.dueAt = now + DeliveryPacer.backOff(FIRST_PAUSE, LONGEST_PAUSE, ++parcel.setbacks);
    if (later || !(isAlone(parcel) || overtaken)) {
      return Verdict.STEP_ASIDE;
    }
    if (++parcel.attempts < maxAttempts) {
      return Verdict.BLAMED;
    }
    parcel.reason = "status " + status + " on attempt " + parcel.attempts;
    return Verdict.DEAD;
  }

  private boolean isAlone(UnackedMessage parcel) {
    if (failing.size() < WITNESSES) {
      failing.add(parcel.id());
    }
    return failing.size() < WITNESSES;
  }
}
