package dev.weir.bench.budget;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.Ticket;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.schedule.Scheduler;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/** Plays calls through a fresh engine on a fake clock, against a budget that does not refill. */
final class Playback implements Scheduler {
  private static final String POLICY =
      """
      routes:
        chat:
          to: http://127.0.0.1:9000
          limits:
            tokens: { rate: %d/h, cost: { reserve: %d, settle: "json:/usage/total_tokens" } }
      """;

  private record Chat(String method, String target, String host, IpAddress peer)
      implements RequestView {
    @Override
    public Iterator<String> header(String name) {
      return Collections.emptyIterator();
    }
  }

  private record Event(long atNanos, Runnable step) {}

  private final RequestView chat = new Chat("POST", "/", "localhost", IpAddress.parse("192.0.2.1"));
  private final FakeClock clock = new FakeClock();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::atNanos));
  private final CompiledPolicy plan;
  private long spent;

  private Playback(String policy) throws PolicyException {
    plan =
        new Engine(clock, System.err::println)
            .apply(PolicyLoader.load(policy, "budget.yaml", name -> null).policy());
  }

  /** The tokens really used by the calls that pass. The calls are in order, within an hour. */
  static long spent(List<Call> calls, long budget, long reserve) throws PolicyException {
    return new Playback(POLICY.formatted(budget, reserve)).play(calls);
  }

  private long play(List<Call> calls) {
    for (Call call : calls) {
      Duration offset = Duration.between(calls.get(0).start(), call.start());
      schedule(() -> start(call), nanos() + offset.toNanos());
    }
    for (Event next = events.poll(); next != null; next = events.poll()) {
      clock.advanceTo(next.atNanos());
      next.step().run();
    }
    return spent;
  }

  private void start(Call call) {
    Ticket ticket = plan.admission().open(chat, this, () -> {});
    if (ticket.advance(nanos()) == Ticket.NextAction.FORWARD) {
      spent += call.tokens();
      ticket.used(ticket.route().usages().get(0), call.tokens());
      schedule(() -> ticket.finish(200, nanos()), nanos() + call.duration().toNanos());
    } else {
      ticket.finish(429, nanos());
    }
  }

  @Override
  public long nanos() {
    return clock.nanos();
  }

  @Override
  public void execute(Runnable step) {
    schedule(step, nanos());
  }

  @Override
  public ScheduledTask schedule(Runnable step, long atNanos) {
    Event event = new Event(atNanos, step);
    events.add(event);
    return () -> events.remove(event);
  }
}
