package dev.weir.tune;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Tries each point of a grid, evenly spaced on a log scale, on all that there is to learn from.
 * Where the budget allows no useful grid over all dials at once, each limit in turn gets its own.
 */
final class GridSearchTuner {
  private static final int USEFUL_POINTS = 5;

  /** More than there are round numbers in a dial's range. */
  private static final int MOST_POINTS = 1000;

  private final TuningEnvironment arena;
  private long trialsLeft;
  private long[] best;
  private double bestCost = Double.POSITIVE_INFINITY;

  private GridSearchTuner(TuningEnvironment arena, long trials) {
    this.arena = arena;
    this.trialsLeft = trials;
    this.best = TunableParameter.given(arena.parameters);
  }

  /** The best setting that it finds, after simulating at most {@code budget} requests. */
  static long[] search(TuningEnvironment arena, long budget) {
    GridSearchTuner grid = new GridSearchTuner(arena, budget / LogSlice.requests(arena.learning));
    grid.tryOut(grid.best);
    List<Integer> all = IntStream.range(0, arena.parameters.size()).boxed().toList();
    Collection<List<Integer>> groups =
        points(grid.trialsLeft, all.size()) >= USEFUL_POINTS ? List.of(all) : grid.byLimit(all);
    int groupsLeft = groups.size();
    for (List<Integer> group : groups) {
      int points = points(grid.trialsLeft / groupsLeft--, group.size());
      grid.sweep(grid.best.clone(), group, Math.max(1, points));
    }
    return grid.best;
  }

  private Collection<List<Integer>> byLimit(List<Integer> parameters) {
    Map<List<String>, List<Integer>> groups = new LinkedHashMap<>();
    parameters.forEach(
        d ->
            groups
                .computeIfAbsent(arena.parameters.get(d).limits(), key -> new ArrayList<>())
                .add(d));
    return groups.values();
  }

  /** The most points on each of so many dials that these trials pay for. */
  private static int points(long trials, int parameters) {
    int points = 0;
    while (points < MOST_POINTS && StrictMath.pow(points + 1, parameters) <= trials) {
      points++;
    }
    return points;
  }

  private void sweep(long[] setting, List<Integer> parameters, int points) {
    if (parameters.isEmpty()) {
      tryOut(setting);
      return;
    }
    TunableParameter parameter = arena.parameters.get(parameters.get(0));
    double from = parameter.turnOf(parameter.least());
    double width = (parameter.turnOf(parameter.most()) - from) / points;
    for (long value :
        IntStream.range(0, points)
            .mapToLong(point -> parameter.at(from + width * (point + 0.5)))
            .distinct()
            .toArray()) {
      setting[parameters.get(0)] = value;
      sweep(setting, parameters.subList(1, parameters.size()), points);
    }
  }

  private void tryOut(long[] setting) {
    if (trialsLeft > 0) {
      trialsLeft--;
      double cost = arena.cost(setting);
      if (cost < bestCost) {
        bestCost = cost;
        best = setting.clone();
      }
    }
  }
}
