package dev.weir;

import dev.weir.limit.CounterStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;

/** Whether a store decided, once it says. It is heard on the store's own thread, to save a hop. */
final class StoreResult implements CounterStore.Listener {
  private static final Executor AT_ONCE = Runnable::run;

  final CompletableFuture<Boolean> decided = new CompletableFuture<>();

  @Override
  public Executor lane() {
    return AT_ONCE;
  }

  @Override
  public Executor laneUnderLock() {
    return ForkJoinPool.commonPool();
  }

  @Override
  public void answered(boolean decided) {
    this.decided.complete(decided);
  }
}
