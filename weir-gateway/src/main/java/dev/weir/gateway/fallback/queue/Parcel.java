package dev.weir.gateway.fallback.queue;

import com.rabbitmq.client.GetResponse;
import org.jspecify.annotations.Nullable;

/** A message that delivery has taken from the broker and not yet settled. */
final class Parcel {
  final GetResponse message;
  final long takenAt;

  /** Failures that count towards {@code max_attempts}. */
  int attempts;

  /** Failures since it was taken that made it step aside for the others. */
  int setbacks;

  /** Whether the upstream has failed it while it took others. */
  boolean suspect;

  /** Whether the upstream or the broker has yet to answer about it. */
  boolean busy;

  long sentAt;
  long failedAt = Long.MAX_VALUE;
  long dueAt;

  /** Set once it is a dead letter. */
  @Nullable String reason;

  Parcel(GetResponse message, long now) {
    this.message = message;
    takenAt = now;
    dueAt = now;
    attempts = MessageFormat.attempts(message.getProps());
  }

  String id() {
    return String.valueOf(message.getProps().getMessageId());
  }

  long tag() {
    return message.getEnvelope().getDeliveryTag();
  }
}
