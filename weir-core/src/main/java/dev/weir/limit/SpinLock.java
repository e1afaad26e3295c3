package dev.weir.limit;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A lock for work that takes nanoseconds: one atomic instruction to take it and a plain store to
 * release it. It is not reentrant. It is extended, not held, to share a cache line with what it
 * guards.
 */
class SpinLock {
  private static final int SPINS = 256;
  private static final VarHandle LOCKED;

  static {
    try {
      LOCKED = MethodHandles.lookup().findVarHandle(SpinLock.class, "locked", int.class);
    } catch (ReflectiveOperationException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  private volatile int locked;

  final void lock() {
    while (!tryLock()) {
      stepAside();
    }
  }

  /** Lets another thread run: a lock that stays taken has a holder that lost its processor. */
  @SuppressWarnings("ThreadPriorityCheck")
  static void stepAside() {
    Thread.yield();
  }

  /** Takes the lock unless it stays taken for longer than its holder should need. */
  final boolean tryLock() {
    return LOCKED.weakCompareAndSetAcquire(this, 0, 1) || spin();
  }

  final void unlock() {
    LOCKED.setRelease(this, 0);
  }

  private boolean spin() {
    for (int i = 0; i < SPINS; i++) {
      if (locked == 0 && LOCKED.compareAndSet(this, 0, 1)) {
        return true;
      }
      Thread.onSpinWait();
    }
    return false;
  }
}
