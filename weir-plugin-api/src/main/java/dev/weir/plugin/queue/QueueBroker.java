package dev.weir.plugin.queue;

import dev.weir.plugin.SchemeProvider;
import java.io.IOException;

/**
 * Stores the writes of a policy's {@code queue} fallback. Weir removes credentials, caps the queue,
 * paces and retries deliveries, and decides what goes to {@code NAME.dead} and {@code NAME.parked}.
 */
public interface QueueBroker extends SchemeProvider {
  /**
   * Connects within a few seconds. Weir opens one connection to publish and one to deliver, and
   * replaces either after any exception, whose message it logs.
   *
   * @param label says what the connection is for, for the broker's own tools
   */
  QueueConnection connect(String url, String label) throws IOException;
}
