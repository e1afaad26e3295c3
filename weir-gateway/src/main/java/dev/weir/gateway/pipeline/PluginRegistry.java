package dev.weir.gateway.pipeline;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.gateway.metrics.FallbackKind;
import dev.weir.plugin.Filter;
import dev.weir.policy.PluginFilterSettings;
import dev.weir.policy.Policy;
import dev.weir.reload.DeferredCloser;
import dev.weir.reload.ReloadTransaction;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The plugins' filters that the policy uses. Each outlives reloads while its settings stay. */
public final class PluginRegistry implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PluginRegistry.class);

  /** For the requests that began under the old policy. */
  private static final Duration GRACE = Duration.ofMinutes(1);

  private final Clock clock;
  private final DeferredCloser removed = new DeferredCloser();
  private volatile Map<PluginFilterSettings, ConfiguredFilter> current = Map.of();

  public PluginRegistry(Clock clock) {
    this.clock = clock;
  }

  /** The filter for each entry of the policy. The exception's message names one that failed. */
  public Map<PluginFilterSettings, ConfiguredFilter> prepare(
      Policy policy, ReloadTransaction reload) throws IOException {
    Set<PluginFilterSettings> wanted = new LinkedHashSet<>(policy.filters());
    policy.routes().forEach(route -> wanted.addAll(route.filters()));
    Map<PluginFilterSettings, ConfiguredFilter> next = new HashMap<>();
    for (PluginFilterSettings entry : wanted) {
      ConfiguredFilter kept = current.get(entry);
      next.put(entry, kept != null ? kept : create(entry, reload));
    }
    reload.onCommit(
        () -> {
          current.forEach(
              (entry, old) -> {
                if (!next.containsKey(entry)) {
                  removed.add(() -> close(old), GRACE);
                }
              });
          current = next;
        });
    return next;
  }

  private ConfiguredFilter create(PluginFilterSettings entry, ReloadTransaction reload)
      throws IOException {
    Filter filter;
    try {
      filter = requireNonNull(entry.factory().create(entry.settings()), "create gave null");
    } catch (Exception | LinkageError e) {
      // The exception may quote a setting, so only the log, and not the admin API, gets its text.
      LOG.error("The filter '{}' cannot start", entry.name(), e);
      throw new IOException(
          "the filter '" + entry.name() + "' cannot start; the log has the cause", e);
    }
    ConfiguredFilter bound =
        new ConfiguredFilter(
            entry.name(), filter, FallbackKind.RESPOND, new PluginGuard(entry.name(), clock));
    reload.onRollback(() -> close(bound));
    return bound;
  }

  private static void close(ConfiguredFilter bound) {
    requireNonNull(bound.guard()).close();
    UnexpectedErrorLog.run(
        bound.filter()::close,
        cause -> LOG.warn("The filter '{}' failed to close", bound.name(), cause));
  }

  @Override
  public void close() {
    removed.close();
    current.values().forEach(PluginRegistry::close);
    current = Map.of();
  }
}
