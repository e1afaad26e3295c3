package dev.weir.gateway.tls;

import dev.weir.policy.Policy;
import dev.weir.policy.Tls;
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
public final class Certificates implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Certificates.class);
  private static final long POLL_MILLIS = 250;

  private final Clock clock;
  private final Map<Tls.Pair, Watched<ServerContext>> servers = new HashMap<>();
  private final Map<Tls.Client, Watched<ClientContexts>> clients = new HashMap<>();
  private @Nullable ScheduledExecutorService timer;

  public Certificates(Clock clock) {
    this.clock = clock;
  }

  /** Loads what a policy needs, so that nothing can fail once it is being applied. */
  public synchronized void load(Policy policy) throws IOException {
    Needs needs = Needs.of(policy);
    for (Tls.Pair pair : needs.servers()) {
      server(pair);
    }
    for (Tls.Client settings : needs.clients()) {
      client(settings);
    }
  }

  /** Stops following the files of every other policy. */
  public synchronized void keepOnly(Policy policy) {
    Needs needs = Needs.of(policy);
    servers.keySet().retainAll(needs.servers());
    clients.keySet().retainAll(needs.clients());
  }

  synchronized Watched<ServerContext> server(Tls.Pair pair) throws IOException {
    Watched<ServerContext> known = servers.get(pair);
    if (known == null) {
      List<Path> paths = Stream.of(pair.cert(), pair.key()).distinct().toList();
      known = watch(paths, files -> ServerContext.of(identity(pair, files)));
      servers.put(pair, known);
    }
    return known;
  }

  synchronized Watched<ClientContexts> client(Tls.Client settings) throws IOException {
    Watched<ClientContexts> known = clients.get(settings);
    if (known == null) {
      known =
          watch(
              ClientContexts.files(settings),
              files -> {
                Tls.Pair own = settings.pair();
                return ClientContexts.load(
                    settings, own == null ? null : identity(own, files), files);
              });
      clients.put(settings, known);
    }
    return known;
  }

  private Identity identity(Tls.Pair pair, Snapshot files) throws BadFileException {
    Identity identity = new Identity(pair, files);
    Instant now = Instant.ofEpochMilli(clock.epochMillisAt(clock.nanos()));
    identity.checkDates(now, (file, fault) -> LOG.warn("{} {}", file, fault));
    return identity;
  }

  private <T> Watched<T> watch(List<Path> files, Watched.Loader<T> loader) throws IOException {
    if (timer == null && !files.isEmpty()) {
      timer =
          Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-tls", true));
      timer.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }
    return new Watched<>(files, loader);
  }

  private synchronized void poll() {
    servers.values().forEach(Watched::poll);
    clients.values().forEach(Watched::poll);
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.shutdownNow();
    }
  }
}
