package dev.weir.gateway.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class TimerWheelTest {
  @Test
  void eachDeadlineFiresOnceNeverEarlyAndWithinATick() {
    Random random = new Random(7);
    TimerWheel wheel = new TimerWheel(0, Assertions::fail);
    long[] now = {0};
    long[] due = new long[200];
    Arrays.fill(due, Deadline.NEVER);
    int[] fired = {0};
    List<Deadline> deadlines = new ArrayList<>();
    for (int i = 0; i < due.length; i++) {
      int own = i;
      deadlines.add(
          new Deadline(
              wheel,
              () -> {
                assertThat(due[own]).isLessThanOrEqualTo(now[0]);
                due[own] = Deadline.NEVER;
                fired[0]++;
              }));
    }
    for (int step = 0; step < 50_000; step++) {
      int i = random.nextInt(due.length);
      due[i] = Deadline.NEVER;
      switch (random.nextInt(6)) {
        case 0 -> deadlines.get(i).suspend();
        case 1 -> deadlines.get(i).cancel();
        default -> {
          due[i] = now[0] + random.nextLong(1L << random.nextInt(20, 38));
          deadlines.get(i).set(due[i]);
        }
      }
      now[0] += random.nextLong(step % 1000 == 0 ? 1L << 37 : 1L << 26);
      wheel.sweep(now[0]);
      assertThat(Arrays.stream(due).min().orElseThrow())
          .isGreaterThan(now[0] - TimerWheel.TICK_NANOS);
    }
    assertThat(fired[0]).isGreaterThan(10_000);
  }
}
