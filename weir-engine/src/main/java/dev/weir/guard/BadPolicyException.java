package dev.weir.guard;

/** A policy that cannot be used. The message names each cause, with its place, one on a line. */
public final class BadPolicyException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Makes one with no stack trace, since the fault is in the policy and not in the code. */
  public BadPolicyException(String message) {
    super(message, null, true, false);
  }
}
