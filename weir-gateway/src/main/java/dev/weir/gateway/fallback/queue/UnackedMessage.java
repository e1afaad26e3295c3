package dev.weir.gateway.fallback.queue;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import org.jspecify.annotations.Nullable;

/** A message that delivery has taken from the broker and not yet settled. */
final class UnackedMessage {
  final GetResponse message;
  final long takenAt;

  /** The channel that must settle it. */
  final Channel channel;

  final boolean wasParked;

  /** Null if the message is unreadable. */
  final @Nullable String route;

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

  UnackedMessage(GetResponse message, Channel channel, boolean wasParked, long now) {
    this.channel = channel;
    this.wasParked = wasParked;
    route = QueueMessageFormat.route(message.getProps());
    this.message = message;
    takenAt = now;
    dueAt = now;
    attempts = QueueMessageFormat.attempts(message.getProps());
  }

  String id() {
    return String.valueOf(message.getProps().getMessageId());
  }

  /** Whether a quorum queue has had it back, which counts against that queue's delivery limit. */
  boolean wasReturned() {
    return QueueMessageFormat.returns(message.getProps()) > 0;
  }

  long tag() {
    return message.getEnvelope().getDeliveryTag();
  }
}
