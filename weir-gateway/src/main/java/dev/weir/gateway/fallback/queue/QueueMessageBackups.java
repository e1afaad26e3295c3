package dev.weir.gateway.fallback.queue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Copies of the messages that the broker may drop if it has them back once more. They outlive
 * delivery's connection, whose loss gives every unsettled message back. One that was let go before
 * it was safe is published again, and so may arrive twice. Thread-safe.
 */
final class QueueMessageBackups {
  private final String queue;
  private final QueuePublisher publisher;
  private final Map<String, UnackedMessage> byId = new ConcurrentHashMap<>();
  private final Set<UnackedMessage> publishing = ConcurrentHashMap.newKeySet();

  QueueMessageBackups(String queue, QueuePublisher publisher) {
    this.queue = queue;
    this.publisher = publisher;
  }

  void add(UnackedMessage message) {
    byId.put(message.id(), message);
  }

  /** The upstream has the write, or the broker has confirmed a copy of it. */
  void remove(UnackedMessage message) {
    byId.remove(message.id(), message);
  }

  int size() {
    return byId.size();
  }

  /**
   * Publishes each that delivery no longer holds. One that is not confirmed stays for next time.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The future always completes.
  void restore(List<UnackedMessage> held) {
    for (UnackedMessage message : byId.values()) {
      if (!held.contains(message) && publishing.add(message)) {

        publisher
            .publishCopy(queue, message.received, message.attempts, null)
            .thenAccept(
                stored -> {
                  if (stored) {
                    remove(message);
                  }
                  publishing.remove(message);
                });
      }
    }
  }
}
