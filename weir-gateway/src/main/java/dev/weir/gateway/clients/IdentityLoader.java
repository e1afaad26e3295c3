package dev.weir.gateway.clients;

import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.identity.ClientIdentitySources;
import dev.weir.policy.ClientSettings;
import dev.weir.token.TokenClaims;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Supplies an engine with named clients. A source is loaded only once a policy has {@code sql}. */
public final class IdentityLoader implements AutoCloseable {
  private static final Duration WAIT_AT_START = Duration.ofSeconds(15);
  private static final Duration WAIT_AT_RELOAD = Duration.ofSeconds(1);

  private final ClientIdentitySources identities;
  private final Consumer<String> warnings;
  private boolean started;
  private volatile boolean hasTokens;
  private volatile @Nullable ClientTablePoller poller;

  public IdentityLoader(ClientIdentitySources identities, Consumer<String> warnings) {
    this.identities = identities;
    this.warnings = warnings;
  }

  /**
   * Follows the table that a policy names. If that is new, this waits a bounded time for its first
   * read, and until one succeeds any earlier rows serve.
   *
   * @param folder where a copy of the rows is kept for a restart; null for none
   */
  public void readTable(ClientSettings clients, @Nullable Path folder) {
    Duration wait = started ? WAIT_AT_RELOAD : WAIT_AT_START;
    started = true;
    hasTokens = clients.jwt() != null;
    ClientSettings.SqlSettings sql = clients.sql();
    ClientTablePoller current = poller;
    if (sql == null) {
      stopReading();
    } else {
      if (current == null) {
        current = new ClientTablePoller(identities::setTable, warnings);
        poller = current;
      }
      current.follow(sql, folder == null ? null : new ClientTableFile(folder, sql), wait);
    }
  }

  public List<MetricSnapshot> snapshots() {
    ClientTablePoller current = poller;
    List<MetricSnapshot> all = new ArrayList<>(current == null ? List.of() : current.snapshots());
    if (hasTokens) {
      var checks =
          PrometheusSamples.counter(
              "weir_token_checks", "Tokens that were not remembered as good.");
      for (TokenClaims.Status status : TokenClaims.Status.values()) {
        long count = identities.tokens().count(status);
        if (count > 0) {
          checks.dataPoint(
              PrometheusSamples.count(count, "result", status.name().toLowerCase(Locale.ROOT)));
        }
      }
      all.add(checks.build());
    }
    return all;
  }

  private void stopReading() {
    ClientTablePoller current = poller;
    if (current != null) {
      poller = null;
      current.close();
      identities.setTable(null);
    }
  }

  @Override
  public void close() {
    stopReading();
    identities.tokens().close();
  }
}
