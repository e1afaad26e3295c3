package dev.weir.bench;

/**
 * One run of peak load.
 *
 * @param refused answers with a status of 400 or more
 * @param broken connections that failed or timed out
 */
record LoadResult(long requests, long micros, long p99Micros, long refused, long broken) {
  double perSecond() {
    return requests * 1e6 / micros;
  }

  /** Whether this is what the work calls for. A flood's keys each get a permit a minute. */
  boolean fits(Workload work) {
    long mayPass = Workload.KEYS * (1 + micros / 60_000_000);
    boolean statuses = work.flood() ? refused > 0 && requests - refused <= mayPass : refused == 0;
    return requests > 0 && broken == 0 && statuses;
  }
}
