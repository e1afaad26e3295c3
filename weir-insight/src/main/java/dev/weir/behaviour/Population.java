package dev.weir.behaviour;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whom a caller is compared with. That is everybody, unless it belongs to a crowd which does one
 * thing and is there most of the time, such as an app that polls: then it is that crowd.
 */
final class Population {
  private static final double USUAL_SHARE_OF_TIME = 0.6;

  private static final int HANDFUL = 5;
  private static final int MANY = 100;

  private final Norms everybody;
  private final Map<String, Norms> crowds = new HashMap<>();

  /** The sample holds each caller once, from the time between the two moments. */
  Population(Collection<Traits> sample, long fromMillis, long toMillis) {
    // Abusers may be many in a small sample, and nearly all of them are focused or failing.
    List<Traits> plain = sample.stream().filter(t -> !t.isFocused() && !t.isFailing()).toList();
    if (plain.size() >= Norms.LEAST_CALLERS) {
      everybody = Norms.of(plain);
    } else {
      everybody = sample.size() >= MANY ? Norms.of(sample) : Norms.ASSUMED;
    }
    sample.stream()
        .filter(traits -> traits.isFocused() && !traits.isFailing())
        .collect(groupingBy(Traits::action))
        .forEach(
            (action, crowd) -> {
              if (isCrowd(crowd)
                  && new Runs(crowd).coveredMillis(fromMillis)
                      >= USUAL_SHARE_OF_TIME * (toMillis - fromMillis)) {
                crowds.put(action, Norms.of(crowd));
              }
            });
  }

  /** A handful are enough if they are quiet; a handful of heavy callers may be an attack. */
  private static boolean isCrowd(List<Traits> callers) {
    boolean isQuiet = Norms.median(callers, Traits::volume) < Norms.ASSUMED.busy() / 2;
    return callers.size() >= (isQuiet ? HANDFUL : Norms.LEAST_CALLERS);
  }

  boolean isAssumed() {
    return everybody.equals(Norms.ASSUMED);
  }

  Oddity compare(Traits traits) {
    Norms crowd = traits.isFocused() ? crowds.get(traits.action()) : null;
    return new Oddity(traits, crowd == null ? everybody : crowd);
  }
}
