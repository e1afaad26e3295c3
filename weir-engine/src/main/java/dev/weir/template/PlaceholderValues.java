package dev.weir.template;

import org.jspecify.annotations.Nullable;

/** The values that one request gives to placeholders. */
@FunctionalInterface
public interface PlaceholderValues {
  /** A value with one char for each byte, or null if the request has none, or several. */
  @Nullable String valueOf(Placeholder placeholder);
}
