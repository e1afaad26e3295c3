package dev.weir.client;

import dev.weir.RetryBudget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;

/**
 * The calls that wait for one origin, oldest first, so that a retry keeps its place. One alarm
 * serves them all. No call is touched under the lock.
 */
final class PerHostCallQueue {
  static final int MAX_WAITING = 100_000;

  private static final long NEVER = Long.MAX_VALUE;
  private static final Comparator<RetryingCall<?>> BY_AGE =
      Comparator.comparingLong(call -> call.serial);

  final RetryBudget budget;

  private final PoliteClientSettings settings;
  private final PerHostRequestPacer pace = new PerHostRequestPacer();
  private final NavigableSet<RetryingCall<?>> line = new TreeSet<>(BY_AGE);
  private final NavigableSet<RetryingCall<?>> byPatience =
      new TreeSet<>(
          Comparator.<RetryingCall<?>>comparingLong(call -> call.waitsUntil).thenComparing(BY_AGE));
  private long alarmAt = NEVER;

  /** Completing it calls the alarm off. */
  private CompletableFuture<Boolean> alarmOff = new CompletableFuture<>();

  PerHostCallQueue(PoliteClientSettings settings) {
    this.settings = settings;
    this.budget = RetryBudget.of(settings.budget(), settings.clock());
  }

  /**
   * Sends the call when its turn comes. A new call that could not wait that long goes at once: the
   * hold may be about another path or user, which only the server can say.
   */
  void enter(RetryingCall<?> call, boolean isRetry) {
    Runnable step;
    synchronized (this) {
      long now = settings.clock().nanos();
      if (line.isEmpty()) {
        pace.rest(now);
      }
      long turn = pace.turnAt();
      if ((turn <= now && line.isEmpty())
          || (!isRetry && Math.max(turn, now + 1) > call.waitsUntil)) {
        long number = pace.send(now);
        step = () -> call.send(number);
      } else if (line.size() >= MAX_WAITING) {
        step = call::overflow;
      } else if (call.result.isDone()) {
        return;
      } else {
        call.held = true;
        line.add(call);
        byPatience.add(call);
        step = this::release;
      }
    }
    step.run();
  }

  void leave(RetryingCall<?> call) {
    synchronized (this) {
      if (!remove(call)) {
        return;
      }
    }
    release();
  }

  /** Tells the pace how a request ended, and whether calls wait. */
  void updatePacer(BiConsumer<PerHostRequestPacer, Boolean> update) {
    synchronized (this) {
      update.accept(pace, !line.isEmpty());
    }
    release();
  }

  private void release() {
    List<Runnable> steps = new ArrayList<>();
    synchronized (this) {
      long now = settings.clock().nanos();
      while (!line.isEmpty() && pace.turnAt() <= now) {
        RetryingCall<?> call = line.first();
        remove(call);
        long number = pace.send(now);
        steps.add(() -> call.send(number));
      }
      long hopeless = Math.max(now, pace.pausedUntil() - 1);
      while (!line.isEmpty() && byPatience.first().waitsUntil <= hopeless) {
        RetryingCall<?> call = byPatience.first();
        remove(call);
        steps.add(call::expire);
      }
      long at = line.isEmpty() ? NEVER : Math.min(pace.turnAt(), byPatience.first().waitsUntil);
      if (at != alarmAt) {
        CompletableFuture<Boolean> old = alarmOff;
        CompletableFuture<Boolean> off = new CompletableFuture<>();
        alarmAt = at;
        alarmOff = off;
        steps.add(() -> old.complete(true));
        if (at != NEVER) {
          steps.add(() -> settings.at(at, off, this::ring));
        }
      }
    }
    steps.forEach(Runnable::run);
  }

  private void ring() {
    synchronized (this) {
      alarmAt = -1;
    }
    release();
  }

  private boolean remove(RetryingCall<?> call) {
    byPatience.remove(call);
    return line.remove(call);
  }
}
