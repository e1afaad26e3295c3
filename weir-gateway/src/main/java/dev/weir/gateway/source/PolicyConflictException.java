package dev.weir.gateway.source;

import java.io.IOException;

/** The source no longer holds the policy that a change was made from. Nothing was stored. */
public final class PolicyConflictException extends IOException {
  public PolicyConflictException(String message) {
    super(message);
  }
}
