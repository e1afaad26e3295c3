package dev.weir.gateway.source;

import org.jspecify.annotations.Nullable;

/**
 * What a source holds: a text that has not been checked, or the reason why it has none.
 *
 * @param version null if the source numbers a text only once it serves
 */
public record PolicyContent(String text, @Nullable PolicyVersion version, @Nullable String fault) {
  public static PolicyContent of(String text, @Nullable PolicyVersion version) {
    return new PolicyContent(text, version, null);
  }

  public static PolicyContent fault(@Nullable String message) {
    return new PolicyContent("", null, String.valueOf(message));
  }

  /** The text may hold secrets. */
  @Override
  public String toString() {
    return "Held[" + version + ", " + fault + "]";
  }
}
