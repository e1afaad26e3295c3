package dev.weir.behaviour;

import java.util.EnumSet;
import java.util.Set;

/**
 * How far one client is from its peers. Volume alone must be far beyond a busy client's, since an
 * office behind one address is that too; each quirk, and company, lowers the volume that it takes.
 */
final class AnomalyScore {
  /** This many clients with the same quirks are a group at full strength. */
  static final int CROWD = 10;

  static final double PLAIN_TIMES_HABIT = 10;

  private static final double DOUBLINGS_TO_SUSPECT = 3;
  private static final double DOUBLINGS_FOR_COMPANY = 1;

  /** A person who has forgotten a password stays under this volume; in a crowd it is halved. */
  private static final double LEAST_SUSPECT_VOLUME = 28;

  private static final double DEVIATION_TIMES_HABIT = 2;

  /** Clients of the same kind do the same thing in the same odd ways. */
  record AnomalySignature(String action, Set<AnomalyKind> deviations) {}

  final ClientFeatures features;
  final TypicalBehaviour norms;
  final Set<AnomalyKind> deviations = EnumSet.noneOf(AnomalyKind.class);
  private double doublings;

  AnomalyScore(ClientFeatures features, TypicalBehaviour norms) {
    this.features = features;
    this.norms = norms;
    for (AnomalyKind deviation : AnomalyKind.values()) {
      double strength = deviation.strength(features, norms);
      doublings += strength * deviation.doublings;
      if (strength >= 0.5) {
        deviations.add(deviation);
      }
    }
    if (deviations.contains(AnomalyKind.ONE_ACTION)) {
      deviations.remove(AnomalyKind.FEW_ACTIONS);
    }
  }

  /** Whether it is odd enough for others of its {@link #kind} to be no coincidence. */
  boolean canHaveCompany() {
    return deviations.contains(AnomalyKind.ONE_ACTION)
        || deviations.contains(AnomalyKind.FEW_ACTIONS)
        || deviations.contains(AnomalyKind.ERRORS)
        || deviations.contains(AnomalyKind.CLOCKWORK);
  }

  AnomalySignature kind() {
    Set<AnomalyKind> telling =
        EnumSet.of(AnomalyKind.ONE_ACTION, AnomalyKind.FEW_ACTIONS, AnomalyKind.ERRORS);
    telling.retainAll(deviations);
    return new AnomalySignature(
        deviations.contains(AnomalyKind.ONE_ACTION) ? features.action() : "", telling);
  }

  /**
   * Its volume over the volume that would make it a suspect, whatever its habit.
   *
   * @param alike the clients of its kind, itself included
   */
  double score(int alike) {
    double company = DOUBLINGS_FOR_COMPANY * Math.min(1, (alike - 1.0) / (CROWD - 1));
    double needed = norms.busy() * StrictMath.pow(2, DOUBLINGS_TO_SUSPECT - doublings);
    return features.volume() * StrictMath.pow(2, company) / Math.max(LEAST_SUSPECT_VOLUME, needed);
  }

  /** Whether it has long been calling about as much, and getting good answers. */
  boolean isHabitual() {
    double times = canHaveCompany() ? DEVIATION_TIMES_HABIT : PLAIN_TIMES_HABIT;
    return features.volume() <= times * features.habit();
  }

  boolean isSuspect(int alike) {
    return score(alike) >= 1 && !isHabitual();
  }
}
