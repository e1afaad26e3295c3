package dev.weir.testkit;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for something that another thread does. The limit only keeps a failure from hanging. */
public final class Await {
  private Await() {}

  public static void until(String what, BooleanSupplier done) {
    until(what, Duration.ofSeconds(60), done);
  }

  public static void until(String what, Duration limit, BooleanSupplier done) {
    long start = System.nanoTime();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        throw new AssertionError("gave up waiting until " + what);
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
    }
  }
}
