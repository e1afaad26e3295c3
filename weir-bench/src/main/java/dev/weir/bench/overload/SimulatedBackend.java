package dev.weir.bench.overload;

import dev.weir.schedule.Scheduler;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Workers behind a queue with no bound, or processors that all calls share. It goes on with calls
 * that the gateway has given up.
 */
final class SimulatedBackend {
  private record QueuedJob(SimulatedCall call, Runnable answer) {}

  private record RunningJob(double doneAtProgress, Runnable answer) {}

  private static final double ERROR_SECONDS = 0.0005;

  private final SimulationClock time;
  private final Queue<QueuedJob> queue = new ArrayDeque<>();
  private final Queue<RunningJob> running =
      new PriorityQueue<>(Comparator.comparingDouble(RunningJob::doneAtProgress));
  private ScenarioState world;
  private boolean paused;
  private Scheduler.@Nullable ScheduledTask nextEnd;

  /** All running calls advance at one speed, so one sum holds the seconds of work each has had. */
  private double progress;

  private double progressAt;
  private double speed;

  SimulatedBackend(SimulationClock time, ScenarioState world) {
    this.time = time;
    this.world = world;
  }

  void enter(ScenarioState world) {
    this.world = world;
    if (world.pauseSeconds > 0) {
      setPaused(true);
      time.after(world.pauseSeconds, () -> setPaused(false));
    }
  }

  void take(SimulatedCall call, Runnable answer) {
    if (call.fails()) {
      time.after(ERROR_SECONDS, answer);
    } else if (!world.hung) {
      queue.add(new QueuedJob(call, answer));
      plan();
    }
  }

  private void setPaused(boolean paused) {
    this.paused = paused;
    plan();
  }

  private void plan() {
    progress += speed * (time.seconds() - progressAt);
    progressAt = time.seconds();
    while (!queue.isEmpty() && (world.shared || running.size() < world.workers)) {
      QueuedJob job = queue.remove();
      double slowing = 1 + world.thrashing * queue.size() / world.workers;
      running.add(new RunningJob(progress + job.call.workSeconds() * slowing, job.answer));
    }
    double share = world.shared ? (double) world.workers / running.size() : 1;
    speed = paused ? 0 : Math.min(1, share);
    if (nextEnd != null) {
      nextEnd.cancel();
    }
    if (speed > 0 && !running.isEmpty()) {
      nextEnd = time.after((running.element().doneAtProgress - progress) / speed, this::endFirst);
    }
  }

  private void endFirst() {
    RunningJob done = running.remove();
    plan();
    done.answer.run();
  }
}
