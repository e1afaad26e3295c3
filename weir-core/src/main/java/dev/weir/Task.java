package dev.weir;

import org.jspecify.annotations.Nullable;

/**
 * Work to protect. What it throws reaches the caller unwrapped.
 *
 * @param <T> its result
 * @param <X> its checked exception, if it has one
 */
@FunctionalInterface
public interface Task<T extends @Nullable Object, X extends Exception> {
  /** Does the work. */
  T run() throws X;
}
