package dev.weir.gateway.source;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.Problem;
import dev.weir.policy.edit.Masks;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a gateway serving the newest good policy of a source. Every change passes through its lock,
 * whether the source or the admin port began it, and reading its state never waits for one.
 */
public final class Reloader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reloader.class);

  /** The policy that serves. */
  record Current(Held held, Version version, List<Problem> warnings) {}

  private record Failure(String message, long atMillis) {}

  private final PolicySource source;
  private final Loading loading;
  private final Gateway gateway;
  private final Clock clock;
  private final Masks masks = new Masks();
  private Held tried;
  private volatile Current current;
  private volatile @Nullable Failure failure;

  private Reloader(
      PolicySource source, Loading loading, Held held, Clock clock, @Nullable Path stateDir)
      throws RefusedException, IOException {
    this.source = source;
    this.loading = loading;
    this.clock = clock;
    LoadedPolicy loaded = loading.stored(held);
    gateway = Gateway.start(loaded.policy(), clock, stateDir);
    tried = held;
    current = nowServing(held, loaded);
  }

  /**
   * Starts a gateway with what the source holds or, failing that, with its last good policy.
   *
   * @param stateDir as for {@link Gateway#start}
   * @throws IOException if the gateway cannot start, as when a port is taken
   */
  public static Reloader start(
      PolicySource source,
      Function<String, @Nullable String> env,
      Clock clock,
      @Nullable Path stateDir)
      throws RefusedException, IOException {
    Reloader reloader = unwatched(source, env, clock, stateDir);
    source.reportTo(reloader.gateway);
    source.watch(reloader::refresh);
    return reloader;
  }

  static Reloader unwatched(
      PolicySource source,
      Function<String, @Nullable String> env,
      Clock clock,
      @Nullable Path stateDir)
      throws RefusedException, IOException {
    Loading loading = new Loading(source.name(), env, clock);
    Reloader reloader;
    try {
      reloader = new Reloader(source, loading, source.held(), clock, stateDir);
    } catch (RefusedException | IOException e) {
      Held lastGood = source.lastGood();
      if (lastGood == null || lastGood.equals(source.held())) {
        throw e;
      }
      reloader = new Reloader(source, loading, lastGood, clock, stateDir);
      // This meets the same fault again, and now has a gateway to report it through.
      reloader.refresh();
    }
    reloader.gateway.describePolicyWith(reloader::status);
    new PolicyEndpoints(reloader, source).addTo(reloader.gateway.adminPaths());
    return reloader;
  }

  public Gateway gateway() {
    return gateway;
  }

  Current current() {
    return current;
  }

  /** A text with masks in place of its secrets. */
  String shown(String text) {
    return masks.shown(text);
  }

  private PolicyStatus status() {
    Failure last = failure;
    return new PolicyStatus(
        source.describe(),
        current.version().number(),
        source.writable(),
        last == null ? null : last.message(),
        last == null ? 0 : last.atMillis());
  }

  /** Applies what the source holds, unless that has been tried or the gateway is stopping. */
  synchronized void refresh() {
    Held held = source.held();
    if (held.equals(tried) || !gateway.isReady()) {
      return;
    }
    tried = held;
    try {
      apply(held, loading.stored(held));
    } catch (RefusedException e) {
      failed(held, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.error("Reloading met an unexpected error", e);
      failed(held, "an unexpected error, which the gateway's log describes");
    }
  }

  private void failed(Held held, String why) {
    List<String> causes = why.lines().toList();
    String more = causes.size() > 1 ? " (and " + (causes.size() - 1) + " more)" : "";
    gateway.reloadFailed(causes.isEmpty() ? "" : causes.get(0) + more);
    failure = new Failure(why, clock.epochMillisAt(clock.nanos()));
    LOG.error(
        "{}{} was not reloaded; version {}, the last good policy, still serves.\n{}",
        held.version() == null ? "" : "Version " + held.version().number() + " of ",
        source.name(),
        current.version().number(),
        why);
  }

  /** Loads a text from the admin port, and changes nothing. */
  LoadedPolicy check(String edited, Current base) throws RefusedException {
    return loading.edited(edited, base.held().text(), masks);
  }

  /** Replaces the policy with a text from the admin port, if it has one of these hashes, or any. */
  synchronized Current replace(String edited, List<String> hashes)
      throws RefusedException, IOException {
    refresh();
    Held base = null;
    if (!hashes.isEmpty()) {
      if (!hashes.contains(current.version().hash())) {
        throw new LostRaceException("version " + current.version().number() + " now serves");
      }
      // A bad edit of this gateway's own file may be written over; a fleet's newer policy may not.
      base = source.isShared() ? current.held() : tried;
    }
    LoadedPolicy loaded = check(edited, current);
    return storeAndApply(Held.of(loaded.text(), null), base, loaded);
  }

  /** What the history holds came from the source or has passed the guard, so it needs none. */
  synchronized Current rollBack(SavedPolicy to) throws RefusedException, IOException {
    Held held = Held.of(to.text(), to.version());
    return storeAndApply(held, null, loading.stored(held));
  }

  private Current storeAndApply(Held next, @Nullable Held base, LoadedPolicy loaded)
      throws RefusedException, IOException {
    PolicySource.Change change = source.store(next, base);
    try {
      apply(change.held(), loaded);
    } catch (RefusedException | RuntimeException e) {
      LOG.warn("A change from the admin port did not apply, so {} is put back", source.name());
      change.undo();
      throw e;
    }
    tried = change.held();
    return current;
  }

  private void apply(Held held, LoadedPolicy loaded) throws RefusedException {
    try {
      gateway.apply(loaded.policy());
    } catch (IOException e) {
      throw loading.notApplied(e);
    }
    current = nowServing(held, loaded);
    failure = null;
    Version version = current.version();
    LOG.info("Reloaded {}: version {}, hash {}", source.name(), version.number(), version.hash());
  }

  private Current nowServing(Held held, LoadedPolicy loaded) {
    loaded.warnings().forEach(warning -> LOG.warn(warning.asWarning()));
    return new Current(held, source.serving(held), loaded.warnings());
  }

  /** Stops following the source, and stops the gateway at once. */
  @Override
  public void close() {
    source.close();
    synchronized (this) {
      gateway.close();
    }
  }
}
