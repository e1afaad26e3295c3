package dev.weir.gateway.pipeline;

import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.plugin.Filter;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.jspecify.annotations.Nullable;

/**
 * A filter in a route's chain.
 *
 * @param fallbackKind what a response from its {@code onFailure} is counted as
 * @param guard null for a built-in filter
 */
public record ConfiguredFilter(
    String name, Filter filter, FallbackKind fallbackKind, @Nullable PluginGuard guard) {
  public static ConfiguredFilter builtIn(Filter filter) {
    return builtIn(filter, FallbackKind.RESPOND);
  }

  public static ConfiguredFilter builtIn(Filter filter, FallbackKind kind) {
    return new ConfiguredFilter(filter.getClass().getSimpleName(), filter, kind, null);
  }

  /**
   * Runs some of the filter's code on this loop. Whatever that throws is a {@link FilterException}.
   */
  public <T> T call(WorkerEventLoop loop, Callable<T> code) {
    try {
      return guard == null ? code.call() : guard.callOnLoop(loop, code);
    } catch (FilterException fromLaterFilter) {
      throw fromLaterFilter;
    } catch (Throwable cause) {
      throw new FilterException(name, cause);
    }
  }

  /** The same for code that gives no result. */
  public void run(WorkerEventLoop loop, FilterInvocation code) {
    call(
        loop,
        () -> {
          code.run();
          return true;
        });
  }

  public <T> CompletableFuture<T> runBlocking(Callable<T> work) {
    return guard == null
        ? PluginGuard.runOn(ForkJoinPool.commonPool(), work)
        : guard.runBlocking(work);
  }

  /** Some of a filter's code. */
  public interface FilterInvocation {
    void run() throws Exception;
  }
}
