package dev.weir.limit;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/** The listener for code that has no event loop. It completes with whether the store decided. */
public final class ChargeFuture extends CompletableFuture<Boolean>
    implements CounterStore.ChargeListener {
  private final Executor scheduler;

  /** It completes on the store's own thread to save a hop, so a dependent stage must not block. */
  public ChargeFuture() {
    this(Runnable::run);
  }

  public ChargeFuture(Executor scheduler) {
    this.scheduler = scheduler;
  }

  @Override
  public Executor scheduler() {
    return scheduler;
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
