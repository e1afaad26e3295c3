package dev.weir.share;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Counters;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedKey;
import dev.weir.limit.Store;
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
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Nodes with the real layers, around a store in memory, on one thread and a fake clock. */
final class Fleet {
  static final long MILLI = 1_000_000;
  static final long SECOND = 1000 * MILLI;
  private static final Executor LANE = Runnable::run;

  final FakeClock clock = new FakeClock();
  final List<Node> nodes = new ArrayList<>();

  /** One way, between a node and the store. */
  LongSupplier latency = () -> 0;

  boolean up = true;

  /** Decisions and adjustments that reached the store, each of which counts alone. */
  long operations;

  private final Map<SharedKey.Space, Counters> counters = new HashMap<>();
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
      at(Lease.SWEEP_NANOS + Lease.SWEEP_NANOS * i / size, node::sweep);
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

  Charge charge(Limit limit, long key, boolean shadow) {
    var space =
        new SharedKey.Space(limit.name, "", limit.algorithm, limit.rate.period(), ZoneOffset.UTC);
    Charge charge = new Charge(counters(space), key, limit.rate, limit.cost, limit.maxWait, shadow);
    charge.share(new SharedKey(space, key));
    return charge;
  }

  /** What the store itself has left of the first key. */
  long inStore(Limit limit) {
    pass(0);
    Charge look = charge(limit.costing(Rate.MAX_COUNT));
    Store.memory().charge(new Charge[] {look}, 1, clock.nanos(), null);
    return look.remaining();
  }

  /** Charges the store itself, with no layer and no latency. */
  boolean takes(Limit limit) {
    Charge charge = charge(limit);
    Store.memory().charge(new Charge[] {charge}, 1, clock.nanos(), null);
    return charge.held();
  }

  /** Empties the store, as an operator might. */
  void reset() {
    counters.clear();
  }

  private Counters counters(SharedKey.Space space) {
    return counters.computeIfAbsent(
        space, s -> new Counters(s.algorithm(), s.period(), s.zone(), 1_000_000, clock));
  }

  static Store.Listener listener(Consumer<Boolean> answered) {
    return new Store.Listener() {
      @Override
      public Executor lane() {
        return LANE;
      }

      @Override
      public void answered(boolean decided) {
        answered.accept(decided);
      }
    };
  }

  final class Node {
    final Leases store = new Leases(new Refusals(new Connection(), clock), clock);
    boolean alive = true;

    /** Tells whether the store decided, now or later. */
    void send(Consumer<Boolean> answered, Charge... charges) {
      if (store.charge(charges, charges.length, clock.nanos(), listener(answered))) {
        answered.accept(true);
      }
    }

    /** Whether a request passes, where the store answers in no time. */
    boolean ask(Charge... charges) {
      Boolean[] decided = {null};
      send(answer -> decided[0] = answer, charges);
      pass(0);
      return decided[0] && !Layer.isRefused(charges, charges.length);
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
      if (alive) {
        store.sweep(LANE);
        at(clock.nanos() + Lease.SWEEP_NANOS, this::sweep);
      }
    }

    /** Keeps order each way, as a socket does. A receipt is the store's own copy of a charge. */
    private final class Connection implements SharedStore {
      @Override
      public StoreControls controls() {
        throw new UnsupportedOperationException();
      }

      private long lastArrival;
      private long lastAnswer;

      @Override
      public boolean charge(Charge[] charges, int count, long now, Listener listener) {
        Charge[] copies = new Charge[count];
        Arrays.setAll(copies, i -> copy(charges[i]));
        arrive(
            () -> {
              boolean decided = up && Store.memory().charge(copies, count, clock.nanos(), null);
              lastAnswer = Math.max(lastAnswer, clock.nanos() + latency.getAsLong());
              at(
                  lastAnswer,
                  () -> {
                    for (int i = 0; decided && i < count; i++) {
                      tell(charges[i], copies[i]);
                    }
                    if (alive) {
                      listener.answered(decided);
                    }
                  });
            });
        return false;
      }

      private Charge copy(Charge charge) {
        SharedKey key = charge.sharedKey();
        return charge.held()
            ? (Charge) charge.sharedReceipt()
            : new Charge(
                counters(key.space()),
                key.fingerprint(),
                charge.rate(),
                charge.cost(),
                charge.maxWaitMicros() * 1000,
                charge.shadow());
      }

      private void tell(Charge charge, Charge copy) {
        long retry = copy.retryNanos();
        long wait =
            retry < 0 ? Long.MAX_VALUE : retry == 0 ? 0 : retry / 1000 + copy.maxWaitMicros();
        charge.stand(copy.violated(), wait, copy.remaining(), copy.resetNanos() / 1000);
        if (copy.held()) {
          charge.hold(copy, copy.delayNanos());
        } else {
          charge.letGo();
        }
      }

      @Override
      public void giveBack(Charge charge, long now) {
        settle(charge, 0, now);
      }

      @Override
      public void settle(Charge charge, long cost, long now) {
        if (charge.sharedReceipt() instanceof Charge copy) {
          charge.letGo();
          arrive(
              () -> {
                copy.hold(copy, 0);
                copy.markUnspent(charge.unspent());
                Store.memory().settle(copy, cost, clock.nanos());
              });
        }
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
