package dev.weir.gateway.stream;

import dev.weir.policy.Serving;

/** What a caller's connection needs from the port that accepted it. */
public interface Port {
  Service service();

  /** The current settings, which a reload may change. */
  Serving serving();

  /** Fired through a connection's pipeline when it should finish its requests and close. */
  enum Event {
    DRAIN
  }
}
