package dev.weir.gateway.upstream;

import static java.util.Objects.requireNonNull;

import dev.weir.gateway.transport.Deadline;
import dev.weir.gateway.transport.WorkerEventLoop;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.policy.Upstream;
import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Probes one server again and again, and tells its group when enough results agree. */
final class HealthCheck implements HealthProbeRequest.ProbeResponseReader {
  private static final int MAX_BODY_BYTES = 64 * 1024;

  private final WorkerEventLoopGroup loops;
  private final WorkerEventLoop loop;
  private final ServerGroup group;
  private final UpstreamServer server;
  private final Upstream.HealthCheckSettings settings;
  private final boolean http2;
  private final Deadline next;
  private @Nullable HealthProbeRequest probe;
  private long startedAt;
  private int bodyBytes;

  /** Results in a row that speak against the server's present state. */
  private int contrary;

  private boolean stopped;

  private HealthCheck(
      WorkerEventLoopGroup loops,
      ServerGroup group,
      UpstreamServer server,
      Upstream.HealthCheckSettings settings,
      boolean http2) {
    this.loops = loops;
    this.loop = loops.get(0);
    this.group = group;
    this.server = server;
    this.settings = settings;
    this.http2 = http2;
    this.next = loop.deadline(this::probe);
  }

  /** Call this and {@link #stop} under the group's lock. */
  static HealthCheck start(
      UpstreamDependencies around,
      ServerGroup group,
      UpstreamServer server,
      Upstream.HealthCheckSettings settings,
      boolean http2) {
    HealthCheck check = new HealthCheck(around.chores(), group, server, settings, http2);
    long now = around.clock().nanos();
    long delay = around.stagger().delay(now) % settings.every().toNanos();
    check.loop.execute(delay == 0 ? check::probe : () -> check.next.set(now + delay));
    return check;
  }

  boolean follows(Upstream.@Nullable HealthCheckSettings settings, boolean http2) {
    return this.settings.equals(settings) && this.http2 == http2;
  }

  void stop() {
    stopped = true;
    loop.execute(
        () -> {
          next.cancel();
          if (probe != null) {
            probe.cancel();
          }
        });
  }

  private void probe() {
    startedAt = loop.nanos();
    bodyBytes = 0;
    HealthProbeRequest.ProbeSpec spec =
        new HealthProbeRequest.ProbeSpec(
            settings.path(),
            settings.host(),
            "weir-health-check",
            settings.timeout(),
            "health.timeout");
    probe = new HealthProbeRequest(loops, server.target(), spec, this, http2, this::onResult);
    probe.start();
  }

  @Override
  public boolean read(ByteBuf data) {
    bodyBytes += data.readableBytes();
    return bodyBytes <= MAX_BODY_BYTES;
  }

  @Override
  public @Nullable String fault(int status) {
    return settings.statuses().contains(status) ? null : "it responded " + status;
  }

  private void onResult(@Nullable String fault) {
    boolean inconclusive = requireNonNull(probe).isInconclusive();
    probe = null;
    next.set(startedAt + settings.every().toNanos());
    if (inconclusive) {
      return;
    }
    synchronized (group) {
      boolean healthy = server.health.isHealthy();
      contrary = healthy == (fault == null) ? 0 : contrary + 1;
      if (!stopped && contrary >= (healthy ? settings.fails() : settings.passes())) {
        contrary = 0;
        group.onHealthChanged(server, fault);
      }
    }
  }
}
