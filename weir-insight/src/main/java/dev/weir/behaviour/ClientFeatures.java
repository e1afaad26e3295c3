package dev.weir.behaviour;

/**
 * How one client was behaving at one moment. Each figure weighs a request by its age, and each
 * share runs from 0 to 1.
 *
 * @param volume about the requests of the last five minutes
 * @param habit the volume that it has shown itself to have as a rule
 * @param action its commonest method and shape of path
 * @param focus the share of its requests that are that action
 * @param narrowness the share that are its few commonest actions
 * @param spread the share that went to a path which it had not just asked for
 * @param regularity 1 for even gaps between requests, and about a half for random ones
 * @param errors the share that were answered with a 4xx
 * @param run the run of requests that this moment is part of
 */
record ClientFeatures(
    double volume,
    double habit,
    String action,
    double focus,
    double narrowness,
    double spread,
    double regularity,
    double errors,
    ClientSession run) {

  /** Under this volume, the other traits are mostly chance. */
  static final double LEAST_VOLUME = 6;

  /** Whether the client mostly does one thing. */
  boolean isFocused() {
    return focus >= 0.7;
  }

  boolean isFailing() {
    return errors >= 0.5;
  }

  /** The volume that is beyond its habit. A client is judged where this is highest. */
  double surplus() {
    return surplus(volume, habit);
  }

  static double surplus(double volume, double habit) {
    return volume - 0.9 * habit;
  }
}
