package dev.weir.gateway.source;

import org.jspecify.annotations.Nullable;

/**
 * What a source holds: a text that has not been checked, or the reason why it has none.
 *
 * @param version null if the source numbers a text only once it serves
 */
public record Held(String text, @Nullable Version version, @Nullable String fault) {
  public static Held of(String text, @Nullable Version version) {
    return new Held(text, version, null);
  }

  public static Held fault(@Nullable String message) {
    return new Held("", null, String.valueOf(message));
  }

  /** The text may hold secrets. */
  @Override
  public String toString() {
    return "Held[" + version + ", " + fault + "]";
  }
}
