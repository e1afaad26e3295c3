package dev.weir.gateway.tls;

import dev.weir.policy.Tls;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Loads certificate files and follows their content, never on an event loop. What is loaded
 * outlives a policy, and so do its TLS sessions. Nothing of TLS is loaded until something asks.
 */
public final class Certificates implements AutoCloseable {
  private static final long POLL_MILLIS = 250;

  private final Map<Tls.Client, Watched<ClientContexts>> clients = new HashMap<>();
  private @Nullable ScheduledExecutorService timer;

  synchronized Watched<ClientContexts> client(Tls.Client settings) throws IOException {
    Watched<ClientContexts> known = clients.get(settings);
    if (known == null) {
      known = watch(ClientContexts.files(settings), files -> ClientContexts.load(settings, files));
      clients.put(settings, known);
    }
    return known;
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
    clients.values().forEach(Watched::poll);
  }

  @Override
  public synchronized void close() {
    if (timer != null) {
      timer.shutdownNow();
    }
  }
}
