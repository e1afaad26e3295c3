package dev.weir.behaviour;

/** A way to differ from ordinary clients, other than by volume. */
enum AnomalyKind {
  ONE_ACTION(0.75, 0.6, 0.95),
  FEW_ACTIONS(1.25, 0.7, 0.97),
  ONE_PATH(1, 0.6, 0.9),
  EVER_NEW_PATHS(0.5, 0.6, 0.95),
  CLOCKWORK(1.5, 0.3, 0.7),
  ERRORS(3, 0.25, 0.7);

  /** With less room than this beyond the typical client, the extreme is itself typical. */
  private static final double LEAST_ROOM = 0.25;

  /** The regularity of requests that come at random. */
  private static final double RANDOM = 0.5;

  /** At full strength it counts as this many doublings of the client's volume. */
  final double doublings;

  private final double from;
  private final double to;

  AnomalyKind(double doublings, double from, double to) {
    this.doublings = doublings;
    this.from = from;
    this.to = to;
  }

  /** From 0 to 1, by how much of the way the client is from the typical one to the extreme. */
  double strength(ClientFeatures features, TypicalBehaviour norms) {
    double way =
        switch (this) {
          case ONE_ACTION -> way(features.focus(), norms.focus());
          case FEW_ACTIONS -> way(features.narrowness(), norms.narrowness());
          case ONE_PATH -> way(1 - features.spread(), 1 - norms.spread());
          case EVER_NEW_PATHS -> way(features.spread(), norms.spread());
          case CLOCKWORK -> way(features.regularity(), Math.max(RANDOM, norms.regularity()));
          case ERRORS -> way(features.errors(), norms.errors());
        };
    return Math.max(0, Math.min(1, (way - from) / (to - from)));
  }

  private static double way(double share, double typical) {
    return (share - typical) / Math.max(LEAST_ROOM, 1 - typical);
  }
}
