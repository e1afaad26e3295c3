package dev.weir.redis;

import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Operations for one batcher, which the script decides together. As it is, nobody waits for the
 * reply.
 */
class RedisScriptRequest {
  final RedisCounterOperation[] operations;

  /** Where a request waits for it, or null if none does. */
  final @Nullable Executor scheduler;

  RedisScriptRequest(@Nullable Executor scheduler, RedisCounterOperation... operations) {
    this.scheduler = scheduler;
    this.operations = operations;
  }

  /** What the script is told of the last operation. */
  int ending() {
    return RedisCounterOperation.LAST;
  }

  /**
   * Called as it leaves its batcher, under that one's lock. It may still replace its operations.
   */
  void beforeSend() {}

  /**
   * Called once, on the scheduler if there is one. The operations hold results only if it was
   * decided.
   */
  void completed(boolean decided) {}

  /** Undoes a reply that nobody will receive. */
  void abandon() {}
}
