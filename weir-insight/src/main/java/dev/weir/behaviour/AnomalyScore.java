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

  private static final double QUIRKY_TIMES_HABIT = 2;

  /** Clients of the same kind do the same thing in the same odd ways. */
  record AnomalySignature(String action, Set<AnomalyKind> quirks) {}

  final ClientFeatures traits;
  final TypicalBehaviour norms;
  final Set<AnomalyKind> quirks = EnumSet.noneOf(AnomalyKind.class);
  private double doublings;

  AnomalyScore(ClientFeatures traits, TypicalBehaviour norms) {
    this.traits = traits;
    this.norms = norms;
    for (AnomalyKind quirk : AnomalyKind.values()) {
      double strength = quirk.strength(traits, norms);
      doublings += strength * quirk.doublings;
      if (strength >= 0.5) {
        quirks.add(quirk);
      }
    }
    if (quirks.contains(AnomalyKind.ONE_ACTION)) {
      quirks.remove(AnomalyKind.FEW_ACTIONS);
    }
  }

  /** Whether it is odd enough for others of its {@link #kind} to be no coincidence. */
  boolean canHaveCompany() {
    return quirks.contains(AnomalyKind.ONE_ACTION)
        || quirks.contains(AnomalyKind.FEW_ACTIONS)
        || quirks.contains(AnomalyKind.ERRORS)
        || quirks.contains(AnomalyKind.CLOCKWORK);
  }

  AnomalySignature kind() {
    Set<AnomalyKind> telling =
        EnumSet.of(AnomalyKind.ONE_ACTION, AnomalyKind.FEW_ACTIONS, AnomalyKind.ERRORS);
    telling.retainAll(quirks);
    return new AnomalySignature(
        quirks.contains(AnomalyKind.ONE_ACTION) ? traits.action() : "", telling);
  }

  /**
   * Its volume over the volume that would make it a suspect, whatever its habit.
   *
   * @param alike the clients of its kind, itself included
   */
  double score(int alike) {
    double company = DOUBLINGS_FOR_COMPANY * Math.min(1, (alike - 1.0) / (CROWD - 1));
    double needed = norms.busy() * StrictMath.pow(2, DOUBLINGS_TO_SUSPECT - doublings);
    return traits.volume() * StrictMath.pow(2, company) / Math.max(LEAST_SUSPECT_VOLUME, needed);
  }

  /** Whether it has long been calling about as much, and getting good answers. */
  boolean isHabitual() {
    double times = canHaveCompany() ? QUIRKY_TIMES_HABIT : PLAIN_TIMES_HABIT;
    return traits.volume() <= times * traits.habit();
  }

  boolean isSuspect(int alike) {
    return score(alike) >= 1 && !isHabitual();
  }
}
