package dev.weir.gateway;

import dev.weir.engine.Engine;
import dev.weir.engine.Plan;
import dev.weir.engine.Stores;
import dev.weir.event.Event;
import dev.weir.event.Events;
import dev.weir.gateway.admin.AdminPaths;
import dev.weir.gateway.admin.AdminService;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.admin.Probes;
import dev.weir.gateway.admin.api.AdminApi;
import dev.weir.gateway.admin.api.Node;
import dev.weir.gateway.clients.CallerSources;
import dev.weir.gateway.dashboard.Dashboard;
import dev.weir.gateway.decision.DecisionPort;
import dev.weir.gateway.fallback.cache.AnswerCache;
import dev.weir.gateway.fallback.queue.Queues;
import dev.weir.gateway.listen.Entrance;
import dev.weir.gateway.loop.Loops;
import dev.weir.gateway.metrics.AbuseMetrics;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.metrics.StoreMetrics;
import dev.weir.gateway.override.Overlay;
import dev.weir.gateway.override.Overrides;
import dev.weir.gateway.proxy.BodyRoom;
import dev.weir.gateway.proxy.Delivery;
import dev.weir.gateway.proxy.Site;
import dev.weir.gateway.proxy.SiteParts;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.gateway.tls.Certificates;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.gateway.upstream.Upstreams;
import dev.weir.policy.Policy;
import dev.weir.policy.Serving;
import dev.weir.policy.Serving.Endpoint;
import dev.weir.state.StateFiles;
import dev.weir.time.Clock;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. Its state outlives each policy that it is given. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

  private final Engine engine;
  private final Serving startedWith;
  private final Certificates certificates;
  private final Loops loops;
  private final Loops adminLoop;
  private final Upstreams upstreams;
  private final AnswerCache cache;
  private final Queues queues;
  private final BodyRoom bodyRoom = new BodyRoom();
  private final Stores stores;
  private final CallerSources callers;
  private final StateFiles state;
  private final Meters meters;
  private final Telemetry telemetry;
  private final OpenPorts ports;
  private final AdminPaths adminPaths = new AdminPaths();
  private final Dashboard dashboard = new Dashboard(adminPaths);
  private final AdminService adminService;
  private final AdminApi adminApi;
  private final Overrides overrides;
  private final Clock clock;
  private volatile Supplier<PolicyStatus> policyStatus = () -> PolicyStatus.UNKNOWN;
  private List<Entrance> entrances;

  /** The policy without its overrides. */
  private volatile Policy written;

  private volatile Map<String, ServerGroup> groups = Map.of();
  private volatile Site site;
  private volatile boolean ready;

  /** While set, the queues may know of routes that the site does not have yet. */
  private volatile boolean changing;

  private Gateway(Policy policy, Clock clock, Certificates certificates, @Nullable Path stateDir)
      throws IOException {
    this.clock = clock;
    this.certificates = certificates;
    certificates.load(policy);
    state = new StateFiles(stateDir, clock, LOG::warn);
    state.check(policy);
    Telemetry.check(policy, null);
    entrances = Entrance.of(policy, certificates);
    startedWith = policy.serving();
    int threads = startedWith.threads();
    int count = threads > 0 ? threads : Runtime.getRuntime().availableProcessors();
    loops = Loops.start("weir", count, startedWith.transport(), clock);
    adminLoop = Loops.start("weir-admin", 1, Serving.Transport.NIO, clock);
    engine = new Engine(clock, LOG::warn);
    engine.watchKeys();
    telemetry = new Telemetry(clock, count);
    events().listen(telemetry::changed);
    callers = new CallerSources(engine.callers(), LOG::warn);
    upstreams = new Upstreams(loops, adminLoop, certificates, clock, events());

    cache = new AnswerCache(clock);
    stores = new Stores(clock, events(), LOG::warn);
    queues = new Queues(Delivery.courier(loops, () -> ready && !changing ? site : null));
    meters =
        new Meters(
            count,
            List.of(
                upstreams::snapshots,
                cache::snapshots,
                queues::snapshots,
                () -> StoreMetrics.of(stores.current()),
                () -> AbuseMetrics.of(engine),
                telemetry::snapshots,
                callers::snapshots));
    overrides =
        new Overrides(clock, stores::current, () -> written, this::overridesChanged, events());
    written = policy;
    site = compile(policy);
    adminService = new AdminService(adminPaths, () -> site.plan().policy().serving().admin());
    Probes.addTo(adminPaths, () -> site.plan(), meters, () -> ready, clock);
    adminApi =
        new AdminApi(
            adminPaths,
            new Node(
                clock,
                meters,
                overrides,
                events(),
                engine.flags(),
                () -> site.plan(),
                () -> groups,
                stores::current,
                this::policyStatus,
                () -> ready));
    DecisionPort decisions = new DecisionPort(loops, () -> site, stores::current, clock);
    ports = new OpenPorts(loops, adminLoop, () -> site, adminService, decisions);
  }

  /**
   * Starts serving. The exception's message says which address, file or transport failed, and why.
   */
  public static Gateway start(Policy policy, Clock clock) throws IOException {
    return start(policy, clock, null);
  }

  /** The same, with the folder that long limits are saved to if the policy names none. */
  public static Gateway start(Policy policy, Clock clock, @Nullable Path stateDir)
      throws IOException {
    Certificates certificates = new Certificates(clock);
    Gateway gateway;
    try {
      gateway = new Gateway(policy, clock, certificates, stateDir);
    } catch (IOException e) {
      certificates.close();
      throw e;
    }
    gateway.site.plan().notes().forEach(LOG::info);
    gateway.overrides.start();
    try {
      gateway.ports.bindFirst(gateway.entrances, policy);
    } catch (IOException e) {
      gateway.close();
      throw e;
    }
    gateway.ready = true;
    return gateway;
  }

  /**
   * Serves this policy from now on or, if a certificate cannot be loaded or an address cannot be
   * bound, changes nothing.
   */
  public synchronized void apply(Policy policy) throws IOException {
    if (!ready) {
      return;
    }
    Serving serving = policy.serving();
    try {
      certificates.load(policy);
      state.check(policy);
      Telemetry.check(policy, site.plan().policy());
      List<Entrance> wanted = Entrance.of(policy, certificates);
      ports.bind(wanted, policy);
      changing = true;
      site = compile(policy);
      written = policy;
      entrances = wanted;
    } catch (IOException e) {
      ports.bind(entrances, site.plan().policy());
      throw e;
    } finally {
      changing = false;
      Policy current = site.plan().policy();
      ports.keepOnly(entrances, current);
      certificates.keepOnly(current);
    }
    meters.keepOnly(policy);
    meters.reloaded(true);
    events().report(Event.Kind.RELOAD, "", "the policy changed to " + policy.hash(), "applied");
    site.plan().notes().forEach(LOG::info);
    if (serving.threads() != startedWith.threads()
        || serving.transport() != startedWith.transport()) {
      LOG.warn("threads and transport change only with a restart");
    }
  }

  /** Counts a change of policy that could not be applied. The cause may hold no secret. */
  public void reloadFailed(String cause) {
    meters.reloaded(false);
    events().report(Event.Kind.RELOAD, "", cause, "rejected");
  }

  /** False from the start of a shutdown, after which {@link #apply} does nothing. */
  public boolean isReady() {
    return ready;
  }

  /** Adds to what {@code /metrics} shows. The supplier must not block. */
  public void measure(Supplier<List<MetricSnapshot>> part) {
    meters.add(part);
  }

  /** Where any part reports a change of state, for the decision log and whoever else listens. */
  public Events events() {
    return engine.events();
  }

  /** For whatever learns from this gateway's traffic. Policies go through {@link #apply}. */
  public Engine engine() {
    return engine;
  }

  /** Where callers are served, with the ports that were really given. */
  public List<Serving.Listener> listeners() {
    return ports.listeners();
  }

  public List<Endpoint> addresses() {
    return listeners().stream().map(Serving.Listener::address).toList();
  }

  public @Nullable Endpoint decisionAddress() {
    return ports.decisionAddress();
  }

  public @Nullable Endpoint adminAddress() {
    return ports.adminAddress();
  }

  /** What the admin port answers. More can be added at any time. */
  public AdminPaths adminPaths() {
    return adminPaths;
  }

  /** Names who tells {@code /api/status} where the policy came from. It must not block. */
  public void describePolicyWith(Supplier<PolicyStatus> source) {
    policyStatus = source;
  }

  public PolicyStatus policyStatus() {
    return policyStatus.get();
  }

  public Dashboard dashboard() {
    return dashboard;
  }

  public String transport() {
    return loops.transport();
  }

  /** Fails readiness, waits out the policy's delay, drains, and closes. */
  public void shutDown() throws InterruptedException {
    Serving.Shutdown shutdown;
    synchronized (this) {
      ready = false;
      shutdown = site.plan().policy().serving().shutdown();
    }
    try {
      Thread.sleep(shutdown.delay().toMillis());
      if (!ports.drain(shutdown.drain())) {
        LOG.warn("Closing the connections that are still busy after shutdown.drain");
      }
    } finally {
      close();
    }
  }

  /** Stops at once. */
  @Override
  public void close() {
    ready = false;
    adminService.close();
    adminApi.close();
    overrides.close();
    queues.close();
    loops.close();
    state.close();
    cache.close();
    stores.close();
    callers.close();
    telemetry.close();
    adminLoop.close();
    certificates.close();
  }

  private Site compile(Policy policy) {
    telemetry.apply(policy);
    cache.apply(policy);
    queues.apply(policy);
    groups = upstreams.apply(policy.upstreams().values());
    callers.readTable(policy.clients(), state.folderOf(policy));
    Site compiled = withOverrides(policy);
    upstreams.watchLoad(compiled.plan().gates());
    engine.callers().tokens().fetchKeys();
    return compiled;
  }

  private synchronized void overridesChanged() {
    site = withOverrides(written);
  }

  private Site withOverrides(Policy asWritten) {
    Overlay overlay = overrides.overlay();
    Policy policy = overlay.applyTo(asWritten);
    Plan plan = state.apply(policy, saved -> engine.apply(policy, stores.apply(policy), saved));
    engine.flags().spare(overlay.spared());
    overlay.holdBreakers(plan, clock.nanos());
    return new Site(plan, new SiteParts(groups, cache, queues, bodyRoom, meters, telemetry));
  }
}
