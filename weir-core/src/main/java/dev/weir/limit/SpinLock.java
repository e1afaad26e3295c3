package dev.weir.limit;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for work that takes nanoseconds: one atomic instruction to take it and a plain store to
 * release it. It is not reentrant. It is extended, not held, to share a cache line with what it
 * guards.
 */
class SpinLock {
  private static final int LOOKS = 6;

  // Pauses between looks, in steps of about a nanosecond.
  private static final int SHORT_PAUSE = 32;
  private static final int LONG_PAUSE = 4096;

  private static final int YIELDS = 16;
  private static final long PARK_NANOS = 20_000;
  private static final VarHandle LOCKED;

  static {
    try {
      LOCKED = MethodHandles.lookup().findVarHandle(SpinLock.class, "locked", int.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  @SuppressWarnings("UnusedVariable")
  private volatile int locked;

  final void lock() {
    lock(SHORT_PAUSE);
  }

  /**
   * For callers that may come back to back. One that finds the lock taken backs off for some
   * microseconds, so threads take turns in runs, and do not trade cache lines at every call.
   */
  final void lockForARun() {
    lock(LONG_PAUSE);
  }

  private void lock(int firstPause) {
    for (int tries = 0; !tryLock(firstPause); tries++) {
      stepAside(tries);
    }
  }

  /**
   * Lets another thread run: a lock that stays taken has a holder that lost its processor. Virtual
   * threads that only yield can keep a carrier among themselves, so in the end it parks.
   */
  @SuppressWarnings("ThreadPriorityCheck")
  static void stepAside(int tries) {
    Thread.yield();
    if (tries >= YIELDS) {
      LockSupport.parkNanos(PARK_NANOS);
    }
  }

  /** Takes the lock unless it stays taken for longer than its holder should need. */
  final boolean tryLock() {
    return tryLock(SHORT_PAUSE);
  }

  private boolean tryLock(int firstPause) {
    return (int) LOCKED.compareAndExchangeAcquire(this, 0, 1) == 0 || spin(firstPause);
  }

  final void unlock() {
    LOCKED.setRelease(this, 0);
  }

  /** Each look takes the cache line from the holder, so there are few. */
  private boolean spin(int firstPause) {
    int busywork = 1;
    for (int look = 0; look < LOOKS; look++) {
      // Thread.onSpinWait compiles to nothing on most arm64 processors. These products must be
      // worked out, since the lock stores the last, which is odd.
      for (int i = Math.min(LONG_PAUSE, firstPause << look); i > 0; i--) {
        busywork *= busywork + 2;
      }
      // No read comes first: a holder that comes straight back would always win in between.
      if (LOCKED.compareAndSet(this, 0, busywork)) {
        return true;
      }
    }
    return false;
  }
}
