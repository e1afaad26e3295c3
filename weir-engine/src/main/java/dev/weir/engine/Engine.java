package dev.weir.engine;

import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.AbuseSampleQueue;
import dev.weir.access.AccessFileRegistry;
import dev.weir.engine.admission.AdmissionController;
import dev.weir.engine.admission.UntrustedProxyWarning;
import dev.weir.engine.limit.LimitState;
import dev.weir.engine.limit.RemovedLimitCounters;
import dev.weir.engine.store.SharedStoreKeyNaming;
import dev.weir.event.EventBus;
import dev.weir.identity.ClientIdentitySources;
import dev.weir.limit.CounterStore;
import dev.weir.limit.KeyHashSeed;
import dev.weir.limit.KeyTableMemoryBudget;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.time.Clock;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live state that outlasts any one policy: counters and breakers, by full name. Thread-safe.
 *
 * <p>Each policy is compiled into a {@link CompiledPolicy}, which takes over the state of the one
 * before it wherever the names agree. Tickets of an older policy go on working, on the state that
 * they began with.
 */
public final class Engine {
  final Clock clock;
  final Consumer<String> warnings;

  private final EventBus events;
  private final ClientIdentitySources identities;
  private final AbuseFlags flags;
  private final AbuseSampleQueue finishedRequests = new AbuseSampleQueue();
  private final KeyTableMemoryBudget keyMemory;
  final RemovedLimitCounters retained;
  final AccessFileRegistry accessSources = new AccessFileRegistry();
  final KeyHashSeed seed;
  final AdmissionController.EngineServices admissionServices;

  private @Nullable CompiledPolicy current;
  private volatile List<LearnedRate> learning = List.of();
  boolean watchesKeys;

  public Engine(Clock clock) {
    this(clock, warning -> {});
  }

  /**
   * An engine that speaks up.
   *
   * @param warnings hears, on any thread, of each change of a breaker's or a surge's state, and
   *     once of a proxy that {@code trusted_proxies} seems to lack
   */
  public Engine(Clock clock, Consumer<String> warnings) {
    this(clock, warnings, KeyHashSeed.random());
  }

  /** The same, for a run that must repeat exactly. Whoever knows the seed can make keys collide. */
  public Engine(Clock clock, Consumer<String> warnings, KeyHashSeed seed) {
    this(clock, warnings, seed, KeyTableMemoryBudget.ofHeap());
  }

  Engine(Clock clock, Consumer<String> warnings, KeyHashSeed seed, KeyTableMemoryBudget keyMemory) {
    this.keyMemory = keyMemory;
    this.retained = new RemovedLimitCounters(keyMemory, warnings);
    this.seed = seed;
    this.clock = clock;
    this.warnings = warnings;
    this.events = new EventBus(clock);
    this.flags = new AbuseFlags(events);
    this.identities = new ClientIdentitySources(clock, warnings);
    this.admissionServices =
        new AdmissionController.EngineServices(
            clock, flags, finishedRequests, new UntrustedProxyWarning(warnings));
  }

  /** Where breakers and surges report their changes, and where the engine's owner may too. */
  public EventBus events() {
    return events;
  }

  public Clock clock() {
    return clock;
  }

  /** What the key tables of all limits take together. */
  public KeyTableMemoryBudget keyMemory() {
    return keyMemory;
  }

  public AccessFileRegistry accessSources() {
    return accessSources;
  }

  public ClientIdentitySources identities() {
    return identities;
  }

  /** Who meets the limit of the policy's {@code abuse}. */
  public AbuseFlags flags() {
    return flags;
  }

  /** The requests that a detector may evaluate clients by. It stays empty without {@code abuse}. */
  public AbuseSampleQueue finishedRequests() {
    return finishedRequests;
  }

  /** The current policy's limits that have {@code learn}. */
  public List<LearnedRate> learning() {
    return learning;
  }

  /** Has each later policy keep its limits' {@link CompiledLimit#topKeys}. */
  public synchronized void watchKeys() {
    watchesKeys = true;
  }

  /** Compiles a checked policy, in time that is linear in its size. */
  public CompiledPolicy apply(Policy policy) {
    return apply(policy, null);
  }

  /** The same, with the store that counts the policy's shared limits. With none, memory does. */
  public synchronized CompiledPolicy apply(Policy policy, @Nullable CounterStore shared) {
    try (ReloadTransaction reload = ReloadTransaction.strict()) {
      CompiledPolicy compiled = prepare(policy, shared, LimitState.SavedStates.NONE, reload);
      reload.commit();
      return compiled;
    }
  }

  /**
   * Compiles a policy, which may serve once the reload has been committed. Only one reload may be
   * open at a time.
   *
   * @param archive has the counts that a limit starts from if memory has none
   */
  public synchronized CompiledPolicy prepare(
      Policy policy,
      @Nullable CounterStore shared,
      LimitState.SavedStates archive,
      ReloadTransaction reload) {
    SharedStoreKeyNaming fleet =
        shared == null ? null : SharedStoreKeyNaming.of(shared, policy.store());
    CompiledPolicy compiled =
        new CompiledPolicy(
            this, policy, new ReloadStateCarryOver(this, policy, fleet, current, archive, reload));
    reload.onCommit(() -> adopt(compiled));
    return compiled;
  }

  private synchronized void adopt(CompiledPolicy compiled) {
    retained.replace(
        current == null ? List.of() : current.limits(),
        current == null ? null : current.fleet,
        compiled.limits());
    current = compiled;
    flags.configure(compiled.policy().abuse());
    learning = compiled.limits().stream().flatMap(l -> Stream.ofNullable(l.learned())).toList();
  }

  /**
   * Frees the counts of removed limits that have expired, or whose memory is needed, and takes in
   * changes to the files of access rules. An owner that reloads calls it about once a second, off
   * the request path.
   */
  public void sweep() {
    accessSources.poll(warnings);
    synchronized (this) {
      retained.sweep();
    }
  }
}
