package dev.weir.guard.live;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Engine;
import dev.weir.engine.Plan;
import dev.weir.engine.Stores;
import dev.weir.guard.BadPolicyException;
import dev.weir.guard.Weir;
import dev.weir.policy.Abuse;
import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.Policy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.SteadyFile;
import dev.weir.request.Request;
import dev.weir.share.SharedStore;
import dev.weir.state.StateFiles;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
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
public final class LiveWeir implements Weir {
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

  volatile Observer observer = Observer.NONE;

  private final Function<String, @Nullable String> environment;
  private final @Nullable String basePath;
  private final Engine engine;
  private final Stores stores;

  /** A library writes only where it is told to, so there is no default folder. */
  private final StateFiles state;

  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(task -> daemon(task, "weir-reload"));

  /** Held to change the policy, and the routes that it must keep. */
  private final ReentrantLock changing = new ReentrantLock();

  private final Set<String> guarded = new LinkedHashSet<>();
  private String source = "";
  private @Nullable Path file;
  private volatile @Nullable Edition edition;
  private volatile @Nullable String reloadError;

  /**
   * Makes one that must still {@link #follow} or {@link #fix} a policy.
   *
   * @param basePath what the path of each request to the application starts with; null if Weir sees
   *     no requests
   */
  public LiveWeir(
      Clock clock, Function<String, @Nullable String> environment, @Nullable String basePath) {
    this.clock = clock;
    this.environment = environment;
    this.basePath = basePath;
    this.engine = new Engine(clock, LiveWeir::warn);
    this.stores = new Stores(clock, engine.events(), LiveWeir::warn);
    this.state = new StateFiles(null, clock, LiveWeir::warn);
  }

  public LiveWeir follow(Path policy) {
    file = policy;
    source = policy.toString();
    SteadyFile steady = new SteadyFile(policy);
    apply(steady.content());
    watcher.scheduleWithFixedDelay(
        () -> look(steady), SteadyFile.POLL_MILLIS, SteadyFile.POLL_MILLIS, TimeUnit.MILLISECONDS);
    return this;
  }

  public LiveWeir fix(byte[] policy, String name) {
    source = name;
    apply(policy);
    return this;
  }

  @Override
  public RouteGuard guard(String route) {
    changing.lock();
    try {
      String fault = Unhonoured.byCalls(edition().written, route);
      if (fault != null) {
        throw new IllegalArgumentException(source + ": " + fault);
      }
      guarded.add(route);
      return new RouteGuard(this, route);
    } finally {
      changing.unlock();
    }
  }

  /** Routes a request. Nothing is charged before {@link Flight#start}. */
  public Flight open(Request request) {
    return new Flight(this, request);
  }

  @Override
  public void reload() {
    if (file != null) {
      change(null);
    }
  }

  public void observeWith(Observer next) {
    observer = next;
  }

  public Edition edition() {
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

  private void look(SteadyFile steady) {
    try {
      if (steady.look()) {
        change(steady.content());
      }
    } catch (BadPolicyException e) {
      LOG.log(
          System.Logger.Level.ERROR,
          source + " was not reloaded; the last good policy still serves.\n" + e.getMessage());
    } catch (RuntimeException e) {
      LOG.log(System.Logger.Level.ERROR, "Reloading met an unexpected error", e);
    }
  }

  private void change(byte @Nullable [] content) {
    changing.lock();
    try {
      reloadError = null;
      if (!watcher.isShutdown() && apply(content)) {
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

  /** With no content, it reads the file. False if that policy serves already. */
  private boolean apply(byte @Nullable [] content) {
    LoadedPolicy loaded = load(content);
    Policy written = loaded.policy();
    Edition old = edition;
    if (old != null && old.written.hash().equals(written.hash())) {
      return false;
    }
    for (String route : guarded) {
      String fault = Unhonoured.byCalls(written, route);
      if (fault != null) {
        throw new BadPolicyException(
            source + ": the application guards calls by route '" + route + "', but " + fault);
      }
    }
    Policy applied = Abuse.removedFrom(written);
    Policy policy = basePath == null ? applied : Edition.forRequests(applied);
    SharedStore store = prepare(policy);
    Plan plan = state.apply(policy, saved -> engine.apply(policy, store, saved));
    List<String> unhonoured = Unhonoured.in(written, plan, basePath);
    edition = new Edition(written, plan, unhonoured);
    engine.callers().tokens().fetchKeys();
    loaded.warnings().forEach(warning -> warn(warning.asWarning()));
    unhonoured.forEach(rule -> warn(source + ": " + rule));
    plan.notes().forEach(note -> LOG.log(System.Logger.Level.INFO, note));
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

  /** Does all that can still refuse the policy, and gives its store. */
  private @Nullable SharedStore prepare(Policy policy) {
    try {
      state.check(policy);
      return stores.apply(policy);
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
