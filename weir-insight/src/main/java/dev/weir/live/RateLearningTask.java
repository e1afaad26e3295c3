package dev.weir.live;

import dev.weir.engine.Engine;
import dev.weir.scale.learn.LearnedRate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * The loop's part for {@code learn}: one {@link RateLearner} for each such limit, through reloads.
 */
final class RateLearningTask implements LongConsumer {
  private static final long PAUSE_NANOS = 1_000_000_000;

  private final Engine engine;
  private final Map<LearnedRate, RateLearner> learners = new LinkedHashMap<>();
  private long due;

  RateLearningTask(Engine engine) {
    this.engine = engine;
  }

  @Override
  public void accept(long now) {
    if (now < due) {
      return;
    }
    due = now + PAUSE_NANOS;
    List<LearnedRate> limits = engine.learning();
    for (LearnedRate limit : limits) {
      learners.computeIfAbsent(limit, RateLearner::new).tick(now);
    }
    if (learners.size() > limits.size()) {
      learners.keySet().retainAll(limits);
    }
  }
}
