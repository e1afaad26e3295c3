package dev.weir.template;

import org.jspecify.annotations.Nullable;

/** What a header's value is made from. */
public interface HeaderValueTemplate {
  /** The value, with one char for each byte; null if the header must be left out. */
  @Nullable String headerValue(PlaceholderValues values);
}
