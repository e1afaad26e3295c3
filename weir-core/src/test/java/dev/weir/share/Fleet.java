package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterReading;
import dev.weir.limit.CounterStore;
import dev.weir.limit.LeaseCharge;
import dev.weir.limit.LimitCounters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.FakeClock;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Nodes with the real layers, around a store in memory, on one thread and a fake clock. */
final class Fleet {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1000 * MILLI;
  private static final Executor SCHEDULER = Runnable::run;

  final FakeClock clock = new FakeClock();
  final List<Node> nodes = new ArrayList<>();

  /** One way, between a node and the store. */
  LongSupplier latency = () -> 0;

  boolean up = true;

  /** Whether the store rejects debts. */
  boolean full;

  /** Decisions and adjustments that reached the store, each of which counts alone. */
  long operations;

  private final Map<SharedCounterKey.CounterNamespace, LimitCounters> counters = new HashMap<>();
  private final Map<SharedCounterKey.CounterNamespace, LimitCounters> scratch = new HashMap<>();
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::at).thenComparingLong(Event::order));
  private long order;

  private record Event(long at, long order, Runnable step) {}

  record Limit(String name, Algorithm algorithm, Rate rate, long cost, long maxWait) {
    static Limit bucket(String name, long count, Duration period) {
      return new Limit(name, Algorithm.TOKEN_BUCKET, Rate.of(count, period), 1, 0);
    }

    Limit by(Algorithm other) {
      return new Limit(name, other, rate, cost, maxWait);
    }

    Limit burst(long burst) {
      return new Limit(
          name, algorithm, new Rate(rate.count(), rate.period(), burst), cost, maxWait);
    }

    Limit costing(long other) {
      return new Limit(name, algorithm, rate, other, maxWait);
    }

    Limit waiting(long nanos) {
      return new Limit(name, algorithm, rate, cost, nanos);
    }
  }

  Fleet(int size) {
    for (int i = 0; i < size; i++) {
      Node node = new Node();
      nodes.add(node);
      at(PermitLease.SWEEP_NANOS + PermitLease.SWEEP_NANOS * i / size, node::sweep);
    }
  }

  void at(long nanos, Runnable step) {
    events.add(new Event(nanos, order++, step));
  }

  void pass(long nanos) {
    long end = clock.nanos() + nanos;
    while (!events.isEmpty() && events.peek().at <= end) {
      Event event = events.poll();
      clock.advanceTo(event.at);
      event.step.run();
    }
    clock.advanceTo(end);
  }

  Charge charge(Limit limit) {
    return charge(limit, 1, false);
  }

  /** Its own table is one that no test reads. */
  Charge charge(Limit limit, long key, boolean shadow) {
    return charge(limit, key, shadow, scratch);
  }

  private Charge inStoreItself(Limit limit) {
    return charge(limit, 1, false, counters);
  }

  private Charge charge(
      Limit limit,
      long key,
      boolean shadow,
      Map<SharedCounterKey.CounterNamespace, LimitCounters> tables) {
    var space =
        new SharedCounterKey.CounterNamespace(
            limit.name, "", limit.algorithm, limit.rate.period(), ZoneOffset.UTC);
    Charge charge =
        new Charge(counters(space, tables), key, limit.rate, limit.cost, limit.maxWait, shadow);
    charge.share(new SharedCounterKey(space, key));
    return charge;
  }

  /** What the store itself has left of the first key. */
  long inStore(Limit limit) {
    pass(0);
    Charge look = inStoreItself(limit.costing(Rate.MAX_COUNT));
    CounterStore.memory().charge(new Charge[] {look}, 1, clock.nanos(), null);
    return look.remaining();
  }

  /** Charges the store itself, with no layer and no latency. */
  boolean takes(Limit limit) {
    Charge charge = inStoreItself(limit);
    CounterStore.memory().charge(new Charge[] {charge}, 1, clock.nanos(), null);
    return charge.held();
  }

  /** Empties the store, as an operator might. */
  void reset() {
    counters.clear();
  }

  private LimitCounters counters(SharedCounterKey.CounterNamespace space) {
    return counters(space, counters);
  }

  private LimitCounters counters(
      SharedCounterKey.CounterNamespace space,
      Map<SharedCounterKey.CounterNamespace, LimitCounters> tables) {
    return tables.computeIfAbsent(
        space, s -> new LimitCounters(s.algorithm(), s.period(), s.zone(), 1_000_000, clock));
  }

  static CounterStore.ChargeListener listener(Consumer<Boolean> completed) {
    return new CounterStore.ChargeListener() {
      @Override
      public Executor scheduler() {
        return SCHEDULER;
      }

      @Override
      public void completed(boolean decided) {
        completed.accept(decided);
      }
    };
  }

  final class Node {
    final LeasingStore store =
        new LeasingStore(
            new RefusalCachingStore(new OutageReconcilingStore(new Connection(), clock), clock),
            clock);
    private final Map<SharedCounterKey.CounterNamespace, LimitCounters> own = new HashMap<>();
    boolean alive = true;

    /** Until then it neither sweeps nor hears an answer, as in a long collection. */
    long pausedUntil;

    /** A charge on this node's own table. */
    Charge charge(Limit limit, long key) {
      return Fleet.this.charge(limit, key, false, own);
    }

    /** Tells whether the store decided, now or later. */
    void send(Consumer<Boolean> completed, Charge... charges) {
      if (store.charge(charges, charges.length, clock.nanos(), listener(completed))) {
        completed.accept(true);
      }
    }

    /** Whether a request passes, where the store answers in no time. */
    boolean ask(Charge... charges) {
      Boolean[] decided = {null};
      send(answer -> decided[0] = answer, charges);
      pass(0);
      return decided[0] && !DelegatingSharedStore.isRefused(charges, charges.length);
    }

    /** Sends requests a millisecond apart, and counts those that pass. */
    int offer(int times, Limit... limits) {
      int passed = 0;
      for (int i = 0; i < times; i++) {
        pass(MILLI);
        passed += ask(Arrays.stream(limits).map(Fleet.this::charge).toArray(Charge[]::new)) ? 1 : 0;
      }
      return passed;
    }

    private void sweep() {
      if (isRunning()) {
        store.sweep(SCHEDULER);
      }
      if (alive) {
        at(clock.nanos() + PermitLease.SWEEP_NANOS, this::sweep);
      }
    }

    boolean isRunning() {
      return alive && clock.nanos() >= pausedUntil;
    }

    /** Keeps order each way, as a socket does. A receipt is the store's own copy of a charge. */
    private final class Connection implements SharedStore, StoreAdmin {
      @Override
      public StoreAdmin admin() {
        return this;
      }

      @Override
      public CompletionStage<CounterReading> read(SharedCounterKey key) {
        CompletableFuture<CounterReading> reading = new CompletableFuture<>();
        arrive(
            () -> reading.complete(counters(key.space()).read(key.fingerprint(), clock.nanos())));
        return reading;
      }

      @Override
      public CompletionStage<CounterReading> forget(SharedCounterKey key) {
        arrive(() -> counters(key.space()).forget(key.fingerprint(), clock.nanos()));
        return read(key);
      }

      @Override
      public CompletionStage<OverridesDocument> swapOverrides(byte[] known, byte[] next) {
        throw new UnsupportedOperationException();
      }

      private long lastArrival;
      private long lastAnswer;

      @Override
      public boolean charge(Charge[] charges, int count, long now, ChargeListener listener) {
        Charge[] copies = new Charge[count];
        Arrays.setAll(copies, i -> copy(charges[i]));
        arrive(
            () -> {
              boolean decided =
                  up && CounterStore.memory().charge(copies, count, clock.nanos(), null);
              lastAnswer = Math.max(lastAnswer, clock.nanos() + latency.getAsLong());
              lastAnswer = Math.max(lastAnswer, pausedUntil);
              at(
                  lastAnswer,
                  () -> {
                    for (int i = 0; decided && i < count; i++) {
                      tell(charges[i], copies[i]);
                    }
                    if (alive) {
                      listener.completed(decided);
                    }
                  });
            });
        return false;
      }

      private Charge copy(Charge charge) {
        SharedCounterKey key = charge.sharedKey();
        if (charge.held()) {
          return (Charge) charge.sharedReceipt();
        }
        Charge copy =
            new Charge(
                counters(key.space()),
                key.fingerprint(),
                charge.rate(),
                charge.cost(),
                charge.maxWaitMicros() * 1000,
                charge.shadow());
        long ahead = LeaseCharge.spendableForMicros(charge);
        return ahead == 0 ? copy : LeaseCharge.debit(copy, charge.cost(), ahead);
      }

      private void tell(Charge charge, Charge copy) {
        long retry = copy.retryNanos();
        long wait =
            retry < 0 ? Long.MAX_VALUE : retry == 0 ? 0 : retry / 1000 + copy.maxWaitMicros();
        charge.setResult(copy.violated(), wait, copy.remaining(), copy.resetNanos() / 1000);
        if (copy.held()) {
          charge.hold(copy, copy.delayNanos());
        } else {
          charge.clearHold();
        }
      }

      @Override
      public void giveBack(Charge charge, long now) {
        settle(charge, 0, now);
      }

      @Override
      public void settle(Charge charge, long cost, long now) {
        if (charge.sharedReceipt() instanceof Charge copy) {
          charge.clearHold();
          arrive(
              () -> {
                CounterStore.memory()
                    .settle(
                        LeaseCharge.copyToSettle(copy, LeaseCharge.isUnspent(charge)),
                        cost,
                        clock.nanos());
              });
        }
      }

      @Override
      public void adjust(Charge charge, long permits, long now) {
        Charge copy = copy(charge);
        arrive(() -> CounterStore.memory().adjust(copy, permits, clock.nanos()));
      }

      @Override
      public void payDebt(Charge charge, long permits, Consumer<Boolean> rejected) {
        Charge copy = copy(charge);
        arrive(
            () -> {
              if (!full) {
                CounterStore.memory().adjust(copy, permits, clock.nanos());
              }
              rejected.accept(full);
            });
      }

      private void arrive(Runnable step) {
        operations++;
        lastArrival = Math.max(lastArrival, clock.nanos() + latency.getAsLong());
        at(lastArrival, step);
      }

      @Override
      public int nodes() {
        return nodes.size();
      }

      @Override
      public boolean isUp() {
        return up;
      }

      @Override
      public long calls() {
        return operations;
      }

      @Override
      public void close() {}
    }
  }
}
