package dev.weir.engine;

import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests that must come out the same in memory and in Redis, and whether the store answers at once,
 * late or not at all.
 */
@ParameterizedClass
@EnumSource(Door.Answers.class)
abstract class ThroughEachStore {
  /** One limit's settings under each algorithm. The leaky bucket's queue holds an hour's count. */
  static String[] algorithms() {
    return new String[] {
      "algorithm: sliding-window",
      "algorithm: token-bucket",
      "algorithm: fixed-window",
      "algorithm: leaky-bucket, wait: 3570s"
    };
  }

  @Parameter Door.Answers answers;

  Door door(String policy) {
    return new Door(answers, policy);
  }
}
