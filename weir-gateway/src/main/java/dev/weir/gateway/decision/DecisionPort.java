package dev.weir.gateway.decision;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.listen.CompiledListener;
import dev.weir.gateway.listen.Listeners;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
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

  private final WorkerEventLoopGroup loops;
  private final Clock clock;
  private final Supplier<@Nullable SharedStore> store;
  private final Listeners listeners;
  private volatile @Nullable RequiredDecisionAttributes needs;
  private boolean warm;

  public DecisionPort(
      WorkerEventLoopGroup loops,
      Supplier<CompiledConfig> config,
      Supplier<@Nullable SharedStore> store,
      Clock clock) {
    this.store = store;
    this.loops = loops;
    this.clock = clock;
    this.listeners =
        new Listeners(loops, new DecisionService(config, () -> requireNonNull(needs)), false);
  }

  /** Listens where this policy says, too. The first time, it warms up before that. */
  public synchronized void add(Policy policy) throws IOException {
    List<CompiledListener> wanted = entrances(policy);
    if (!wanted.isEmpty() && !warm) {
      DecisionWarmUp.run(loops, store.get(), clock);
      needs = new RequiredDecisionAttributes(policy, LOG::warn);
      warm = true;
    }
    listeners.add(wanted);
  }

  /** Takes this policy as the one that serves. */
  public synchronized void keepOnly(Policy policy) {
    List<CompiledListener> wanted = entrances(policy);
    if (!wanted.isEmpty()) {
      needs = new RequiredDecisionAttributes(policy, LOG::warn);
    }
    listeners.keepOnly(wanted);
  }

  /** With the port that was really given. */
  public @Nullable Endpoint address() {
    return listeners.inUse().stream()
        .map(ServerSettings.ListenerSettings::address)
        .findFirst()
        .orElse(null);
  }

  /** Stops listening. Connections close as their calls end. */
  public void stop() {
    listeners.keepOnly(List.of());
  }

  /** Says whether they all did in time. */
  public boolean awaitNoConnections(Duration patience) throws InterruptedException {
    return listeners.awaitNoConnections(patience);
  }

  private static List<CompiledListener> entrances(Policy policy) {
    Endpoint address = policy.server().decisionService();
    return address == null ? List.of() : List.of(CompiledListener.plain(address));
  }
}
