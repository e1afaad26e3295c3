package dev.weir.plugin.queue;

import java.io.IOException;

/** The broker does not let this user declare or read one queue. The connection is still usable. */
public final class QueueRefusedException extends IOException {
  public QueueRefusedException(String message) {
    super(message);
  }
}
