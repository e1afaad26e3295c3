package dev.weir.gateway.kit;

import dev.weir.time.Clock;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;

/** A clock that runs something, once, when it is read from within a given method. */
public final class TrapClock implements Clock {
  private record Trap(String method, Runnable action) {}

  private final Clock clock;
  private final AtomicReference<Trap> trap = new AtomicReference<>();

  public TrapClock(Clock clock) {
    this.clock = clock;
  }

  /** The method is named as {@code Class.method}. */
  public void within(String method, Runnable action) {
    trap.set(new Trap(method, action));
  }

  @Override
  public long nanos() {
    Trap armed = trap.get();
    if (armed != null
        && Arrays.stream(new Throwable().getStackTrace())
            .anyMatch(at -> (at.getClassName() + "." + at.getMethodName()).endsWith(armed.method))
        && trap.compareAndSet(armed, null)) {
      armed.action.run();
    }
    return clock.nanos();
  }

  @Override
  public long epochMillisAt(long nanos) {
    return clock.epochMillisAt(nanos);
  }
}
