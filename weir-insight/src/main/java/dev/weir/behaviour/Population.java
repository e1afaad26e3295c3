package dev.weir.behaviour;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whom a caller is compared with. That is everybody, unless it belongs to a crowd which does one
 * thing and is there most of the time, such as an app that polls: then it is that crowd.
 */
final class Population {
  private static final double USUAL_SHARE_OF_TIME = 0.6;

  private final Norms everybody;
  private final Map<String, Norms> crowds = new HashMap<>();

  /** The sample holds each caller once, from the time between the two moments. */
  Population(Collection<Traits> sample, long fromMillis, long toMillis) {
    everybody = Norms.of(sample);
    sample.stream()
        .filter(traits -> traits.isFocused() && traits.errors() < 0.5)
        .collect(groupingBy(Traits::action))
        .forEach(
            (action, crowd) -> {
              if (crowd.size() >= Norms.LEAST_CALLERS
                  && covered(crowd, fromMillis) >= USUAL_SHARE_OF_TIME * (toMillis - fromMillis)) {
                crowds.put(action, Norms.of(crowd));
              }
            });
  }

  /** The time during which any of them was calling. */
  private static long covered(List<Traits> crowd, long fromMillis) {
    List<Run> runs =
        crowd.stream().map(Traits::run).sorted(Comparator.comparing(r -> r.startMillis)).toList();
    long covered = 0;
    long until = fromMillis;
    for (Run run : runs) {
      covered += Math.max(0, run.endMillis - Math.max(until, run.startMillis));
      until = Math.max(until, run.endMillis);
    }
    return covered;
  }

  Oddity compare(Traits traits) {
    Norms crowd = traits.isFocused() ? crowds.get(traits.action()) : null;
    return new Oddity(traits, crowd == null ? everybody : crowd);
  }
}
