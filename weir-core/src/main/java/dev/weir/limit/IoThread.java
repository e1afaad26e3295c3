package dev.weir.limit;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A thread that does network I/O, and can do a store's too, which saves a hop each way. */
public interface IoThread extends Executor {
  /** Whether this is the thread that asks. */
  boolean isCurrent();

  /**
   * What opens connections on this thread, if it is of this type. The core knows no network
   * library, so the store names the type that it can use.
   */
  <T> @Nullable T connector(Class<T> type);
}
