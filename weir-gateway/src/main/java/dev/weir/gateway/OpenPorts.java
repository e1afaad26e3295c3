package dev.weir.gateway;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.decision.DecisionPort;
import dev.weir.gateway.http.ListeningPortContext;
import dev.weir.gateway.http.RequestHandler;
import dev.weir.gateway.listen.CompiledListener;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.reload.ReloadTransaction;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ports that a gateway has bound: for traffic, for decisions and for the admin API. A reload
 * binds the new ones before it closes the old, so that one which fails can go back.
 */
final class OpenPorts {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

  private record PortSettings(List<CompiledListener> entrances, Policy policy) {}

  private final Listeners traffic;
  private final DecisionPort decisions;
  private final Listeners admin;
  private @Nullable PortSettings inUse;

  OpenPorts(
      WorkerEventLoopGroup loops,
      WorkerEventLoopGroup adminLoop,
      Supplier<CompiledConfig> config,
      RequestHandler adminService,
      DecisionPort decisions) {
    this.decisions = decisions;
    traffic = new Listeners(loops, port(config::get, config), false);
    admin = new Listeners(adminLoop, port(() -> adminService, config), true);
  }

  /**
   * Binds the ports that are new in this policy, and has the commit close the others. A new port
   * serves the old policy until then, so this comes after all else that can fail.
   */
  void prepare(List<CompiledListener> entrances, Policy policy, ReloadTransaction reload)
      throws IOException {
    PortSettings wanted = new PortSettings(entrances, policy);
    PortSettings before = inUse;
    if (before != null) {
      reload.onRollback(() -> restore(before));
    }
    bind(wanted);
    reload.onCommit(() -> keepOnly(wanted));
  }

  /** The admin port comes last, since it gives way if the policy did not name it. */
  private void bind(PortSettings wanted) throws IOException {
    decisions.add(wanted.policy);
    listen(wanted.entrances, wanted.policy.server());
  }

  /** A port may have made way for a new one, which must close before the old can be bound again. */
  private void restore(PortSettings before) {
    keepOnly(before);
    try {
      bind(before);
    } catch (IOException e) {
      LOG.error("A port that closed for a failed reload stays closed: {}", e.getMessage());
    }
  }

  private void keepOnly(PortSettings wanted) {
    inUse = wanted;
    traffic.keepOnly(wanted.entrances);
    decisions.keepOnly(wanted.policy);
    admin.keepOnly(adminEntrances(wanted.policy.server()));
  }

  /** Closes all but the admin port, and says whether their connections ended in time. */
  boolean drain(Duration patience) throws InterruptedException {
    traffic.keepOnly(List.of());
    decisions.stop();
    long stoppedAt = System.nanoTime();
    return traffic.awaitNoConnections(patience)
        && decisions.awaitNoConnections(patience.minusNanos(System.nanoTime() - stoppedAt));
  }

  List<ServerSettings.ListenerSettings> listeners() {
    return traffic.inUse();
  }

  @Nullable Endpoint decisionAddress() {
    return decisions.address();
  }

  @Nullable Endpoint adminAddress() {
    return admin.inUse().stream()
        .map(ServerSettings.ListenerSettings::address)
        .findFirst()
        .orElse(null);
  }

  private void listen(List<CompiledListener> wanted, ServerSettings serving) throws IOException {
    traffic.add(wanted);
    try {
      admin.add(adminEntrances(serving));
    } catch (IOException e) {
      if (requireNonNull(serving.admin()).explicit()) {
        throw e;
      }
      // A second gateway on one machine should start without having to name a port it never chose.
      LOG.warn("There is no admin port: {}. Give admin.listen another address.", e.getMessage());
    }
  }

  private static List<CompiledListener> adminEntrances(ServerSettings serving) {
    return serving.admin() == null
        ? List.of()
        : List.of(CompiledListener.plain(serving.admin().listen()));
  }

  private static ListeningPortContext port(
      Supplier<RequestHandler> service, Supplier<CompiledConfig> config) {
    return new ListeningPortContext() {
      @Override
      public RequestHandler service() {
        return service.get();
      }

      @Override
      public ServerSettings serving() {
        return config.get().compiledPolicy().policy().server();
      }
    };
  }
}
