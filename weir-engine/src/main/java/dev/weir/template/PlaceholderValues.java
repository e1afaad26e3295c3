package dev.weir.template;

import org.jspecify.annotations.Nullable;

/** The values that one request gives to placeholders. */
@FunctionalInterface
public interface PlaceholderValues {
  /** A value with one char for each byte, or null if the request has none, or several. */
  @Nullable String valueOf(Placeholder placeholder);

  /** The value of a part of the request's path, with the escapes that it was sent with. */
  default @Nullable String escapedValueOf(Placeholder placeholder) {
    return valueOf(placeholder);
  }
}
