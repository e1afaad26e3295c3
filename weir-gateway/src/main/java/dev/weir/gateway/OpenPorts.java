package dev.weir.gateway;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.decision.DecisionPort;
import dev.weir.gateway.listen.Entrance;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.stream.Port;
import dev.weir.gateway.stream.Service;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Serving.Endpoint;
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

  private final Listeners traffic;
  private final DecisionPort decisions;
  private final Listeners admin;

  OpenPorts(
      Loops loops,
      Loops adminLoop,
      Supplier<Site> site,
      Service adminService,
      DecisionPort decisions) {
    this.decisions = decisions;
    traffic = new Listeners(loops, port(site::get, site), false);
    admin = new Listeners(adminLoop, port(() -> adminService, site), true);
  }

  /** At the start the admin port comes last, since it gives way if the policy did not name it. */
  void bindFirst(List<Entrance> entrances, Policy policy) throws IOException {
    decisions.add(policy);
    listen(entrances, policy.serving());
  }

  /** Binds those that are not bound yet. */
  void bind(List<Entrance> entrances, Policy policy) throws IOException {
    listen(entrances, policy.serving());
    decisions.add(policy);
  }

  void keepOnly(List<Entrance> entrances, Policy policy) {
    traffic.keepOnly(entrances);
    decisions.keepOnly(policy);
    admin.keepOnly(adminEntrances(policy.serving()));
  }

  /** Closes all but the admin port, and says whether their connections ended in time. */
  boolean drain(Duration patience) throws InterruptedException {
    traffic.keepOnly(List.of());
    decisions.stop();
    long stoppedAt = System.nanoTime();
    return traffic.awaitNoConnections(patience)
        && decisions.awaitNoConnections(patience.minusNanos(System.nanoTime() - stoppedAt));
  }

  List<Serving.Listener> listeners() {
    return traffic.inUse();
  }

  @Nullable Endpoint decisionAddress() {
    return decisions.address();
  }

  @Nullable Endpoint adminAddress() {
    return admin.inUse().stream().map(Serving.Listener::address).findFirst().orElse(null);
  }

  private void listen(List<Entrance> wanted, Serving serving) throws IOException {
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

  private static List<Entrance> adminEntrances(Serving serving) {
    return serving.admin() == null ? List.of() : List.of(Entrance.plain(serving.admin().listen()));
  }

  private static Port port(Supplier<Service> service, Supplier<Site> site) {
    return new Port() {
      @Override
      public Service service() {
        return service.get();
      }

      @Override
      public Serving serving() {
        return site.get().plan().policy().serving();
      }
    };
  }
}
