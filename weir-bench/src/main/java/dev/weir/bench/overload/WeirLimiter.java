package dev.weir.bench.overload;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.limit.KeyHashSeed;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.time.Clock;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Consumer;

/** The engine, under a policy that says {@code concurrency: adaptive} and nothing to tune it. */
final class WeirLimiter implements SimulatedLimiter {
  private static final String POLICY =
      """
      upstreams:
        backend: { servers: "http://backend", concurrency: adaptive }
      routes:
        usual: { path: /usual, to: backend }
        quick: { path: /quick, to: backend }
        important: { path: /important/usual, to: backend, priority: 1 }
        important-quick: { path: /important/quick, to: backend, priority: 1 }
      """;

  private final SimulationClock time;
  private final CompiledPolicy plan;

  WeirLimiter(SimulationClock time, Clock clock, long seed) {
    this.time = time;
    Policy policy = PolicyLoader.loadOwn(POLICY).policy();
    this.plan = new Engine(clock, warning -> {}, new KeyHashSeed(seed, 0)).apply(policy);
  }

  @Override
  public void offer(
      SimulatedCall call, Consumer<Consumer<SimulatedOutcome>> forward, Runnable shed) {
    new SimulatedRequest(call, forward, shed).run();
  }

  @Override
  public int limit() {
    return requireNonNull(plan.gates().get("backend")).limit();
  }

  private final class SimulatedRequest
      implements RequestView, Runnable, Consumer<SimulatedOutcome> {
    private final SimulatedCall call;
    private final Consumer<Consumer<SimulatedOutcome>> forward;
    private final Runnable shed;
    private final Ticket ticket;
    private long sentAt;

    SimulatedRequest(
        SimulatedCall call, Consumer<Consumer<SimulatedOutcome>> forward, Runnable shed) {
      this.call = call;
      this.forward = forward;
      this.shed = shed;
      this.ticket = plan.admission().open(this, time, this);
    }

    @Override
    public void run() {
      sentAt = time.nanos();
      Ticket.NextAction step = ticket.advance(sentAt);
      if (step == Ticket.NextAction.FORWARD) {
        forward.accept(this);
      } else if (step != Ticket.NextAction.PENDING) {
        ticket.finish(503, sentAt);
        shed.run();
      }
    }

    @Override
    public void accept(SimulatedOutcome end) {
      int status =
          end == SimulatedOutcome.SUCCEEDED ? 200 : end == SimulatedOutcome.FAILED ? 500 : 504;
      ticket.attemptEnded(AttemptResult.response(status, time.nanos() - sentAt), time.nanos());
      ticket.finish(status, time.nanos());
    }

    @Override
    public String method() {
      return "GET";
    }

    @Override
    public String target() {
      String path = call.quickRoute() ? "/quick" : "/usual";
      return call.important() ? "/important" + path : path;
    }

    @Override
    public CharSequence host() {
      return "gateway";
    }

    @Override
    public Iterator<? extends CharSequence> header(String name) {
      return Collections.emptyIterator();
    }

    @Override
    public IpAddress peer() {
      return new IpAddress(call.client(), 1);
    }
  }
}
