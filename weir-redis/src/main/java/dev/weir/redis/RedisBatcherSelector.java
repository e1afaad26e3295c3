package dev.weir.redis;

import dev.weir.limit.IoThread;
import dev.weir.redis.client.RedisClient;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Chooses each request's batcher. There is one for each tag of a Cluster, or else just one, in a
 * set that all threads share and in a set for each thread that makes its own calls.
 */
final class RedisBatcherSelector {
  private final RedisClient client;
  private final Function<@Nullable IoThread, RedisScriptBatcher[]> newSet;
  private final PendingRedisRefunds changes = new PendingRedisRefunds();
  private final RedisScriptBatcher[] shared;
  private final Map<IoThread, RedisScriptBatcher[]> own = new ConcurrentHashMap<>();

  RedisBatcherSelector(
      RedisClient client, RedisClient.LuaScript script, Duration timeout, Consumer<String> log) {
    this.client = client;
    this.newSet =
        thread ->
            RedisLimitKeys.TAGS.stream()
                .map(
                    tag ->
                        new RedisScriptBatcher(client, script, tag, thread, changes, timeout, log))
                .toArray(RedisScriptBatcher[]::new);
    this.shared = newSet.apply(null);
  }

  /** The one that keeps all changes to this operation's counter in order. */
  RedisScriptBatcher shared(RedisCounterOperation operation) {
    return shared[index(operation)];
  }

  /** Sends a request's operations, which one call must be able to decide. */
  void send(RedisScriptRequest request, @Nullable IoThread thread) {
    RedisScriptBatcher[] set =
        thread == null || changes.touch(request.operations) ? shared : own.get(thread);
    if (set == null) {
      set = own.computeIfAbsent(thread, newSet);
    }
    set[index(request.operations[0])].add(request);
  }

  /** Whether one call can decide all of these. */
  boolean together(RedisCounterOperation[] operations) {
    for (int i = 1; i < operations.length; i++) {
      if (index(operations[i]) != index(operations[0])) {
        return false;
      }
    }
    return true;
  }

  /** Sends the changes that were kept while Redis was unavailable, if it is back. */
  void flush() {
    for (RedisScriptBatcher batcher : shared) {
      batcher.flush();
    }
  }

  /** Waits until all changes have had a reply, or {@link System#nanoTime} reads the deadline. */
  void drain(long deadline) throws InterruptedException {
    flush();
    for (RedisScriptBatcher batcher : shared) {
      batcher.drain(deadline);
    }
  }

  private int index(RedisCounterOperation operation) {
    return client.isCluster() ? operation.counter.tag() : 0;
  }
}
