package dev.weir.guard;

import static java.util.Objects.requireNonNull;

import dev.weir.embedded.EmbeddedEngine;
import dev.weir.embedded.EmbeddedPolicy;
import dev.weir.embedded.UnsupportedRuleCheck;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.loader.StableFileReader;
import dev.weir.loader.TruncatedPolicyCheck;
import dev.weir.policy.Policy;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an embedded engine on the newest good policy of a file. It is public for the Spring starter
 * alone, and may change in any release: use {@link Weir}.
 *
 * @hidden
 */
@SuppressWarnings({"exports", "InvalidBlockTag"}) // Javadoc does allow @hidden on a class.
public final class EmbeddedWeir implements Weir {
  private static final System.Logger LOG = System.getLogger("dev.weir");

  private final EmbeddedEngine engine;
  private final Function<String, @Nullable String> environment;

  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(EmbeddedEngine.daemonThreads("weir-reload"));

  /** Held to change the policy, and the routes that it must keep. */
  private final ReentrantLock changing = new ReentrantLock();

  private final Set<String> guarded = new LinkedHashSet<>();
  private String source = "";
  private @Nullable Path file;
  private @Nullable LoadedPolicy serving;

  /** The content that the watcher last refused, which is reported only once. */
  private byte @Nullable [] refused;

  private volatile @Nullable String reloadError;

  /**
   * Makes one that must still {@link #follow} or {@link #loadFixed} a policy.
   *
   * @param basePath what the path of each request to the application starts with; null if Weir sees
   *     no requests
   */
  public EmbeddedWeir(
      Clock clock, Function<String, @Nullable String> environment, @Nullable String basePath) {
    this.environment = environment;
    this.engine = new EmbeddedEngine(clock, Clock.system(), basePath, EmbeddedWeir::warn);
  }

  public EmbeddedWeir follow(Path policy) {
    file = policy;
    source = policy.toString();
    StableFileReader steady = new StableFileReader(policy);
    apply(steady.content(), false);
    watcher.scheduleWithFixedDelay(
        () -> poll(steady),
        StableFileReader.POLL_MILLIS,
        StableFileReader.POLL_MILLIS,
        TimeUnit.MILLISECONDS);
    watcher.scheduleWithFixedDelay(engine::sweep, 1, 1, TimeUnit.SECONDS);
    return this;
  }

  public EmbeddedWeir loadFixed(byte[] policy, String name) {
    source = name;
    apply(policy, false);
    return this;
  }

  @Override
  public Guard guard(String route) {
    return guard(route, Exception.class);
  }

  /** A guard whose fallbacks are given only the causes of one type. */
  public Guard guard(String route, Class<?> fallbackOn) {
    changing.lock();
    try {
      String fault = UnsupportedRuleCheck.byCalls(engine.current().written(), route);
      if (fault != null) {
        throw new IllegalArgumentException(source + ": " + fault);
      }
      guarded.add(route);
      return new RouteGuard(engine, route, fallbackOn);
    } finally {
      changing.unlock();
    }
  }

  @Override
  public void reload() {
    if (file != null) {
      change(null, false);
    }
  }

  public EmbeddedEngine engine() {
    return engine;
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
      engine.close();
    } finally {
      changing.unlock();
    }
  }

  private void poll(StableFileReader steady) {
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
    LOG.log(System.Logger.Level.ERROR, "Reloading failed with an unexpected error", fault);
  }

  private void change(byte @Nullable [] content, boolean provisional) {
    changing.lock();
    try {
      reloadError = null;
      if (!watcher.isShutdown() && apply(content, provisional)) {
        engine.observer().reloaded(true);
        LOG.log(
            System.Logger.Level.INFO,
            "Reloaded " + source + ": hash " + engine.current().written().hash());
      }
    } catch (BadPolicyException e) {
      reloadError = e.getMessage();
      engine.observer().reloaded(false);
      throw e;
    } finally {
      changing.unlock();
    }
  }

  /** With no content, it reads the file. False if that policy serves already, or must wait. */
  private boolean apply(byte @Nullable [] content, boolean provisional) {
    LoadedPolicy loaded = load(content);
    Policy written = loaded.policy();
    if (serving != null && serving.policy().hash().equals(written.hash())) {
      return false;
    }
    String doubt =
        provisional && serving != null ? TruncatedPolicyCheck.suspect(serving, loaded) : null;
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
    EmbeddedPolicy next = serve(written);
    serving = loaded;

    loaded.warnings().forEach(warning -> warn(warning.asWarning()));
    next.unsupportedRules().forEach(rule -> warn(source + ": " + rule));
    next.compiled().notes().forEach(note -> LOG.log(System.Logger.Level.INFO, note));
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

  private EmbeddedPolicy serve(Policy written) {
    try {
      return engine.serve(written, EmbeddedWeir::unexpected);
    } catch (IOException | IllegalStateException e) {
      throw new BadPolicyException(source + ": " + e.getMessage());
    }
  }

  private static void warn(String message) {
    LOG.log(System.Logger.Level.WARNING, message);
  }
}
