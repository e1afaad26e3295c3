package dev.weir.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.share.StoreSettings;
import dev.weir.testkit.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The store of one gateway, asked from the thread of the test. */
final class Node implements AutoCloseable {
  static final Duration PATIENT = Duration.ofSeconds(20);

  final List<String> log = new CopyOnWriteArrayList<>();
  final RedisStore store;

  Node(String url) {
    this(url, PATIENT, RedisStore.LEASE);
  }

  Node(String url, Duration timeout, Duration lease) {
    store = new RedisStore(settings(url, timeout), log::add, RedisStore.script(), lease);
    Await.until("the store is up", store::isUp);
  }

  static StoreSettings settings(String url, Duration timeout) {
    return new StoreSettings(List.of(url), "shop", timeout, null);
  }

  /** Asks and waits. False if the store failed. */
  static boolean decide(CounterStore store, Charge... charges) {
    Turns turns = new Turns();
    turns.ask(store, charges);
    return turns.await() == 0;
  }

  boolean decide(Charge... charges) {
    return decide(store, charges);
  }

  /** Whether a request that does not wait is let through. */
  boolean passes(Charge... charges) {
    assertThat(decide(charges)).as("decided").isTrue();
    return charges[0].held();
  }

  /** Asks for all of these in one turn, and counts those that hold all of their charges. */
  int passes(int requests, IntFunction<Charge[]> request) {
    Turns turns = new Turns();
    List<Charge[]> asked = IntStream.range(0, requests).mapToObj(request).toList();
    asked.forEach(charges -> turns.ask(store, charges));
    assertThat(turns.await()).as("failures").isZero();
    assertThat(asked).allMatch(each -> Stream.of(each).allMatch(c -> c.held() == each[0].held()));
    return (int) asked.stream().filter(charges -> charges[0].held()).count();
  }

  /** Has every node do {@link #passes} at the same moment, and adds up. */
  static int passTogether(List<Node> nodes, int requests, IntFunction<Charge[]> request) {
    CyclicBarrier start = new CyclicBarrier(nodes.size());
    List<FutureTask<Integer>> runs = new ArrayList<>();
    for (Node node : nodes) {
      FutureTask<Integer> run =
          new FutureTask<>(
              () -> {
                start.await();
                return node.passes(requests, request);
              });
      runs.add(run);
      new Thread(run).start();
    }
    int passed = 0;
    for (FutureTask<Integer> run : runs) {
      try {
        passed += run.get();
      } catch (InterruptedException | ExecutionException e) {
        throw new AssertionError(e);
      }
    }
    return passed;
  }

  @Override
  public void close() {
    store.close();
  }

  /** A lane that runs only while the test waits for its answers. */
  static final class Turns implements Executor, CounterStore.ChargeListener {
    private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();
    private int open;
    private int failures;
    int stepsRun;

    void ask(CounterStore store, Charge... charges) {
      open += store.charge(charges, charges.length, 0, this) ? 0 : 1;
    }

    /** Runs until all have been answered, and counts the failures. */
    int await() {
      try {
        for (; open > 0; stepsRun++) {
          Objects.requireNonNull(steps.poll(30, TimeUnit.SECONDS), "a response").run();
        }
        return failures;
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @Override
    public void execute(Runnable step) {
      steps.add(step);
    }

    @Override
    public Executor scheduler() {
      return this;
    }

    @Override
    public void completed(boolean decided) {
      open--;
      failures += decided ? 0 : 1;
    }
  }
}
