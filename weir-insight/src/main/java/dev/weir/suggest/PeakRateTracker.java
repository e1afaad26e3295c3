package dev.weir.suggest;

import java.util.Arrays;

/** The most that one client did in any 60 and any 3,600 seconds in a row. */
final class PeakRateTracker {
  /** For each second with a request, that second and the count before it, as two ints. */
  private int[] marks = new int[2];

  private int end;
  private int minuteStart;
  private int hourStart;
  private int count;
  private int minutePeak;
  private int hourPeak;

  /** Seconds never go back. */
  void add(int second) {
    if (end == 0 || marks[end - 2] != second) {
      if (end == marks.length) {
        end -= hourStart;
        minuteStart -= hourStart;
        marks = Arrays.copyOfRange(marks, hourStart, hourStart + 2 * end);
        hourStart = 0;
      }
      marks[end++] = second;
      marks[end++] = count;
      minuteStart = after(minuteStart, second - SuggestedPeriod.MINUTE.seconds);
      hourStart = after(hourStart, second - SuggestedPeriod.HOUR.seconds);
    }
    count++;
    minutePeak = Math.max(minutePeak, count - marks[minuteStart + 1]);
    hourPeak = Math.max(hourPeak, count - marks[hourStart + 1]);
  }

  private int after(int start, int second) {
    int at = start;
    while (marks[at] <= second) {
      at += 2;
    }
    return at;
  }

  int count() {
    return count;
  }

  int peak(SuggestedPeriod period) {
    return period == SuggestedPeriod.MINUTE ? minutePeak : hourPeak;
  }
}
