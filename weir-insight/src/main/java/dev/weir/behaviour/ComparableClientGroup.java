package dev.weir.behaviour;

import static java.util.stream.Collectors.groupingBy;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Whom a client is compared with. That is everybody, unless it belongs to a crowd which does one
 * thing and is there most of the time, such as an app that polls: then it is that crowd.
 */
final class ComparableClientGroup {
  private static final double USUAL_SHARE_OF_TIME = 0.6;

  private static final int HANDFUL = 5;
  private static final int MANY = 100;

  private final TypicalBehaviour everybody;
  private final Map<String, TypicalBehaviour> crowds = new HashMap<>();

  /** The sample holds each client once, from the time between the two moments. */
  ComparableClientGroup(Collection<ClientFeatures> sample, long fromMillis, long toMillis) {
    // Abusers may be many in a small sample, and nearly all of them are focused or failing.
    List<ClientFeatures> plain =
        sample.stream().filter(t -> !t.isFocused() && !t.isFailing()).toList();
    if (plain.size() >= TypicalBehaviour.LEAST_CLIENTS) {
      everybody = TypicalBehaviour.of(plain);
    } else {
      everybody = sample.size() >= MANY ? TypicalBehaviour.of(sample) : TypicalBehaviour.ASSUMED;
    }
    sample.stream()
        .filter(features -> features.isFocused() && !features.isFailing())
        .collect(groupingBy(ClientFeatures::action))
        .forEach(
            (action, crowd) -> {
              if (isCrowd(crowd)
                  && new ConcurrentClientActivity(crowd).coveredMillis(fromMillis)
                      >= USUAL_SHARE_OF_TIME * (toMillis - fromMillis)) {
                crowds.put(action, TypicalBehaviour.of(crowd));
              }
            });
  }

  /** A handful are enough if they are quiet; a handful of heavy clients may be an attack. */
  private static boolean isCrowd(List<ClientFeatures> clients) {
    boolean isQuiet =
        TypicalBehaviour.median(clients, ClientFeatures::volume)
            < TypicalBehaviour.ASSUMED.busy() / 2;
    return clients.size() >= (isQuiet ? HANDFUL : TypicalBehaviour.LEAST_CLIENTS);
  }

  boolean isAssumed() {
    return everybody.equals(TypicalBehaviour.ASSUMED);
  }

  AnomalyScore compare(ClientFeatures features) {
    TypicalBehaviour crowd = features.isFocused() ? crowds.get(features.action()) : null;
    return new AnomalyScore(features, crowd == null ? everybody : crowd);
  }
}
