package dev.weir.bench.overload;

/**
 * The callers and the backend in one second of a scenario. By default, 20 workers take 50 ms for a
 * call, so the capacity is 400 calls a second.
 */
final class ScenarioState {
  /** Most scenarios start with this long at half load. */
  static final int CALM_SECONDS = 20;

  static final double QUICK_SECONDS = 0.001;

  final int second;
  int workers = 20;
  double meanSeconds = 0.05;

  /** Of the logarithm of a call's time. */
  double spread = 0.5;

  /** Calls a second. */
  double demand = 200;

  /** The share of calls that take 1 ms, and whether they have a route of their own. */
  double quickShare;

  boolean quickRoute;
  double errorShare;
  boolean hung;

  /** Whether all calls run at once and share the workers, as threads share processors. */
  boolean shared;

  /** How long the backend stands still at the start of this second. */
  double pauseSeconds;

  /** How much slower all calls get for each set of workers' worth of calls that waits. */
  double thrashing;

  ScenarioState(int second) {
    this.second = second;
  }

  boolean during(int from, int to) {
    return second >= from && second < to;
  }

  double capacity() {
    double mean = quickShare * QUICK_SECONDS + (1 - quickShare) * meanSeconds;
    return workers / mean / (1 - errorShare);
  }

  void load(double times) {
    demand = capacity() * (second < CALM_SECONDS ? 0.5 : times);
  }
}
