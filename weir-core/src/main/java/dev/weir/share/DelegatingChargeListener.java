package dev.weir.share;

import dev.weir.limit.CounterStore;
import dev.weir.limit.IoThread;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Receives a store's reply on behalf of a request, on that request's scheduler. */
abstract class DelegatingChargeListener implements CounterStore.ChargeListener {
  final CounterStore.ChargeListener request;

  DelegatingChargeListener(CounterStore.ChargeListener request) {
    this.request = request;
  }

  @Override
  public final Executor scheduler() {
    return request.scheduler();
  }

  @Override
  public final @Nullable IoThread ioThread() {
    return request.ioThread();
  }
}
