package dev.weir.engine;

import dev.weir.abuse.Feed;
import dev.weir.abuse.Flags;
import dev.weir.caller.Callers;
import dev.weir.caller.KeySeed;
import dev.weir.event.Events;
import dev.weir.limit.Store;
import dev.weir.policy.Policy;
import dev.weir.request.Request;
import dev.weir.route.CallerAddresses;
import dev.weir.scale.Learned;
import dev.weir.time.Clock;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live state that outlasts any one policy: counters and breakers, by full name. Thread-safe.
 *
 * <p>Each policy is compiled into a {@link Plan}, which takes over the state of the plan before it
 * wherever the names agree. Tickets of an older plan go on working, on the state that they began
 * with.
 */
public final class Engine {
  final Clock clock;
  final Consumer<String> warnings;

  private final Events events;
  private final Callers callers;
  private final Flags flags;
  private final Feed feed = new Feed();
  final KeySeed seed;

  private final AtomicBoolean proxyReported = new AtomicBoolean();
  private @Nullable Plan current;
  private volatile List<Learned> learning = List.of();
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
    this(clock, warnings, KeySeed.random());
  }

  /** The same, for a run that must repeat exactly. Whoever knows the seed can make keys collide. */
  public Engine(Clock clock, Consumer<String> warnings, KeySeed seed) {
    this.seed = seed;
    this.clock = clock;
    this.warnings = warnings;
    this.events = new Events(clock);
    this.flags = new Flags(events);
    this.callers = new Callers(clock, warnings);
  }

  /** Where breakers and surges report their changes, and where the engine's owner may too. */
  public Events events() {
    return events;
  }

  public Clock clock() {
    return clock;
  }

  public Callers callers() {
    return callers;
  }

  /** Who meets the limit of the policy's {@code abuse}. */
  public Flags flags() {
    return flags;
  }

  /** The requests that a detector may judge callers by. It stays empty without {@code abuse}. */
  public Feed feed() {
    return feed;
  }

  /** The latest plan's limits that have {@code learn}. */
  public List<Learned> learning() {
    return learning;
  }

  /** Has each later plan keep its limits' {@link LimitPlan#keyWatch}. */
  public synchronized void watchKeys() {
    watchesKeys = true;
  }

  /** Compiles a checked policy, in time that is linear in its size. */
  public Plan apply(Policy policy) {
    return apply(policy, null);
  }

  /** The same, with the store that counts the policy's shared limits. With none, memory does. */
  public Plan apply(Policy policy, @Nullable Store shared) {
    return apply(policy, shared, Counts.Archive.NONE);
  }

  /** The same, where a limit that the last plan lacks starts from what an earlier process saved. */
  public synchronized Plan apply(Policy policy, @Nullable Store shared, Counts.Archive archive) {
    Fleet fleet = shared == null ? null : Fleet.of(shared, policy.store());
    current = new Plan(this, policy, new Succession(this, policy, fleet, current, archive));
    flags.obey(policy.abuse());
    learning = current.limits().stream().flatMap(l -> Stream.ofNullable(l.learned())).toList();
    return current;
  }

  void reportUntrustedProxy(Request request, CallerAddresses addresses) {
    if (!proxyReported.get()
        && addresses.isUntrustedProxy(request)
        && proxyReported.compareAndSet(false, true)) {
      warnings.accept(
          request.peer()
              + " sent X-Forwarded-For but is not a trusted proxy, so all of its callers count as"
              + " one address. If it is your proxy, add: trusted_proxies: [\"%s\"]"
                  .formatted(request.peer()));
    }
  }
}
