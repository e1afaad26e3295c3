package dev.weir.tune;

import java.util.BitSet;

/** What a policy did to some stretches. Routes are known by their place in the policy. */
final class TuningScore {
  private final TuningCostWeights weights;
  private final double[] costByRoute;
  long ordinary;
  long ordinaryRefused;
  long ordinaryHeld;
  long abuse;
  long abuseAdmitted;
  long overload;

  TuningScore(TuningCostWeights weights, int routes) {
    this.weights = weights;
    this.costByRoute = new double[routes];
  }

  void add(int route, boolean abusive, boolean admitted, boolean held) {
    if (abusive) {
      abuse++;
      abuseAdmitted += admitted ? 1 : 0;
      costByRoute[route] += admitted ? weights.abuse() : 0;
      return;
    }
    ordinary++;
    if (!admitted) {
      ordinaryRefused++;
      costByRoute[route] += weights.refusal();
    } else if (held) {
      ordinaryHeld++;
      costByRoute[route] += weights.refusal() * TuningCostWeights.HELD_SHARE;
    }
  }

  double cost() {
    return weights.refusal() * (ordinaryRefused + ordinaryHeld * TuningCostWeights.HELD_SHARE)
        + weights.abuse() * abuseAdmitted
        + weights.overload() * overload;
  }

  /** The part of the cost that a limit on these routes answers for. Overload is everyone's. */
  double costOn(BitSet routes) {
    double cost = weights.overload() * overload;
    for (int route = routes.nextSetBit(0); route >= 0; route = routes.nextSetBit(route + 1)) {
      cost += costByRoute[route];
    }
    return cost;
  }
}
