package dev.weir.policy;

import java.util.Map;
import java.util.TreeMap;

/** How the values that came from the environment were written, so that messages never show them. */
public final class EnvReferences {
  /** Hosts and methods change their case on the way into a policy. */
  private final Map<String, String> written = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /** The reference that a value came from, or else the value. */
  public String shown(String value) {
    return written.getOrDefault(value, value);
  }

  /**
   * Notes that {@code value}, or something made of it, is to be shown as {@code reference}. Only
   * the loader calls it, before it publishes the policy.
   */
  public void hide(String value, String reference) {
    if (!value.isBlank() && !value.equals(reference)) {
      written.putIfAbsent(value, reference);
    }
  }

  @Override
  public String toString() {
    return "EnvReferences[secret]";
  }
}
