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
final class MessageBackups {
  private final String queue;
  private final QueuePublisher publisher;
  private final Map<String, UnackedMessage> byId = new ConcurrentHashMap<>();
  private final Set<UnackedMessage> publishing = ConcurrentHashMap.newKeySet();

  MessageBackups(String queue, QueuePublisher publisher) {
    this.queue = queue;
    this.publisher = publisher;
  }

  void add(UnackedMessage parcel) {
    byId.put(parcel.id(), parcel);
  }

  /** The upstream has the write, or the broker has confirmed a copy of it. */
  void remove(UnackedMessage parcel) {
    byId.remove(parcel.id(), parcel);
  }

  int size() {
    return byId.size();
  }

  /**
   * Publishes each that delivery no longer holds. One that is not confirmed stays for next time.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The publisher always answers.
  void restore(List<UnackedMessage> held) {
    for (UnackedMessage parcel : byId.values()) {
      if (!held.contains(parcel) && publishing.add(parcel)) {

        publisher
            .publishCopy(queue, parcel.message, parcel.attempts, null)
            .thenAccept(
                stored -> {
                  if (stored) {
                    remove(parcel);
                  }
                  publishing.remove(parcel);
                });
      }
    }
  }
}
