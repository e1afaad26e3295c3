package dev.weir.bench.overload;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Supplier;

/** Workers behind a queue with no bound. It goes on with calls that the gateway has given up. */
final class Backend {
  private record Job(Call call, Runnable answer) {}

  private static final double ERROR_SECONDS = 0.0005;

  private final Timeline time;
  private final Supplier<Scenario.World> world;
  private final Queue<Job> queue = new ArrayDeque<>();
  private int busy;

  Backend(Timeline time, Supplier<Scenario.World> world) {
    this.time = time;
    this.world = world;
  }

  void take(Call call, Runnable answer) {
    if (call.fails()) {
      time.after(ERROR_SECONDS, answer);
    } else if (!world.get().hung) {
      queue.add(new Job(call, answer));
      startJobs();
    }
  }

  private void startJobs() {
    Scenario.World now = world.get();
    while (busy < now.workers && !queue.isEmpty()) {
      Job job = queue.remove();
      busy++;
      double slowing = 1 + now.thrashing * queue.size() / now.workers;
      time.after(
          job.call.workSeconds() * slowing,
          () -> {
            busy--;
            startJobs();
            job.answer.run();
          });
    }
  }
}
