package dev.weir.embedded;

import static java.util.Objects.requireNonNull;

import dev.weir.access.AccessFileException;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.store.SharedStoreHolder;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.request.RequestView;
import dev.weir.share.SharedStore;
import dev.weir.state.StateFiles;
import dev.weir.time.Clock;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An engine inside an application, with its store, its saved state and its current policy. */
public final class EmbeddedEngine implements AutoCloseable {
  private static final long IDLE_SECONDS = 60;

  final Clock clock;

  /** Runs the steps of every call that has paused. None blocks, so one thread is enough. */
  final Executor steps =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          daemonThreads("weir-steps"));

  private volatile CallMetricsListener observer = CallMetricsListener.NONE;

  private final @Nullable String basePath;
  private final Engine engine;
  private final SharedStoreHolder stores;

  /** A library writes only where it is told to, so there is no default folder. */
  private final StateFiles state;

  private volatile @Nullable EmbeddedPolicy current;

  /**
   * Makes one that must still be given a policy to {@link #serve}.
   *
   * @param diskClock the real time, by which saves to {@code state_dir} are paced
   * @param basePath what the path of each request to the application starts with; null if Weir sees
   *     no requests
   */
  public EmbeddedEngine(
      Clock clock, Clock diskClock, @Nullable String basePath, Consumer<String> warnings) {
    this.clock = clock;

    this.basePath = basePath;
    this.engine = new Engine(clock, warnings);
    this.stores = new SharedStoreHolder(clock, engine.events(), warnings);
    this.state = new StateFiles(null, clock, diskClock, warnings);
  }

  /**
   * Compiles a policy and puts it in force, whole or not at all. Only one thread may call it at a
   * time.
   *
   * @param unexpected hears of a step that fails once the change can no longer be undone
   */
  public EmbeddedPolicy serve(Policy written, Consumer<RuntimeException> unexpected)
      throws IOException {
    Policy applied = written.withoutAbuse();
    Policy policy = basePath == null ? applied : EmbeddedPolicy.forRequests(applied);
    try (ReloadTransaction reload = new ReloadTransaction(unexpected)) {
      SharedStore store = stores.prepare(policy, reload);
      CompiledPolicy compiled =
          state.prepare(policy, saved -> engine.prepare(policy, store, saved, reload), reload);
      EmbeddedPolicy next =
          new EmbeddedPolicy(
              written, compiled, UnsupportedRuleCheck.in(written, compiled, basePath));
      reload.commit();
      current = next;
      engine.identities().tokens().fetchKeys();
      return next;
    } catch (AccessFileException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  /** See {@link Engine#sweep}. */
  public void sweep() {
    engine.sweep();
  }

  /** Routes a request. Nothing is charged before {@link EmbeddedCall#start}. */
  public EmbeddedCall open(RequestView request) {
    return new EmbeddedCall(this, request);
  }

  /** The same for a call in code, on the route of this name. */
  public EmbeddedCall openCall(String route, @Nullable String client) {
    return new EmbeddedCall(this, route, client);
  }

  public CallMetricsListener observer() {
    return observer;
  }

  public void observeWith(CallMetricsListener next) {
    observer = next;
  }

  public EmbeddedPolicy current() {
    return requireNonNull(current);
  }

  public @Nullable SharedStore store() {
    return stores.current();
  }

  public long nanos() {
    return clock.nanos();
  }

  @Override
  public void close() {
    state.close();
    stores.close();
    engine.identities().tokens().close();
  }

  /** Makes threads that do not keep the application from exiting. */
  public static ThreadFactory daemonThreads(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
