package dev.weir.gateway.decision;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.listen.Entrance;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.proxy.Site;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Serving.Endpoint;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The decision service's port, which comes and goes with the policy. */
public final class DecisionPort {
  private static final Logger LOG = LoggerFactory.getLogger(DecisionPort.class);

  private final Loops loops;
  private final Clock clock;
  private final Supplier<@Nullable SharedStore> store;
  private final Listeners listeners;
  private volatile @Nullable Needs needs;
  private boolean warm;

  public DecisionPort(
      Loops loops, Supplier<Site> site, Supplier<@Nullable SharedStore> store, Clock clock) {
    this.store = store;
    this.loops = loops;
    this.clock = clock;
    this.listeners =
        new Listeners(loops, new DecisionService(site, () -> requireNonNull(needs)), false);
  }

  /** Listens where this policy says, too. The first time, it warms up before that. */
  public synchronized void add(Policy policy) throws IOException {
    List<Entrance> wanted = entrances(policy);
    if (!wanted.isEmpty() && !warm) {
      Rehearsal.run(loops, store.get(), clock);
      needs = new Needs(policy, LOG::warn);
      warm = true;
    }
    listeners.add(wanted);
  }

  /** Takes this policy as the one that serves. */
  public synchronized void keepOnly(Policy policy) {
    List<Entrance> wanted = entrances(policy);
    if (!wanted.isEmpty()) {
      needs = new Needs(policy, LOG::warn);
    }
    listeners.keepOnly(wanted);
  }

  /** With the port that was really given. */
  public @Nullable Endpoint address() {
    return listeners.inUse().stream().map(Serving.Listener::address).findFirst().orElse(null);
  }

  /** Stops listening. Connections close as their calls end. */
  public void stop() {
    listeners.keepOnly(List.of());
  }

  /** Says whether they all did in time. */
  public boolean awaitNoConnections(Duration patience) throws InterruptedException {
    return listeners.awaitNoConnections(patience);
  }

  private static List<Entrance> entrances(Policy policy) {
    Endpoint address = policy.serving().decisionService();
    return address == null ? List.of() : List.of(Entrance.plain(address));
  }
}
