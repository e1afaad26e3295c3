package dev.weir.gateway.fallback.queue;

import dev.weir.plugin.queue.QueueConnection;
import dev.weir.plugin.queue.QueueRefusedException;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The queue in which messages wait for their route to return, out of the way of other routes'.
 *
 * <p>A queue cannot be searched, so a scan takes each message once, and delivery publishes it where
 * it now belongs. A scan starts with each connection and each change of routes, and now and then
 * for what a gateway with another policy has parked. For one connection, on its worker's thread.
 */
final class ParkedQueue {
  static final String SUFFIX = ".parked";

  private static final long SHORTEST_PAUSE = TimeUnit.MINUTES.toNanos(1);

  /** The pause is at least so many times the last scan, which bounds the cost of a long queue. */
  private static final int PAUSE_FOR_EACH_SCAN = 50;

  final String name;
  private final QueueConnection connection;
  private final AtomicLong messages;

  private Set<String> scannedFor = Set.of();
  private long unscanned;
  private long startedAt;
  private long scanAt = Long.MIN_VALUE;
  private boolean declared;
  private boolean refused;

  /** Each scan sets {@code messages} to the queue's length. */
  ParkedQueue(QueueConnection connection, String mainQueue, AtomicLong messages) {
    this.connection = connection;
    this.name = mainQueue + SUFFIX;
    this.messages = messages;
  }

  /** Whether this user could not declare or read the queue when it last tried. */
  boolean isRefused() {
    return refused;
  }

  /** The next message of a scan, if one is due or under way. */
  @Nullable UnackedMessage next(Set<String> routes, long now) throws IOException {
    boolean starts = now >= scanAt || !routes.equals(scannedFor);
    if (!starts && unscanned == 0) {
      return null;
    }
    try {
      if (starts) {
        start(routes, now);
      }
      return take(now);
    } catch (QueueRefusedException e) {
      refused = true;
      unscanned = 0;
      return null;
    }
  }

  /** Has another scan start, though not for a minute after one that the broker refused. */
  void rescan() {
    scanAt = refused ? startedAt + SHORTEST_PAUSE : startedAt;
  }

  /** Asks the broker how many there are, beside those that a scan holds. */
  void count(long unacked) throws IOException {
    if (declared) {
      messages.set(connection.declare(name) + unacked);
    }
  }

  private void start(Set<String> routes, long now) throws IOException {
    scannedFor = routes;
    startedAt = now;
    scanAt = Long.MAX_VALUE;
    declared = false;
    long count = connection.declare(name);
    declared = true;
    messages.set(count);
    // Reading an empty queue shows that what is parked could be read back.
    unscanned = Math.max(1, count);
  }

  private @Nullable UnackedMessage take(long now) throws IOException {
    ReceivedMessage message = connection.take(name);
    refused = false;
    unscanned = message == null ? 0 : unscanned - 1;
    if (unscanned == 0) {
      scanAt = now + Math.max(SHORTEST_PAUSE, PAUSE_FOR_EACH_SCAN * (now - startedAt));
    }
    return message == null ? null : new UnackedMessage(message, true, now);
  }
}
