package dev.weir.limit;

import dev.weir.time.Clock;
import java.io.IOException;
import java.time.ZoneId;

/**
 * Numbers the windows of the wall clock in one time zone. Numbers only go up.
 *
 * <p>When the wall clock steps back, the open window stays open until the first boundary after it
 * would have ended anyway. No window's permits are issued twice, and a clock that was a year ahead
 * does not freeze the limit for a year.
 */
final class WallClockWindows {
  /**
   * The open window.
   *
   * @param seenAt when it was worked out, in monotonic microseconds
   * @param seenMillis the wall time at that moment
   */
  private record OpenWindow(long number, long seenAt, long seenMillis, long endMillis) {}

  private final WindowBoundaries boundaries;
  private final Clock clock;
  private volatile OpenWindow open =
      new OpenWindow(0, Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);

  WallClockWindows(Period period, ZoneId zone, Clock clock) {
    this.boundaries = new WindowBoundaries(period, zone);
    this.clock = clock;
  }

  long numberAt(long now) {
    OpenWindow window = open;
    return isStale(window, now) ? renew(now).number : window.number;
  }

  /** Microseconds until a window ends; the least there is if another thread has seen it end. */
  long timeLeft(long number, long now) {
    OpenWindow window = open;
    long millis = window.endMillis - wallMillis(Math.max(now, window.seenAt));
    return window.number == number ? Math.max(1, millis * 1000) : 1;
  }

  void save(Varints.VarintWriter out, long now) {
    OpenWindow window = renew(now);
    out.add(window.number);
    out.add(wallMillis(now));
    out.add(window.endMillis);
  }

  /** As if no time had passed but what the wall clock shows, in either direction. */
  void restore(Varints.VarintReader in, long now) throws IOException {
    open = new OpenWindow(in.next(), now, in.next(), in.next());
  }

  private boolean isStale(OpenWindow window, long now) {
    long wall = wallMillis(now);
    return now >= window.seenAt && (wall >= window.endMillis || wall < window.seenMillis);
  }

  private synchronized OpenWindow renew(long now) {
    OpenWindow window = open;
    if (isStale(window, now)) {
      long wall = wallMillis(now);
      if (wall >= window.endMillis) {
        open = new OpenWindow(window.number + 1, now, wall, boundaries.after(wall));
      } else {
        long withoutStep = window.seenMillis + (now - window.seenAt + 999) / 1000;
        long left = Math.max(0, window.endMillis - 1 - withoutStep);
        open = new OpenWindow(window.number, now, wall, boundaries.after(wall + left));
      }
    }
    return open;
  }

  private long wallMillis(long now) {
    return clock.epochMillisAt(now * 1000);
  }
}
