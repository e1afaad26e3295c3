package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * What a response means for a message. A 500 may be the message's fault or the upstream's, and only
 * the other messages can tell: it uses up an attempt unless they fail too.
 */
final class DeliveryClassifier {
  enum DeliveryOutcome {
    DELIVERED,
    /** A dead letter. The message now has its reason. */
    DEAD,
    /** The upstream is unhealthy, and the message keeps its turn. */
    WAIT,
    /** The upstream may be unhealthy, and the message lets others pass. */
    DEFER,
    /** The message used an attempt, and lets others pass. */
    ATTEMPT_USED
  }

  private static final Set<Integer> TRY_LATER =
      Set.of(QueuedWriteDeliverer.NOT_NOW, 408, 429, 502, 503, 504);
  private static final long FIRST_PAUSE = TimeUnit.SECONDS.toNanos(1);
  private static final long LONGEST_PAUSE = TimeUnit.MINUTES.toNanos(1);

  /** With this many different messages failed and none accepted, the upstream is at fault. */
  private static final int OUTAGE_MESSAGES = 3;

  private final Set<String> failing = new HashSet<>();
  private long acceptedSentAt = Long.MIN_VALUE;

  DeliveryOutcome classify(UnackedMessage message, int status, int maxAttempts, long now) {
    if (status / 100 == 2) {
      acceptedSentAt = Math.max(acceptedSentAt, message.sentAt);
      failing.clear();
      return DeliveryOutcome.DELIVERED;
    }
    boolean later = TRY_LATER.contains(status);
    if (!later && status / 100 != 5) {
      message.reason = "status " + status;
      return DeliveryOutcome.DEAD;
    }
    boolean overtaken = acceptedSentAt > message.failedAt;
    message.failedAt = now;
    message.suspect |= overtaken;
    // One that has failed by itself must not wait in front, where it would skew a breaker's
    // probes.
    if (later && !message.suspect && message.deferrals == 0) {
      return DeliveryOutcome.WAIT;
    }
    message.dueAt = now + DeliveryPacer.backOff(FIRST_PAUSE, LONGEST_PAUSE, ++message.deferrals);
    if (later || !(isAlone(message) || overtaken)) {
      return DeliveryOutcome.DEFER;
    }
    if (++message.attempts < maxAttempts) {
      return DeliveryOutcome.ATTEMPT_USED;
    }
    message.reason = "status " + status + " on attempt " + message.attempts;
    return DeliveryOutcome.DEAD;
  }

  private boolean isAlone(UnackedMessage message) {
    if (failing.size() < OUTAGE_MESSAGES) {
      failing.add(message.id());
    }
    return failing.size() < OUTAGE_MESSAGES;
  }
}
