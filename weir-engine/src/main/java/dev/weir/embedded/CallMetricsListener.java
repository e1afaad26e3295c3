package dev.weir.embedded;

/** Hears what metrics need, on any thread. It must not block. */
public interface CallMetricsListener {
  CallMetricsListener NONE = new CallMetricsListener() {};

  /** A request or a call has ended. One that met no route has the empty name. */
  default void ended(String route, int status, String outcome, long nanos) {}

  default void toldToRetry(long seconds) {}

  default void fellBack(String route, String kind) {}

  default void reloaded(boolean applied) {}
}
