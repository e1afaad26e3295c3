package dev.weir.plugin;

import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A message's headers, in order. Names are compared without regard to case, and values have one
 * char for each byte. Weir writes the headers about framing and the connection itself, so changes
 * to those are ignored.
 */
public interface Headers {
  /** New, empty headers. */
  static Headers create() {
    return new SimpleHeaders();
  }

  /** The first value under this name. */
  @Nullable String get(String name);

  List<String> getAll(String name);

  /**
   * Adds a header beside any others of its name.
   *
   * @throws IllegalArgumentException if the name is no token, or the value holds a control
   *     character or a char above 255
   */
  void add(String name, String value);

  /**
   * Removes every header of this name. That includes spellings with {@code _} for {@code -}, which
   * many servers take for the same header.
   */
  void remove(String name);

  /** Replaces every header that {@link #remove} would remove, so that a client cannot supply it. */
  default void set(String name, String value) {
    remove(name);
    add(name, value);
  }

  /** Visits each name and value. The action must not change these headers. */
  void forEach(BiConsumer<String, String> action);
}
