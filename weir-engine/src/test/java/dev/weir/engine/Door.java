package dev.weir.engine;

import dev.weir.engine.admission.AdmissionRules;
import dev.weir.engine.admission.RequestContext;
import dev.weir.engine.admission.Ticket;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.AttemptResult;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.redis.ClockedStore;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.schedule.Scheduler;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;

/** An engine on a fake clock, with a lane that runs only when the test says so. */
final class Door implements Scheduler {
  /** Rules for work that has no client waiting. */
  static final AdmissionRules BACKGROUND =
      new AdmissionRules() {
        @Override
        public CompiledLimit[] limits(CompiledLimit[] usual, RequestContext request) {
          return new CompiledLimit[0];
        }

        @Override
        public boolean checksClient() {
          return false;
        }

        @Override
        public boolean mayFallBack() {
          return false;
        }

        @Override
        public int priority(int usual) {
          return Integer.MIN_VALUE;
        }
      };

  /** How the store answers. */
  enum Answers {
    AT_ONCE,
    LATE,
    LATE_AND_OFTEN_FAILING,
    FROM_REDIS,
    FROM_A_CLUSTER;

    boolean isRedis() {
      return this == FROM_REDIS || this == FROM_A_CLUSTER;
    }
  }

  /** Servers that every test shares. Each door empties the one that it uses. */
  private static final Map<Answers, ClockedStore> SERVERS = new EnumMap<>(Answers.class);

  /**
   * A request, which starts as a GET.
   *
   * @param headers each as {@code name:value}, with the name in lower case
   */
  record Get(String method, String target, IpAddress peer, List<String> headers)
      implements RequestView {
    Get from(String address) {
      return new Get(method, target, IpAddress.parse(address), headers);
    }

    Get as(String other) {
      return new Get(other, target, peer, headers);
    }

    @Override
    public CharSequence host() {
      return "shop.example";
    }

    @Override
    public Iterator<String> header(String name) {
      return headers.stream()
          .filter(line -> line.startsWith(name + ":"))
          .map(line -> line.substring(name.length() + 1))
          .iterator();
    }
  }

  /** A request whose ticket is advanced whenever it asks to be. */
  final class Call implements Runnable {
    final Ticket ticket;
    Ticket.NextAction step;
    int advances;

    private Call(RequestView request) {
      ticket = compiled.admission().open(request, Door.this, this);
      run();
    }

    @Override
    public void run() {
      advances++;
      step = ticket.advance(nanos());
    }

    boolean forwarded() {
      return step == Ticket.NextAction.FORWARD;
    }

    boolean refused() {
      return step == Ticket.NextAction.REFUSE;
    }

    /** The upstream answers, if the request reached it, and the request ends. */
    Call answer(int status) {
      if (forwarded()) {
        ticket.attemptEnded(AttemptResult.response(status, 1000), nanos());
      }
      ticket.finish(forwarded() ? status : 429, nanos());
      return this;
    }

    void hangUp() {
      ticket.finish(0, nanos());
    }

    List<String> refusers() {
      List<String> names = new ArrayList<>();
      ticket.decision().forEachViolatedLimit(limit -> names.add(limit.limit().fullName()));
      return names;
    }
  }

  private record Event(long at, long order, Runnable step) {}

  final FakeClock clock = new FakeClock();
  final List<String> warnings = new ArrayList<>();
  CompiledPolicy compiled;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  final Engine engine;
  final CounterStore store;
  private long order;

  Door(Answers answers, String policy) {
    this(
        answers,
        answers == Answers.AT_ONCE
            ? null
            : call -> answers == Answers.LATE_AND_OFTEN_FAILING && call % 3 == 1,
        policy);
  }

  /** With a store that answers late, and fails the calls with these numbers; null for memory. */
  Door(IntPredicate fails, String policy) {
    this(Answers.LATE, fails, policy);
  }

  private Door(Answers answers, IntPredicate fails, String policy) {
    engine = new Engine(clock, warnings::add);
    store =
        fails == null
            ? null
            : lateStore(
                answers.isRedis()
                    ? SERVERS.computeIfAbsent(answers, Door::startRedis).reset(clock)
                    : CounterStore.memory(),
                fails);
    load(policy);
  }

  static Get get(String target, String... headers) {
    return new Get("GET", target, IpAddress.parse("203.0.113.1"), Arrays.asList(headers));
  }

  /** A policy whose one route, {@code api}, has these limits. */
  static String limits(String... limits) {
    return "routes: { api: { path: /**, limits: { " + String.join(", ", limits) + " } } }\n";
  }

  void load(String policy) {
    try {
      compiled = engine.apply(PolicyLoader.load(policy, "weir.yaml", name -> null).policy(), store);
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  /** Starts a request, and runs nothing else. */
  Call open(RequestView request) {
    return new Call(request);
  }

  /** Starts a request, and runs all that takes no time. */
  Call send(RequestView request) {
    Call call = open(request);
    pass(Duration.ZERO);
    return call;
  }

  /** Sends requests one by one, and counts those that are forwarded or are left waiting. */
  int passes(int requests, RequestView request) {
    int passed = 0;
    for (int i = 0; i < requests; i++) {
      Call call = send(request);
      passed += call.refused() ? 0 : 1;
      if (call.step != Ticket.NextAction.PENDING) {
        call.answer(200);
      }
    }
    return passed;
  }

  int passes(int requests) {
    return passes(requests, get("/"));
  }

  CompiledLimit limit(String fullName) {
    return compiled.limits().stream()
        .filter(limit -> limit.limit().fullName().equals(fullName))
        .findAny()
        .orElseThrow();
  }

  void pass(Duration time) {
    long until = nanos() + time.toNanos();
    while (!events.isEmpty() && events.peek().at <= until) {
      runNext();
    }
    clock.advanceTo(until);
  }

  /** Runs the next step, whenever it is due. False if there is none. */
  boolean runNext() {
    Event event = events.poll();
    if (event != null) {
      clock.advanceTo(Math.max(nanos(), event.at));
      event.step.run();
    }
    return event != null;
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
    Event event = new Event(atNanos, order++, step);
    events.add(event);
    return () -> events.remove(event);
  }

  private static ClockedStore startRedis(Answers answers) {
    ClockedStore redis =
        answers == Answers.FROM_REDIS ? ClockedStore.single() : ClockedStore.cluster();
    Runtime.getRuntime().addShutdownHook(new Thread(redis::close));
    return redis;
  }

  private CounterStore lateStore(CounterStore counts, IntPredicate fails) {
    return new CounterStore() {
      private int calls;

      @Override
      public boolean charge(Charge[] charges, int count, long now, ChargeListener listener) {
        boolean works = !fails.test(calls++);
        execute(
            () -> listener.completed(works && counts.charge(charges, count, nanos(), listener)));
        return false;
      }

      @Override
      public void giveBack(Charge charge, long now) {
        counts.giveBack(charge, now);
      }

      @Override
      public void settle(Charge charge, long cost, long now) {
        counts.settle(charge, cost, now);
      }

      @Override
      public void adjust(Charge charge, long permits, long now) {
        counts.adjust(charge, permits, now);
      }
    };
  }
}
