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
final class ScriptBatchers {
  private final RedisClient client;
  private final Function<@Nullable IoThread, ScriptBatcher[]> newSet;
  private final UnconfirmedChanges changes = new UnconfirmedChanges();
  private final ScriptBatcher[] shared;
  private final Map<IoThread, ScriptBatcher[]> own = new ConcurrentHashMap<>();

  ScriptBatchers(
      RedisClient client, RedisClient.LuaScript script, Duration timeout, Consumer<String> log) {
    this.client = client;
    this.newSet =
        thread ->
            RedisKeyFamily.TAGS.stream()
                .map(tag -> new ScriptBatcher(client, script, tag, thread, changes, timeout, log))
                .toArray(ScriptBatcher[]::new);
    this.shared = newSet.apply(null);
  }

  /** The one that keeps all changes to this operation's counter in order. */
  ScriptBatcher shared(CounterOperation operation) {
    return shared[index(operation)];
  }

  /** Sends a request's operations, which one call must be able to decide. */
  void send(ScriptRequest request, @Nullable IoThread thread) {
    ScriptBatcher[] set =
        thread == null || changes.touch(request.operations) ? shared : own.get(thread);
    if (set == null) {
      set = own.computeIfAbsent(thread, newSet);
    }
    set[index(request.operations[0])].add(request);
  }

  /** Whether one call can decide all of these. */
  boolean together(CounterOperation[] operations) {
    for (int i = 1; i < operations.length; i++) {
      if (index(operations[i]) != index(operations[0])) {
        return false;
      }
    }
    return true;
  }

  /** Sends the changes that were kept while Redis was unavailable, if it is back. */
  void flush() {
    for (ScriptBatcher batcher : shared) {
      batcher.flush();
    }
  }

  /** Waits until all changes have had a reply, or {@link System#nanoTime} reads the deadline. */
  void drain(long deadline) throws InterruptedException {
    flush();
    for (ScriptBatcher batcher : shared) {
      batcher.drain(deadline);
    }
  }

  private int index(CounterOperation operation) {
    return client.isCluster() ? operation.counter.tag() : 0;
  }
}
