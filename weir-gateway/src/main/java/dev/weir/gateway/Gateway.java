package dev.weir.gateway;

import dev.weir.access.AccessFileException;
import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.store.SharedStoreHolder;
import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.admin.AdminRouter;
import dev.weir.gateway.admin.AdminService;
import dev.weir.gateway.admin.HealthEndpointHandlers;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.admin.api.AdminApi;
import dev.weir.gateway.admin.api.AdminGatewayState;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.clients.IdentityLoader;
import dev.weir.gateway.dashboard.Dashboard;
import dev.weir.gateway.decision.DecisionPort;
import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.listen.CompiledListener;
import dev.weir.gateway.metrics.AbuseMetrics;
import dev.weir.gateway.metrics.AccessMetrics;
import dev.weir.gateway.metrics.BudgetMetrics;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.metrics.StoreMetrics;
import dev.weir.gateway.override.ActiveOverrides;
import dev.weir.gateway.override.OverrideRegistry;
import dev.weir.gateway.pipeline.PluginRegistry;
import dev.weir.gateway.proxy.CompiledConfig;
import dev.weir.gateway.proxy.GatewayLiveState;
import dev.weir.gateway.proxy.QueuedWriteDelivery;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.gateway.tls.CertificateLoader;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.gateway.upstream.UpstreamRegistry;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.reload.ReloadTransaction;
import dev.weir.share.SharedStore;
import dev.weir.state.StateFiles;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running gateway. Its state outlives each policy that it is given. */
public final class Gateway implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gateway.class);

  private final Engine engine;
  private final ServerSettings startedWith;
  private final CertificateLoader certificates;
  private final WorkerEventLoopGroup loops;
  private final WorkerEventLoopGroup adminLoop;
  private final UpstreamRegistry upstreams;
  private final ResponseCache cache;
  private final QueueRegistry queues;
  private final PluginRegistry plugins;
  private final SharedStoreHolder stores;
  private final IdentityLoader identities;
  private final StateFiles state;
  private final GatewayMeters meters;
  private final Telemetry telemetry;
  private final OpenPorts ports;
  private final AdminRouter adminPaths = new AdminRouter();
  private final Dashboard dashboard = new Dashboard(adminPaths);
  private final AdminService adminService;
  private final AdminApi adminApi;
  private final OverrideRegistry overrides;
  private final Clock clock;
  private volatile Supplier<PolicyStatus> policyStatus = () -> PolicyStatus.UNKNOWN;
  private final ScheduledExecutorService sweeper =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-sweep", true));

  /** The policy without its overrides. */
  private volatile Policy written;

  private volatile CompiledConfig config;
  private volatile boolean ready;

  private Gateway(Policy policy, Clock clock, @Nullable Path stateDir, ResourceLimits limits)
      throws IOException {
    this.clock = clock;
    certificates = new CertificateLoader(clock);
    state = new StateFiles(stateDir, clock, Clock.system(), LOG::warn);
    startedWith = policy.server();
    int threads = startedWith.threads();
    int count = threads > 0 ? threads : ResourceLimits.affordableLoops();
    loops =
        WorkerEventLoopGroup.start(
            "weir", count, startedWith.transport(), limits.forTraffic(), clock);
    adminLoop =
        WorkerEventLoopGroup.start(
            "weir-admin", 1, ServerSettings.Transport.NIO, limits.forAdmin(), clock);
    engine = new Engine(clock, LOG::warn);
    engine.watchKeys();
    telemetry = new Telemetry(clock, count);
    events().listen(telemetry::changed);
    identities = new IdentityLoader(engine.identities(), LOG::warn);
    upstreams = new UpstreamRegistry(loops, adminLoop, certificates, clock, events());

    cache = new ResponseCache(clock);
    loops.budget().shareMemoryWith(() -> engine.keyMemory().usedBytes() + cache.bytes());
    stores = new SharedStoreHolder(clock, events(), LOG::warn);
    queues = new QueueRegistry(QueuedWriteDelivery.deliverer(loops, () -> ready ? config : null));
    plugins = new PluginRegistry(clock);
    meters =
        new GatewayMeters(
            count,
            List.of(
                upstreams::snapshots,
                cache::snapshots,
                queues::snapshots,
                () -> StoreMetrics.of(stores.current()),
                () -> AbuseMetrics.of(engine),
                () -> AccessMetrics.of(engine.accessSources()),
                () -> BudgetMetrics.of(loops.budget(), engine.keyMemory()),
                telemetry::snapshots,
                identities::snapshots));
    overrides =
        new OverrideRegistry(
            clock, stores::current, () -> written, this::overridesChanged, events());
    written = policy;
    try (ReloadTransaction reload = new ReloadTransaction(Gateway::stepFailed)) {
      config = prepare(policy, reload);
      reload.commit();
    } catch (IOException | RuntimeException e) {
      closeParts();
      throw e;
    }
    adminService =
        new AdminService(adminPaths, () -> config.compiledPolicy().policy().server().admin());
    HealthEndpointHandlers.addTo(
        adminPaths,
        () -> config.compiledPolicy(),
        meters,
        () -> ready && upstreams.hasStarted(),
        loops::isStuck,
        clock);
    adminApi =
        new AdminApi(
            adminPaths,
            new AdminGatewayState(
                clock,
                meters,
                overrides,
                events(),
                engine.flags(),
                cache,
                () -> config.compiledPolicy(),
                () -> config.parts().upstreams(),
                stores::current,
                this::policyStatus,
                () -> ready));
    DecisionPort decisions = new DecisionPort(loops, () -> config, stores::current, clock);
    ports = new OpenPorts(loops, adminLoop, () -> config, adminService, decisions);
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
    return start(policy, clock, stateDir, ResourceLimits.ofProcess());
  }

  /** The same, within other limits than those of the whole process. */
  public static Gateway start(
      Policy policy, Clock clock, @Nullable Path stateDir, ResourceLimits limits)
      throws IOException {
    Gateway gateway = new Gateway(policy, clock, stateDir, limits);
    gateway.config.compiledPolicy().notes().forEach(LOG::info);
    gateway.overrides.start();
    try (ReloadTransaction reload = new ReloadTransaction(Gateway::stepFailed)) {
      gateway.ports.prepare(CompiledListener.of(policy, gateway.certificates), policy, reload);
      reload.commit();
    } catch (IOException | RuntimeException e) {
      gateway.close();
      throw e;
    }
    gateway.sweeper.scheduleWithFixedDelay(gateway.engine::sweep, 1, 1, TimeUnit.SECONDS);
    gateway.ready = true;
    return gateway;
  }

  /** Serves this policy from now on or, if it throws, changes nothing. */
  public synchronized void apply(Policy policy) throws IOException {
    if (!ready) {
      return;
    }
    ServerSettings serving = policy.server();
    try (ReloadTransaction reload = new ReloadTransaction(Gateway::stepFailed)) {
      reload.onRollback(this::dropUnused);
      CompiledConfig next = prepare(policy, reload);
      reload.onCommit(
          () -> {
            written = policy;
            config = next;
          });
      ports.prepare(CompiledListener.of(policy, certificates), policy, reload);
      reload.onCommit(this::dropUnused);
      reload.commit();
    }
    meters.reloaded(true);
    events()
        .report(
            StateChangeEvent.EventKind.RELOAD,
            "",
            "the policy changed to " + policy.hash(),
            "applied");
    config.compiledPolicy().notes().forEach(LOG::info);
    if (serving.threads() != startedWith.threads()
        || serving.transport() != startedWith.transport()) {
      LOG.warn("threads and transport change only with a restart");
    }
  }

  /** Counts a change of policy that could not be applied. The cause may hold no secret. */
  public void reloadFailed(String cause) {
    meters.reloaded(false);
    events().report(StateChangeEvent.EventKind.RELOAD, "", cause, "rejected");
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
  public EventBus events() {
    return engine.events();
  }

  /** For whatever learns from this gateway's traffic. Policies go through {@link #apply}. */
  public Engine engine() {
    return engine;
  }

  /** Where clients are served, with the ports that were really given. */
  public List<ServerSettings.ListenerSettings> listeners() {
    return ports.listeners();
  }

  public List<Endpoint> addresses() {
    return listeners().stream().map(ServerSettings.ListenerSettings::address).toList();
  }

  public @Nullable Endpoint decisionAddress() {
    return ports.decisionAddress();
  }

  public @Nullable Endpoint adminAddress() {
    return ports.adminAddress();
  }

  /** What the admin port serves. More can be added at any time. */
  public AdminRouter adminPaths() {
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
    ServerSettings.ShutdownSettings shutdown;
    synchronized (this) {
      ready = false;
      shutdown = config.compiledPolicy().policy().server().shutdown();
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
    closeParts();
  }

  private void closeParts() {
    sweeper.shutdownNow();
    overrides.close();
    queues.close();
    upstreams.close();
    loops.close();
    plugins.close();
    state.close();
    cache.close();
    stores.close();
    identities.close();
    telemetry.close();
    adminLoop.close();
    certificates.close();
  }

  /** Does all that can fail short of binding ports, and leaves every change to the commit. */
  private CompiledConfig prepare(Policy policy, ReloadTransaction reload) throws IOException {
    // First, since it waits for the rows, and the rest should take effect together.
    reload.onCommit(() -> identities.readTable(policy.clients(), state.folderOf(policy)));
    certificates.load(policy);
    telemetry.prepare(policy, reload);
    GatewayLiveState parts =
        new GatewayLiveState(
            upstreams.prepare(policy.upstreams().values(), state.folderOf(policy), reload),
            cache,
            cache.prepare(policy, reload),
            queues,
            plugins.prepare(policy, reload),
            meters,
            telemetry);
    CompiledConfig next = compile(policy, parts, reload);
    reload.onCommit(() -> loops.budget().setMaxConnections(policy.server().maxConnections()));
    reload.onCommit(() -> queues.apply(policy));
    reload.onCommit(() -> upstreams.watchLoad(next.compiledPolicy().gates()));
    reload.onCommit(engine.identities().tokens()::fetchKeys);
    return next;
  }

  private synchronized void overridesChanged() {
    try (ReloadTransaction reload = new ReloadTransaction(Gateway::stepFailed)) {
      CompiledConfig next = compile(written, config.parts(), reload);
      reload.commit();
      config = next;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Compiles a policy with its overrides. */
  private CompiledConfig compile(Policy asWritten, GatewayLiveState parts, ReloadTransaction reload)
      throws IOException {
    ActiveOverrides overlay = overrides.overlay();
    Policy policy = overlay.applyTo(asWritten);
    SharedStore store = stores.prepare(policy, reload);
    CompiledPolicy compiledPolicy;
    try {
      compiledPolicy =
          state.prepare(policy, saved -> engine.prepare(policy, store, saved, reload), reload);
    } catch (AccessFileException e) {
      throw new IOException(e.getMessage(), e);
    }
    reload.onCommit(() -> engine.flags().exempt(overlay.spared()));
    reload.onCommit(() -> overlay.holdBreakers(compiledPolicy, clock.nanos()));
    return new CompiledConfig(compiledPolicy, parts);
  }

  /** Lets go of the certificates and meters that only another policy has. */
  private void dropUnused() {
    certificates.keepOnly(written);
    meters.keepOnly(written);
  }

  private static void stepFailed(RuntimeException fault) {
    LOG.error("A step of a change of policy failed with an unexpected error", fault);
  }
}
