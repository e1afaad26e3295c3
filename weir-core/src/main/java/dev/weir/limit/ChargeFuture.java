package dev.weir.limit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/**
 * The listener for code that has no event loop. It completes with whether the store decided, on the
 * store's own thread to save a hop, so a dependent stage must not block.
 */
public final class ChargeFuture extends CompletableFuture<Boolean>
    implements CounterStore.ChargeListener {
  private static final Executor DIRECT = Runnable::run;

  @Override
  public Executor scheduler() {
    return DIRECT;
  }

  @Override
  public Executor schedulerUnderLock() {
    return ForkJoinPool.commonPool();
  }

  @Override
  public void completed(boolean decided) {
    complete(decided);
  }
}
