package dev.weir.gateway.tls;

import dev.weir.policy.Policy;
import dev.weir.policy.TlsSettings;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Loads certificate files and follows their content, never on an event loop. What is loaded
 * outlives a policy, and so do its TLS sessions. Nothing of TLS is loaded until something asks.
 */
public final class CertificateLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CertificateLoader.class);
  private static final long POLL_MILLIS = 250;

  private final Clock clock;
  private final Map<TlsSettings.CertificateAndKey, WatchedTlsFiles<ListenerCertificate>> servers =
      new HashMap<>();
  private final Map<TlsSettings.UpstreamTlsSettings, WatchedTlsFiles<UpstreamTlsContexts>> clients =
      new HashMap<>();
  private @Nullable ScheduledExecutorService timer;

  public CertificateLoader(Clock clock) {
    this.clock = clock;
  }

  /** Loads what a policy needs, so that nothing can fail once it is being applied. */
  public synchronized void load(Policy policy) throws IOException {
    PolicyTlsFiles needs = PolicyTlsFiles.of(policy);
    for (TlsSettings.CertificateAndKey pair : needs.servers()) {
      server(pair);
    }
    for (TlsSettings.UpstreamTlsSettings settings : needs.clients()) {
      client(settings);
    }
  }

  /** Stops following the files of every other policy. */
  public synchronized void keepOnly(Policy policy) {
    PolicyTlsFiles needs = PolicyTlsFiles.of(policy);
    servers.keySet().retainAll(needs.servers());
    clients.keySet().retainAll(needs.clients());
  }

  synchronized WatchedTlsFiles<ListenerCertificate> server(TlsSettings.CertificateAndKey pair)
      throws IOException {
    WatchedTlsFiles<ListenerCertificate> known = servers.get(pair);
    if (known == null) {
      List<Path> paths = Stream.of(pair.cert(), pair.key()).distinct().toList();
      known = watch(paths, files -> ListenerCertificate.of(identity(pair, files)));
      servers.put(pair, known);
    }
    return known;
  }

  synchronized WatchedTlsFiles<UpstreamTlsContexts> client(TlsSettings.UpstreamTlsSettings settings)
      throws IOException {
    WatchedTlsFiles<UpstreamTlsContexts> known = clients.get(settings);
    if (known == null) {
      known =
          watch(
              UpstreamTlsContexts.files(settings),
              files -> {
                TlsSettings.CertificateAndKey own = settings.pair();
                return UpstreamTlsContexts.load(
                    settings, own == null ? null : identity(own, files), files);
              });
      clients.put(settings, known);
    }
    return known;
  }

  private KeyAndCertificateChain identity(TlsSettings.CertificateAndKey pair, TlsFileSnapshot files)
      throws BadTlsFileException {
    KeyAndCertificateChain identity = new KeyAndCertificateChain(pair, files);
    Instant now = Instant.ofEpochMilli(clock.epochMillisAt(clock.nanos()));
    identity.checkDates(now, (file, fault) -> LOG.warn("{} {}", file, fault));
    return identity;
  }

  private <T> WatchedTlsFiles<T> watch(List<Path> files, WatchedTlsFiles.SnapshotLoader<T> loader)
      throws IOException {
    if (timer == null && !files.isEmpty()) {
      timer =
          Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-tls", true));
      timer.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }
    return new WatchedTlsFiles<>(files, loader);
  }

  private synchronized void poll() {
    servers.values().forEach(WatchedTlsFiles::poll);
    clients.values().forEach(WatchedTlsFiles::poll);
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.shutdownNow();
    }
  }
}
