package dev.weir.breaker;

import static dev.weir.breaker.BreakerState.CLOSED;
import static dev.weir.breaker.BreakerState.HALF_OPEN;
import static dev.weir.breaker.BreakerState.OPEN;
import static dev.weir.breaker.BreakerStateMachine.ANY_CLIENT;
import static dev.weir.breaker.Rig.MILLI;
import static dev.weir.breaker.Rig.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.breaker.BreakerSettings.CallWindow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class BreakerModelTest {
  @Property(tries = 600, seed = "20250101")
  void agreesWithAModelThatKeepsEveryCallAndLooksEverySecond(@ForAll long seed) {
    Random random = new Random(seed);
    BreakerSettings settings =
        Rig.settings(
            random.nextBoolean() ? Rig.MINUTE : Rig.last(1 + random.nextInt(20)),
            1 + random.nextInt(10),
            Stream.generate(() -> trigger(random))
                .distinct()
                .limit(1 + random.nextInt(3))
                .toArray(BreakerTrigger[]::new));
    Rig rig = new Rig(settings);
    Model model = new Model(settings);
    double trouble = random.nextDouble() * 0.6;
    for (int step = 0; step < 400; step++) {
      int seconds = random.nextInt(4) > 0 ? 0 : random.nextInt(random.nextInt(10) > 0 ? 8 : 200);
      rig.pass(seconds);
      model.pass(seconds);
      long permit = rig.breaker.acquire(ANY_CLIENT, rig.now);
      assertThat(permit < 0).isEqualTo(model.state == OPEN);
      if (permit >= 0) {
        boolean failed = random.nextDouble() < trouble;
        long millis = 250L * random.nextInt(random.nextDouble() < trouble ? 10 : 3);
        rig.breaker.record(
            permit,
            ANY_CLIENT,
            failed ? CallOutcome.FAILURE : CallOutcome.SUCCESS,
            millis * MILLI,
            rig.now);
        model.call(failed, millis);
      }
    }
    rig.is(model.state);
    assertThat(rig.changes)
        .map(change -> change.to() + "@" + change.atNanos() / SECOND)
        .isEqualTo(model.changes);
  }

  /** Rates are eighths, which a double holds exactly, so the model needs no care for rounding. */
  private static BreakerTrigger trigger(Random random) {
    int set = random.nextBoolean() ? 1 << random.nextInt(4) : 1 + random.nextInt(15);
    return Rig.trigger(
        (set & 1) == 0 ? 0 : 1 + random.nextInt(4),
        (set & 2) == 0 ? 0 : (1 + random.nextInt(5)) / 8.0,
        (set & 2) == 0 || random.nextInt(3) > 0 ? 0 : 0.5,
        (set & 4) == 0 ? 0 : (1 + random.nextInt(4)) / 8.0,
        (set & 8) == 0 ? 0 : 250 * (1 + random.nextInt(4)),
        random.nextInt(3) > 0 ? 0 : random.nextInt(90));
  }

  private record Call(long second, boolean failed, long millis) {}

  private static final class Model {
    final BreakerSettings settings;
    final int size;
    final int minCalls;
    final List<Call> calls = new ArrayList<>();
    final List<String> changes = new ArrayList<>();
    final Map<BreakerTrigger, Long> heldSince = new HashMap<>();
    BreakerState state = CLOSED;
    long second;
    long since;
    int inARow;
    int goodProbes;
    double smoothed;

    Model(BreakerSettings settings) {
      this.settings = settings;
      size = settings.window() instanceof CallWindow window ? window.calls() : 0;
      minCalls = size == 0 ? settings.minCalls() : Math.min(size, settings.minCalls());
    }

    void pass(int seconds) {
      for (int i = 0; i < seconds; i++) {
        if (size == 0 && (second + 1 - since) % 60 == 0) {
          smooth();
        }
        second++;
        if (state == CLOSED) {
          classify();
        } else if (state == OPEN && second - since == settings.openFor().toSeconds()) {
          moveTo(HALF_OPEN);
        }
      }
    }

    void call(boolean failed, long millis) {
      if (state == CLOSED) {
        calls.add(new Call(second, failed, millis));
        inARow = failed ? inARow + 1 : 0;
        if (size > 0 && calls.size() % size == 0) {
          smooth();
        }
        classify();
      } else if (failed || tooSlow(new Call(second, false, millis))) {
        moveTo(OPEN);
      } else if (++goodProbes == settings.closeAfter()) {
        moveTo(CLOSED);
      }
    }

    boolean tooSlow(Call probe) {
      return settings.openWhen().stream().anyMatch(t -> holds(t, List.of(probe), 1));
    }

    List<Call> window() {
      return size == 0
          ? calls.stream().filter(call -> call.second > second - 60).toList()
          : calls.subList(Math.max(0, calls.size() - size), calls.size());
    }

    void smooth() {
      List<Call> window = window();
      double failures = window.stream().filter(Call::failed).count();
      smoothed = (smoothed + (window.size() < minCalls ? 0 : failures / window.size())) / 2;
    }

    void classify() {
      for (BreakerTrigger trigger : settings.openWhen()) {
        if (!holds(trigger, window(), minCalls)) {
          heldSince.remove(trigger);
        } else if (second - heldSince.computeIfAbsent(trigger, t -> second)
            >= trigger.holdFor().toSeconds()) {
          moveTo(OPEN);
          return;
        }
      }
    }

    boolean holds(BreakerTrigger t, List<Call> window, int enough) {
      int n = window.size();
      long failures = window.stream().filter(Call::failed).count();
      long slow = window.stream().filter(call -> call.millis >= 1000).count();
      long millis = window.stream().mapToLong(Call::millis).sum();
      boolean errors =
          t.smoothing() > 0
              ? smoothed >= t.errorRate() - BreakerWindowTotals.RATE_TOLERANCE
              : t.errorRate() == 0 || (n >= enough && failures >= t.errorRate() * n);
      return inARow >= t.consecutiveFailures()
          && errors
          && (t.slowRate() == 0 || (n >= enough && slow >= t.slowRate() * n))
          && (t.meanLatency().isZero()
              || (n >= enough && millis >= t.meanLatency().toMillis() * n));
    }

    void moveTo(BreakerState next) {
      state = next;
      since = second;
      changes.add(next + "@" + second);
      calls.clear();
      heldSince.clear();
      inARow = 0;
      goodProbes = 0;
      smoothed = 0;
    }
  }
}
