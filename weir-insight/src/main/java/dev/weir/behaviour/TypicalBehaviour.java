package dev.weir.behaviour;

import java.util.Collection;
import java.util.function.ToDoubleFunction;

/**
 * What is typical of some clients. These are medians, which a minority cannot move far.
 *
 * @param busy a volume that few of them pass
 */
record TypicalBehaviour(
    double busy, double focus, double narrowness, double spread, double regularity, double errors) {
  /** With too few clients to go by: a person with a browser. */
  static final TypicalBehaviour ASSUMED = new TypicalBehaviour(60, 0.5, 0.6, 0.5, 0.5, 0);

  static final int LEAST_CLIENTS = 20;

  private static final double LEAST_BUSY = 30;
  private static final double DEVIATIONS_TO_BUSY = 3;

  static TypicalBehaviour of(Collection<ClientFeatures> clients) {
    double middle = median(clients, features -> StrictMath.log(features.volume()));
    double deviation =
        median(clients, features -> Math.abs(StrictMath.log(features.volume()) - middle));
    double busy = StrictMath.exp(middle + Math.max(DEVIATIONS_TO_BUSY * deviation, 1));
    return new TypicalBehaviour(
        Math.max(LEAST_BUSY, busy),
        median(clients, ClientFeatures::focus),
        median(clients, ClientFeatures::narrowness),
        median(clients, ClientFeatures::spread),
        median(clients, ClientFeatures::regularity),
        median(clients, ClientFeatures::errors));
  }

  static <T> double median(Collection<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).sorted().toArray()[items.size() / 2];
  }
}
