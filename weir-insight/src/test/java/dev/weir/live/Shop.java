package dev.weir.live;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.Engine;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.route.AttemptResult;
import dev.weir.event.StateChangeEvent;
import dev.weir.explain.CommandLineRequest;
import dev.weir.limit.KeyHashSeed;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.schedule.SimulatedScheduler;
import dev.weir.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** An engine with one limit that learns, its learner, and made-up callers on a simulated clock. */
final class Shop extends SimulatedScheduler implements Clock {
  static final Instant START = Instant.parse("2026-03-02T00:00:00Z");
  private static final long SECOND = 1_000_000_000;

  /** So many callers, from the address with this number on, who each send evenly. */
  record Group(int first, int clients, int eachAMinute, String... headers) {}

  final List<String> warnings = new ArrayList<>();
  final List<StateChangeEvent> events = new ArrayList<>();
  final Engine engine = new Engine(this, warnings::add, new KeyHashSeed(1, 2));
  private final RateLearningTask learning = new RateLearningTask(engine);
  CompiledPolicy compiled;

  Shop(String limit) {
    this(limit, "");
  }

  Shop(String limit, String top) {
    engine.events().listen(events::add);
    load(limit, top);
  }

  void load(String limit, String top) {
    String policy = top + "\nroutes: { api: { path: /**, limits: { l: { " + limit + " } } } }";
    try {
      compiled = engine.apply(PolicyLoader.load(policy, "weir.yaml", name -> null).policy());
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  LearnedRate learned() {
    return engine.learning().get(0);
  }

  long count() {
    return learned().rate().count();
  }

  /** Gives how many requests of the first group were refused. */
  int run(int minutes, Group... groups) {
    List<List<RequestView>> requests = new ArrayList<>();
    for (Group group : groups) {
      requests.add(new ArrayList<>());
      for (int i = 0; i < group.clients; i++) {
        requests.get(requests.size() - 1).add(request(group.first + i, group.headers));
      }
    }
    int refused = 0;
    for (int second = 0; second < 60 * minutes; second++) {
      learning.accept(nanos());
      for (int g = groups.length - 1; g >= 0; g--) {
        int total = groups[g].clients * groups[g].eachAMinute;
        for (int i = second % 60 * total / 60; i < (second % 60 + 1) * total / 60; i++) {
          refused += !passes(requests.get(g).get(i % groups[g].clients)) && g == 0 ? 1 : 0;
        }
      }
      runUntil(nanos() + SECOND);
    }
    learning.accept(nanos());
    return refused;
  }

  /** Time passes with nothing running. */
  void sleep(int minutes) {
    runUntil(nanos() + minutes * 60 * SECOND);
  }

  /** How many pass of so many that one caller sends at once. */
  int passes(int requests, int client, String... headers) {
    int passed = 0;
    for (int i = 0; i < requests; i++) {
      passed += passes(request(client, headers)) ? 1 : 0;
    }
    return passed;
  }

  private boolean passes(RequestView request) {
    Ticket ticket = compiled.admission().open(request, this, () -> {});
    boolean passed = ticket.advance(nanos()) == Ticket.NextAction.FORWARD;
    if (passed) {
      ticket.attemptEnded(AttemptResult.response(200, 1000), nanos());
    }
    ticket.finish(passed ? 200 : 429, nanos());
    return passed;
  }

  static IpAddress address(int client) {
    return IpAddress.parse("11.0." + client / 256 + "." + client % 256);
  }

  static RequestView request(int client, String... headers) {
    return CommandLineRequest.of("GET", "/", List.of(headers), address(client));
  }

  @Override
  public long epochMillisAt(long nanos) {
    return START.toEpochMilli() + nanos / 1_000_000;
  }
}
