package dev.weir.policy;

import dev.weir.share.StoreSettings;

/**
 * A policy's {@code store}.
 *
 * @param secret mixed into every key's fingerprint; empty if there is none
 */
public record StorePolicy(
    StoreSettings settings, OnStoreFailure onFailure, String secret, Redactor redactor) {
  /** What a limit does while the store is unavailable. */
  public enum OnStoreFailure {
    /** Counts this node's share, in memory. */
    LOCAL,
    ALLOW,
    REFUSE
  }

  @Override
  public String toString() {
    return "Sharing[" + settings + "]";
  }
}
