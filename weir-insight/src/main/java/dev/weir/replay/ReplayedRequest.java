package dev.weir.replay;

import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.log.LogEntry;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One request and what became of it. Read it while the listener runs, and do not keep it. */
public interface ReplayedRequest {
  LogEntry entry();

  /** Made anew on each call. */
  LoggedClient client();

  /** Null if it met none. Its index is among the routes that the log can honour. */
  @Nullable CompiledRoute route();

  ReplayDecision decision();

  /** When it was ruled on, which is after its arrival if it was held. */
  long epochMillis();

  /** Whether a limit's {@code wait} held it first. */
  boolean delayed();

  /** Whether it was allowed, and the log says that the upstream failed it. */
  boolean failed();

  /** Whether a fallback would be tried, because its breaker is open or its upstream failed. */
  boolean metFallback();

  /** Visits each limit that refused it or, in shadow, would have. */
  void forEachRefuser(Consumer<CompiledLimit> action);
}
