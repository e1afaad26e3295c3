package dev.weir.gateway.http;

import dev.weir.policy.ServerSettings;

/** What a client's connection needs from the port that accepted it. */
public interface ListeningPortContext {
  RequestHandler service();

  /** The current settings, which a reload may change. */
  ServerSettings serving();

  /** Fired through a connection's pipeline when it should finish its requests and close. */
  enum DrainEvent {
    DRAIN
  }
}
