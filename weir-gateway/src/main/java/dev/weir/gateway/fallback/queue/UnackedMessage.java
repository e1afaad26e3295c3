package dev.weir.gateway.fallback.queue;

import dev.weir.plugin.queue.ReceivedMessage;
import org.jspecify.annotations.Nullable;

/** A message that delivery has taken from the broker and not yet settled. */
final class UnackedMessage {
  final ReceivedMessage received;
  final long takenAt;

  final boolean wasParked;

  /** Null if the message is unreadable. */
  final @Nullable String route;

  /** Failures that count towards {@code max_attempts}. */
  int attempts;

  /** Failures since it was taken that made it step aside for the others. */
  int deferrals;

  /** Whether the upstream has failed it while it took others. */
  boolean suspect;

  /** Whether the upstream or the broker has yet to respond about it. */
  boolean busy;

  long sentAt;
  long failedAt = Long.MAX_VALUE;
  long dueAt;

  /** Set once it is a dead letter. */
  @Nullable String reason;

  UnackedMessage(ReceivedMessage message, boolean wasParked, long now) {

    this.wasParked = wasParked;
    route = routeOf(message);
    received = message;
    takenAt = now;
    dueAt = now;
    attempts = message.attempts();
  }

  String id() {
    return received.id();
  }

  private static @Nullable String routeOf(ReceivedMessage message) {
    try {
      return message.write().route();
    } catch (RuntimeException unreadable) {
      return null;
    }
  }
}
