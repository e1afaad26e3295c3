package dev.weir.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulatedSchedulerTest {
  private final SimulatedScheduler scheduler = new SimulatedScheduler();
  private final List<String> ran = new ArrayList<>();

  private Scheduler.ScheduledTask at(long nanos, String name) {
    return scheduler.schedule(() -> ran.add(name + "@" + scheduler.nanos()), nanos);
  }

  @Test
  void stepsRunAtTheirOwnTimesWithTiesInTheOrderGiven() {
    at(30, "late");
    at(10, "first");
    at(10, "second");
    at(15, "cancelled").cancel();
    scheduler.runUntil(20);
    assertThat(ran).containsExactly("first@10", "second@10");
    at(5, "overdue");
    scheduler.drain();
    assertThat(ran).endsWith("overdue@20", "late@30");
  }

  @Test
  void cancelledStepsDoNotPileUp() {
    at(1, "kept");
    for (int i = 0; i < 1000; i++) {
      Scheduler.ScheduledTask alarm = at(2, "cancelled");
      alarm.cancel();
      alarm.cancel();
      assertThat(scheduler.size()).isLessThanOrEqualTo(2);
    }
    scheduler.drain();
    assertThat(ran).containsExactly("kept@1");
  }
}
