package dev.weir.guard.live;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.SharedStoreHolder;
import dev.weir.guard.BadPolicyException;
import dev.weir.guard.Weir;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.StableFileReader;
import dev.weir.policy.TruncationCheck;
import dev.weir.reload.Reload;
import dev.weir.request.RequestView;
import dev.weir.share.SharedStore;
import dev.weir.state.StateFiles;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An engine with its store, kept on the newest good policy of a file. */
public final class EmbeddedEngine implements Weir {
  private static final System.Logger LOG = System.getLogger("dev.weir");
  private static final long IDLE_SECONDS = 60;

  final Clock clock;

  /** Runs the steps of every flight that has paused. None blocks, so one thread is enough. */
  final Executor steps =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          task -> daemon(task, "weir-steps"));

  volatile CallObserver observer = CallObserver.NONE;

  private final Function<String, @Nullable String> environment;
  private final @Nullable String basePath;
  private final Engine engine;
  private final SharedStoreHolder stores;

  /** A library writes only where it is told to, so there is no default folder. */
  private final StateFiles state;

  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(task -> daemon(task, "weir-reload"));

  /** Held to change the policy, and the routes that it must keep. */
  private final ReentrantLock changing = new ReentrantLock();

  private final Set<String> guarded = new LinkedHashSet<>();
  private String source = "";
  private @Nullable Path file;
  private @Nullable LoadedPolicy serving;

  /** The content that the watcher last refused, which is reported only once. */
  private byte @Nullable [] refused;

  private volatile @Nullable EmbeddedPolicy edition;
  private volatile @Nullable String reloadError;

  /**
   * Makes one that must still {@link #follow} or {@link #fix} a policy.
   *
   * @param basePath what the path of each request to the application starts with; null if Weir sees
   *     no requests
   */
  public EmbeddedEngine(
      Clock clock, Function<String, @Nullable String> environment, @Nullable String basePath) {
    this.clock = clock;
    this.environment = environment;
    this.basePath = basePath;
    this.engine = new Engine(clock, EmbeddedEngine::warn);
    this.stores = new SharedStoreHolder(clock, engine.events(), EmbeddedEngine::warn);
    this.state = new StateFiles(null, clock, EmbeddedEngine::warn);
  }

  public EmbeddedEngine follow(Path policy) {
    file = policy;
    source = policy.toString();
    StableFileReader steady = new StableFileReader(policy);
    apply(steady.content(), false);
    watcher.scheduleWithFixedDelay(
        () -> look(steady),
        StableFileReader.POLL_MILLIS,
        StableFileReader.POLL_MILLIS,
        TimeUnit.MILLISECONDS);
    watcher.scheduleWithFixedDelay(engine::sweep, 1, 1, TimeUnit.SECONDS);
    return this;
  }

  public EmbeddedEngine fix(byte[] policy, String name) {
    source = name;
    apply(policy, false);
    return this;
  }

  @Override
  public RouteGuard guard(String route) {
    changing.lock();
    try {
      String fault = UnsupportedRuleCheck.byCalls(edition().written, route);
      if (fault != null) {
        throw new IllegalArgumentException(source + ": " + fault);
      }
      guarded.add(route);
      return new RouteGuard(this, route);
    } finally {
      changing.unlock();
    }
  }

  /** Routes a request. Nothing is charged before {@link EmbeddedCall#start}. */
  public EmbeddedCall open(RequestView request) {
    return new EmbeddedCall(this, request);
  }

  @Override
  public void reload() {
    if (file != null) {
      change(null, false);
    }
  }

  public void observeWith(CallObserver next) {
    observer = next;
  }

  public EmbeddedPolicy edition() {
    return requireNonNull(edition);
  }

  public @Nullable SharedStore store() {
    return stores.current();
  }

  public long nanos() {
    return clock.nanos();
  }

  public String source() {
    return source;
  }

  /** Why the file's last change was not applied; null if it was. */
  public @Nullable String reloadError() {
    return reloadError;
  }

  @Override
  public void close() {
    watcher.shutdown();
    changing.lock();
    try {
      state.close();
      stores.close();
      engine.callers().tokens().close();
    } finally {
      changing.unlock();
    }
  }

  private void look(StableFileReader steady) {
    try {
      if (steady.look() && (refused == null || !Arrays.equals(steady.content(), refused))) {
        refused = null;
        change(steady.content(), steady.isProvisional());
      }
    } catch (BadPolicyException e) {
      refused = steady.content();
      LOG.log(
          System.Logger.Level.ERROR,
          source + " was not reloaded; the last good policy still serves.\n" + e.getMessage());
    } catch (RuntimeException e) {
      unexpected(e);
    }
  }

  private static void unexpected(RuntimeException fault) {
    LOG.log(System.Logger.Level.ERROR, "Reloading met an unexpected error", fault);
  }

  private void change(byte @Nullable [] content, boolean provisional) {
    changing.lock();
    try {
      reloadError = null;
      if (!watcher.isShutdown() && apply(content, provisional)) {
        observer.reloaded(true);
        LOG.log(
            System.Logger.Level.INFO, "Reloaded " + source + ": hash " + edition().written.hash());
      }
    } catch (BadPolicyException e) {
      reloadError = e.getMessage();
      observer.reloaded(false);
      throw e;
    } finally {
      changing.unlock();
    }
  }

  /** With no content, it reads the file. False if that policy serves already, or must wait. */
  private boolean apply(byte @Nullable [] content, boolean provisional) {
    LoadedPolicy loaded = load(content);
    Policy written = loaded.policy();
    EmbeddedPolicy old = edition;
    if (old != null && old.written.hash().equals(written.hash())) {
      return false;
    }
    String doubt = provisional && serving != null ? TruncationCheck.suspect(serving, loaded) : null;
    if (doubt != null) {
      warn(source + " " + doubt);
      return false;
    }
    for (String route : guarded) {
      String fault = UnsupportedRuleCheck.byCalls(written, route);
      if (fault != null) {
        throw new BadPolicyException(
            source + ": the application guards calls by route '" + route + "', but " + fault);
      }
    }
    Policy applied = AbuseSettings.removedFrom(written);
    Policy policy = basePath == null ? applied : EmbeddedPolicy.forRequests(applied);
    EmbeddedPolicy next = compileAndServe(written, policy);
    serving = loaded;
    engine.callers().tokens().fetchKeys();
    loaded.warnings().forEach(warning -> warn(warning.asWarning()));
    next.unhonoured().forEach(rule -> warn(source + ": " + rule));
    next.plan().notes().forEach(note -> LOG.log(System.Logger.Level.INFO, note));
    return true;
  }

  private LoadedPolicy load(byte @Nullable [] content) {
    try {
      return content == null
          ? PolicyLoader.load(requireNonNull(file), environment)
          : PolicyLoader.load(content, source, environment);
    } catch (PolicyException e) {
      throw new BadPolicyException(String.valueOf(e.getMessage()));
    }
  }

  private EmbeddedPolicy compileAndServe(Policy written, Policy policy) {
    try (Reload reload = new Reload(EmbeddedEngine::unexpected)) {
      SharedStore store = stores.prepare(policy, reload);
      CompiledPolicy plan =
          state.prepare(policy, saved -> engine.prepare(policy, store, saved, reload), reload);
      EmbeddedPolicy next =
          new EmbeddedPolicy(written, plan, UnsupportedRuleCheck.in(written, plan, basePath));
      reload.commit();
      edition = next;
      return next;
    } catch (IOException | IllegalStateException e) {
      throw new BadPolicyException(source + ": " + e.getMessage());
    }
  }

  private static void warn(String message) {
    LOG.log(System.Logger.Level.WARNING, message);
  }

  private static Thread daemon(Runnable task, String name) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }
}
