package dev.weir.gateway.source;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.loader.LoadedPolicy;
import dev.weir.loader.TruncatedPolicyCheck;
import dev.weir.loader.edit.SecretMasker;
import dev.weir.policy.PolicyProblem;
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
public final class PolicyReloader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyReloader.class);

  /** The policy that serves. */
  record ActivePolicy(PolicyContent held, PolicyVersion version, LoadedPolicy loaded) {
    List<PolicyProblem> warnings() {
      return loaded.warnings();
    }
  }

  private record ReloadFailure(String message, long atMillis) {}

  private final PolicySource source;
  private final PolicyTextLoader loader;
  private final Gateway gateway;
  private final Clock clock;
  private final SecretMasker masks = new SecretMasker();
  private PolicyContent tried;
  private volatile ActivePolicy current;
  private volatile @Nullable ReloadFailure failure;

  private PolicyReloader(
      PolicySource source,
      PolicyTextLoader loader,
      PolicyContent held,
      Clock clock,
      @Nullable Path stateDir)
      throws PolicyRejectedException, IOException {
    this.source = source;
    this.loader = loader;
    this.clock = clock;
    LoadedPolicy loaded = loader.stored(held);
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
  public static PolicyReloader start(
      PolicySource source,
      Function<String, @Nullable String> env,
      Clock clock,
      @Nullable Path stateDir)
      throws PolicyRejectedException, IOException {
    PolicyReloader reloader = unwatched(source, env, clock, stateDir);
    source.reportTo(reloader.gateway);
    source.watch(reloader::refresh);
    return reloader;
  }

  static PolicyReloader unwatched(
      PolicySource source,
      Function<String, @Nullable String> env,
      Clock clock,
      @Nullable Path stateDir)
      throws PolicyRejectedException, IOException {
    PolicyTextLoader loader = new PolicyTextLoader(source, env, clock);
    PolicyReloader reloader;
    try {
      reloader = new PolicyReloader(source, loader, source.held(), clock, stateDir);
    } catch (PolicyRejectedException | IOException e) {
      PolicyContent lastGood = source.lastGood();
      if (lastGood == null || lastGood.equals(source.held())) {
        throw e;
      }
      reloader = new PolicyReloader(source, loader, lastGood, clock, stateDir);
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

  ActivePolicy current() {
    return current;
  }

  /** A text with masks in place of its secrets. */
  String shown(String text) {
    return masks.shown(text);
  }

  private PolicyStatus status() {
    ReloadFailure last = failure;
    return new PolicyStatus(
        source.describe(),
        current.version().number(),
        source.writable(),
        last == null ? null : last.message(),
        last == null ? 0 : last.atMillis());
  }

  /** Applies what the source holds, unless that has been tried or the gateway is stopping. */
  synchronized void refresh() {
    PolicyContent held = source.held();
    if (held.equals(tried) || !gateway.isReady()) {
      return;
    }
    PolicyContent before = tried;
    tried = held;
    try {
      LoadedPolicy loaded = loader.stored(held);
      String doubt =
          source.isProvisional(held)
              ? TruncatedPolicyCheck.suspect(current.loaded(), loaded)
              : null;
      if (doubt == null) {
        apply(held, loaded);
      } else {
        tried = before;
        LOG.warn("{} {}", source.name(), doubt);
      }
    } catch (PolicyRejectedException e) {
      failed(held, String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      LOG.error("Reloading failed with an unexpected error", e);
      failed(held, "an unexpected error, which the gateway's log describes");
    }
  }

  private void failed(PolicyContent held, String why) {
    List<String> causes = why.lines().toList();
    String more = causes.size() > 1 ? " (and " + (causes.size() - 1) + " more)" : "";
    gateway.reloadFailed(causes.isEmpty() ? "" : causes.get(0) + more);
    failure = new ReloadFailure(why, clock.epochMillisAt(clock.nanos()));
    LOG.error(
        "{}{} was not reloaded; version {}, the last good policy, still serves.\n{}",
        held.version() == null ? "" : "Version " + held.version().number() + " of ",
        source.name(),
        current.version().number(),
        why);
  }

  /** Loads a text from the admin port, and changes nothing. */
  LoadedPolicy check(String edited, ActivePolicy base) throws PolicyRejectedException {
    return loader.edited(edited, base.held().text(), masks);
  }

  /** Replaces the policy with a text from the admin port, if it has one of these hashes, or any. */
  synchronized ActivePolicy replace(String edited, List<String> hashes)
      throws PolicyRejectedException, IOException {
    refresh();
    PolicyContent base = null;
    if (!hashes.isEmpty()) {
      if (!hashes.contains(current.version().hash())) {
        throw new PolicyConflictException("version " + current.version().number() + " now serves");
      }
      // A bad edit of this gateway's own file may be written over; a fleet's newer policy may not.
      base = source.isShared() ? current.held() : tried;
    }
    LoadedPolicy loaded = check(edited, current);
    return storeAndApply(PolicyContent.of(loaded.text(), null), base, loaded);
  }

  /** What the history holds came from the source or has passed the guard, so it needs none. */
  synchronized ActivePolicy rollBack(SavedPolicy to) throws PolicyRejectedException, IOException {
    PolicyContent held = PolicyContent.of(to.text(), to.version());
    return storeAndApply(held, null, loader.stored(held));
  }

  private ActivePolicy storeAndApply(
      PolicyContent next, @Nullable PolicyContent base, LoadedPolicy loaded)
      throws PolicyRejectedException, IOException {
    PolicySource.RevertibleWrite change = source.store(next, base);
    try {
      apply(change.held(), loaded);
    } catch (PolicyRejectedException | RuntimeException e) {
      LOG.warn("A change from the admin port did not apply, so {} is put back", source.name());
      change.undo();
      throw e;
    }
    tried = change.held();
    return current;
  }

  private void apply(PolicyContent held, LoadedPolicy loaded) throws PolicyRejectedException {
    try {
      gateway.apply(loaded.policy());
    } catch (IOException e) {
      throw loader.notApplied(e);
    }
    current = nowServing(held, loaded);
    failure = null;
    PolicyVersion version = current.version();
    LOG.info("Reloaded {}: version {}, hash {}", source.name(), version.number(), version.hash());
  }

  private ActivePolicy nowServing(PolicyContent held, LoadedPolicy loaded) {
    loaded.warnings().forEach(warning -> LOG.warn(warning.asWarning()));
    return new ActivePolicy(held, source.serving(held), loaded);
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
