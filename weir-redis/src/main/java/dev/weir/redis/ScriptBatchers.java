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
 * Chooses each order's outbox. There is one for each tag of a Cluster, or else just one, in a set
 * that all threads share and in a set for each thread that makes its own calls.
 */
final class ScriptBatchers {
  private final RedisClient link;
  private final Function<@Nullable IoThread, ScriptBatcher[]> newSet;
  private final UnconfirmedChanges changes = new UnconfirmedChanges();
  private final ScriptBatcher[] shared;
  private final Map<IoThread, ScriptBatcher[]> own = new ConcurrentHashMap<>();

  ScriptBatchers(
      RedisClient link, RedisClient.Script script, Duration timeout, Consumer<String> log) {
    this.link = link;
    this.newSet =
        thread ->
            RedisKeyFamily.TAGS.stream()
                .map(tag -> new ScriptBatcher(link, script, tag, thread, changes, timeout, log))
                .toArray(ScriptBatcher[]::new);
    this.shared = newSet.apply(null);
  }

  /** The one that keeps all changes to this line's counter in order. */
  ScriptBatcher shared(CounterOperation line) {
    return shared[index(line)];
  }

  /** Sends a request's lines, which one call must be able to decide. */
  void send(ScriptRequest request, @Nullable IoThread thread) {
    ScriptBatcher[] set = thread == null || changes.touch(request.lines) ? shared : own.get(thread);
    if (set == null) {
      set = own.computeIfAbsent(thread, newSet);
    }
    set[index(request.lines[0])].add(request);
  }

  /** Whether one call can decide all of these. */
  boolean together(CounterOperation[] lines) {
    for (int i = 1; i < lines.length; i++) {
      if (index(lines[i]) != index(lines[0])) {
        return false;
      }
    }
    return true;
  }

  /** Sends the changes that were kept while Redis was away, if it is back. */
  void flush() {
    for (ScriptBatcher outbox : shared) {
      outbox.flush();
    }
  }

  /** Waits until all changes have been answered, or {@link System#nanoTime} reads the deadline. */
  void drain(long deadline) throws InterruptedException {
    flush();
    for (ScriptBatcher outbox : shared) {
      outbox.drain(deadline);
    }
  }

  private int index(CounterOperation line) {
    return link.isCluster() ? line.counter.tag() : 0;
  }
}
