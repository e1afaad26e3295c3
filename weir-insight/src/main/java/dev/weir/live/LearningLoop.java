package dev.weir.live;

import dev.weir.engine.Engine;
import dev.weir.time.Clock;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * All that one engine learns while it runs, off the request path. It is told the time, by one
 * thread at a time: its own in a gateway, or a replay's, on the log's clock.
 */
public final class LearningLoop {
  private static final long TICK_MILLIS = 100;

  /** Each returns at once when nothing is due, since a replay ticks for every request. */
  private final List<LongConsumer> parts;

  public LearningLoop(Engine engine) {
    parts = List.of(new AbuseDetectionTask(engine), new RateLearningTask(engine));
  }

  /** Does whatever is due at this reading of the engine's clock. */
  public void tick(long now) {
    for (int i = 0; i < parts.size(); i++) {
      parts.get(i).accept(now);
    }
  }

  /** Ticks on a daemon thread until the process ends. A part that fails stops no other. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void start(Clock clock, Consumer<RuntimeException> failures) {
    ScheduledExecutorService timer =
        Executors.newSingleThreadScheduledExecutor(
            task -> {
              Thread thread = new Thread(task, "weir-live");
              thread.setDaemon(true);
              return thread;
            });
    Runnable tickEach =
        () -> {
          for (LongConsumer part : parts) {
            try {
              part.accept(clock.nanos());
            } catch (RuntimeException e) {
              failures.accept(e);
            }
          }
        };
    timer.scheduleWithFixedDelay(tickEach, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }
}
