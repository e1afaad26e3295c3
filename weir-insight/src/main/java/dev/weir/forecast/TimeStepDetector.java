package dev.weir.forecast;

import dev.weir.report.ReportValueFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Finds the regular step behind rows that may be unsorted, repeated, missing or a little late. */
final class TimeStepDetector {
  static final int MOST_STEPS = 600_000;

  /** The share of rows that may fall between steps, or disagree with another row of their step. */
  private static final double STRAY_SHARE = 0.1;

  private static final int MOST_STEPS_FOR_A_VALUE = 10;

  /** A value, its time, and where the time was written. */
  record TimedValue(long millis, double value, CsvCell time) {}

  private final List<TimedValue> points;
  private final long step;
  private final long start;

  private TimeStepDetector(List<TimedValue> points, long step) {
    this.points = points;
    this.step = step;
    long first = points.get(0).millis;
    double late =
        new RobustStatistics(points.stream().mapToDouble(p -> offset(p, first, step)).toArray())
            .median();
    start = first + Math.round(late);
  }

  /** What was done to the rows, beyond sorting them, is told to {@code notes}. */
  static TimeSeries place(List<TimedValue> unsorted, Consumer<String> notes)
      throws SeriesException {
    List<TimedValue> points = new ArrayList<>(unsorted);
    points.sort(
        Comparator.comparingLong(TimedValue::millis).thenComparingDouble(TimedValue::value));
    long[] intervals =
        IntStream.range(1, points.size())
            .mapToLong(i -> points.get(i).millis - points.get(i - 1).millis)
            .filter(interval -> interval > 0)
            .sorted()
            .toArray();
    if (intervals.length == 0) {
      throw points.get(0).time.problem("is the only time that has a value. A series needs more.");
    }
    List<TimeStepDetector> grids =
        steps(intervals).mapToObj(step -> new TimeStepDetector(points, step)).toList();
    for (TimeStepDetector grid : grids) {
      if (grid.strays().size() <= STRAY_SHARE * points.size()) {
        return grid.series(notes);
      }
    }
    TimeStepDetector roundest = grids.get(0);
    throw roundest
        .strays()
        .get(0)
        .time
        .problem(
            "is one of many times that keep to no regular step (the likeliest is %s). Give one row for each step, such as a count for every 5 minutes."
                .formatted(TimeSeriesFormatter.duration(roundest.step)));
  }

  /** The likely steps, roundest first. */
  private static LongStream steps(long[] intervals) {
    // Gaps only lengthen intervals, so one of the shorter ones is about a step.
    long rough = intervals[intervals.length / 4];
    long[] single =
        Arrays.stream(intervals).filter(i -> i > rough / 2 && i < rough * 1.75).toArray();
    double mean = Arrays.stream(single).average().orElseThrow();
    LongStream round =
        LongStream.of(3_600_000, 60_000, 1000)
            .map(unit -> Math.round(mean / unit) * unit)
            .filter(step -> Math.abs(step - mean) < 0.03 * mean);
    return LongStream.concat(round, LongStream.of(single[single.length / 2], Math.round(mean)))
        .distinct();
  }

  /** How long after its nearest step a point is. */
  private static long offset(TimedValue point, long start, long step) {
    return Math.floorMod(point.millis - start + step / 2, step) - step / 2;
  }

  private List<TimedValue> strays() {
    return points.stream().filter(p -> Math.abs(offset(p, start, step)) > step / 3).toList();
  }

  private long index(TimedValue point) {
    return (point.millis - offset(point, start, step) - start) / step;
  }

  private TimeSeries series(Consumer<String> notes) throws SeriesException {
    long first = index(points.get(0));
    double[] values = new double[size(index(points.get(points.size() - 1)) - first + 1)];
    Arrays.fill(values, Double.NaN);
    List<CsvCell> disputed = new ArrayList<>();
    int from = 0;
    for (int to = 1; to <= points.size(); to++) {
      if (to == points.size() || index(points.get(to)) != index(points.get(from))) {
        double[] distinct =
            points.subList(from, to).stream().mapToDouble(TimedValue::value).distinct().toArray();
        values[(int) (index(points.get(from)) - first)] =
            Arrays.stream(distinct).sum() / distinct.length;
        if (distinct.length > 1) {
          disputed.add(points.get(from).time);
        }
        from = to;
      }
    }
    TimeSeries series = new TimeSeries(start + first * step, step, values);
    if (disputed.size() > Math.max(1, STRAY_SHARE * series.known())) {
      throw disputed
          .get(0)
          .problem(
              "is one of %s times with several different values. Give one series, with one row for each step."
                  .formatted(TimeSeriesFormatter.number(disputed.size())));
    }
    if (!disputed.isEmpty()) {
      notes.accept(
          "Where rows of one step differ, their mean is used: %s, first on line %s. If clocks went back there, name the time zone."
              .formatted(
                  ReportValueFormatter.count(disputed.size(), "step"), disputed.get(0).line()));
    }
    return series;
  }

  private int size(long steps) throws SeriesException {
    if (steps > MOST_STEPS_FOR_A_VALUE * (long) points.size() || steps > MOST_STEPS) {
      int after =
          IntStream.range(1, points.size())
              .boxed()
              .max(Comparator.comparingLong(i -> points.get(i).millis - points.get(i - 1).millis))
              .orElseThrow();
      TimedValue before = points.get(after - 1);
      throw points
          .get(after)
          .time
          .problem(
              "comes %s after line %s, and the series would have %s steps of %s. It may have %s, and a tenth of them need a value."
                  .formatted(
                      TimeSeriesFormatter.duration(points.get(after).millis - before.millis),
                      before.time.line(),
                      TimeSeriesFormatter.number((double) steps),
                      TimeSeriesFormatter.duration(step),
                      TimeSeriesFormatter.number(MOST_STEPS)));
    }
    return (int) steps;
  }
}
