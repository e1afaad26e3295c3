package dev.weir;

import dev.weir.limit.Rate;
import java.time.Duration;
import java.util.Objects;

/** The checks on a caller's arguments. Each message names the argument and what it was. */
final class ArgumentChecks {
  private ArgumentChecks() {}

  static void that(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  static long between(String name, long value, long least, long most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(
          name + " must be from " + least + " to " + most + ", but is " + value);
    }
    return value;
  }

  static int upTo(String name, int value, int most) {
    return (int) between(name, value, 1, most);
  }

  static long permits(String name, long value) {
    return between(name, value, 1, Rate.MAX_COUNT);
  }

  static double share(String name, double value) {
    that(
        value > 0 && value <= 1,
        name + " must be above 0 and at most 1, as 0.5 is 50%, but is " + value);
    return value;
  }

  static Duration time(String name, Duration value) {
    Objects.requireNonNull(value, name);
    that(
        value.compareTo(Rate.MIN_PERIOD) >= 0 && value.compareTo(Rate.MAX_PERIOD) <= 0,
        name + " must be from 1 ms to " + Rate.MAX_PERIOD.toDays() + " days, but is " + value);
    return value;
  }

  /** Any bound will do, as in the JDK: one that has passed is zero, and a huge one is ten years. */
  static long waitNanos(Duration maxWait) {
    if (Objects.requireNonNull(maxWait, "maxWait").isNegative()) {
      return 0;
    }
    return (maxWait.compareTo(Rate.MAX_PERIOD) > 0 ? Rate.MAX_PERIOD : maxWait).toNanos();
  }
}
