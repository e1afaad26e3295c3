package dev.weir.gateway.upstream.discovery;

import dev.weir.policy.DiscoverySettings;
import dev.weir.policy.Upstream;
import dev.weir.state.PrivateFiles;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the registry of one upstream on a thread of its own, and outlives each reload that names
 * the same service. Its owner's lock guards it, and is never held while it reads or writes.
 */
public final class ServiceDiscovery {
  private static final Logger LOG = LoggerFactory.getLogger(ServiceDiscovery.class);

  /** What uses the servers. It is called with its own lock held. */
  public interface ServerListListener {
    void onServersChanged();

    boolean isFailing(Upstream.Url server);
  }

  /**
   * How it stands at one moment.
   *
   * @param up whether the last read gave a list
   * @param retained the servers in use that the registry no longer lists
   */
  public record DiscoveryStatus(
      String source, String service, boolean up, int listed, int retained) {}

  private final ServerListListener owner;
  private final String upstream;
  private final Clock clock;
  private final DiscoveredServers known = new DiscoveredServers();
  private DiscoverySettings settings;
  private @Nullable ServerListFile file;
  private @Nullable Thread poller;
  private boolean awaited = true;
  private @Nullable String failure;
  private int invalid;

  public ServiceDiscovery(
      ServerListListener owner, String upstream, DiscoverySettings settings, Clock clock) {
    this.owner = owner;
    this.upstream = upstream;
    this.settings = settings;
    this.clock = clock;
  }

  public boolean suits(@Nullable DiscoverySettings next) {
    return next != null && next.continues(settings);
  }

  /** Polls through this reader from now on, unless its settings are those in use. */
  public void follow(ServiceRegistryReader reader, @Nullable Path stateDir) {
    file = stateDir == null ? null : ServerListFile.in(stateDir, upstream, reader.settings);
    if (poller == null || !reader.settings.equals(settings)) {
      stop();
      settings = reader.settings;
      poller = new DefaultThreadFactory("weir-discovery", true).newThread(() -> poll(reader));
      poller.start();
    }
  }

  public void stop() {
    if (poller != null) {
      poller.interrupt();
      poller = null;
    }
  }

  public List<Upstream.Server> servers() {
    return known.servers();
  }

  /** Whether its first read is still under way. */
  public boolean isAwaited() {
    return awaited && poller != null;
  }

  public DiscoveryStatus status() {
    return new DiscoveryStatus(
        settings.source(),
        settings.shownService(),
        !awaited && failure == null,
        known.servers().size() - known.retained(),
        known.retained());
  }

  private void poll(ServiceRegistryReader reader) {
    ServerListWriter writer = new ServerListWriter();
    try {
      while (isWanted()) {
        try {
          onList(reader.read());
          writer.save();
        } catch (IOException e) {
          onFailure(String.valueOf(e.getMessage()), savedServers());
        }
        Thread.sleep(reader.settings.every().toMillis());
      }
    } catch (InterruptedException replaced) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isWanted() {
    synchronized (owner) {
      return Thread.currentThread().equals(poller);
    }
  }

  private void onList(ServiceRegistryReader.InstanceListing listing) {
    synchronized (owner) {
      if (!isWanted()) {
        return;
      }
      List<Upstream.Server> before = known.servers();
      boolean wasRetaining = known.retained() > 0;
      known.onList(listing.servers(), owner::isFailing, settings.grace(), clock.nanos());
      if (failure != null) {
        failure = null;
        LOG.info("The registry of {} can be read again", upstream);
      }
      if (listing.invalid() > invalid) {
        LOG.warn(
            "The registry of {} lists servers with no valid address: {}",
            upstream,
            listing.invalid());
      }
      invalid = listing.invalid();
      if (known.retained() > 0 && !wasRetaining) {
        LOG.warn(
            "The registry of {} may have restarted, so servers that it no longer lists stay for now: {}",
            upstream,
            known.retained());
      }
      if (awaited || !before.equals(known.servers())) {
        awaited = false;
        owner.onServersChanged();
        if (known.servers().isEmpty()) {
          LOG.warn(
              "The registry of {} lists no server that is up; check its URL and 'service'",
              upstream);
        } else {
          LOG.info(
              "The registry of {} has given new servers, {} in all",
              upstream,
              known.servers().size());
        }
      }
    }
  }

  private void onFailure(String cause, List<Upstream.Server> saved) {
    synchronized (owner) {
      if (!isWanted()) {
        return;
      }
      known.onOutage();
      if (awaited) {
        awaited = false;
        known.restore(saved);
        owner.onServersChanged();
      }
      if (!cause.equals(failure)) {
        String effect =
            known.servers().isEmpty() ? "it has no servers" : "its last servers stay in use";
        LOG.warn("The registry of {} cannot be read, so {}: {}", upstream, effect, cause);
      }
      failure = cause;
    }
  }

  /** They are of use only if the very first read fails. */
  private List<Upstream.Server> savedServers() {
    ServerListFile from;
    synchronized (owner) {
      from = awaited ? file : null;
    }
    if (from != null) {
      try {
        return from.read();
      } catch (IOException e) {
        LOG.warn("The saved servers in {} cannot be used: {}", from.path(), PrivateFiles.why(e));
      }
    }
    return List.of();
  }

  /** Saves the list whenever it, or its place, has changed. */
  private final class ServerListWriter {
    private @Nullable ServerListFile savedTo;
    private List<Upstream.Server> saved = List.of();

    void save() {
      ServerListFile to;
      List<Upstream.Server> servers;
      synchronized (owner) {
        to = isWanted() ? file : null;
        servers = known.servers();
      }
      if (to != null && !(to.equals(savedTo) && servers.equals(saved))) {
        savedTo = to;
        saved = servers;
        try {
          to.write(servers);
        } catch (IOException e) {
          LOG.warn(
              "The servers of {} cannot be saved to {}: {}",
              upstream,
              to.path(),
              PrivateFiles.why(e));
        }
      }
    }
  }
}
