package dev.weir.scale.surge;

import java.util.Collection;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Whether the upstreams behind a limit are healthy, going by the calls since it was last asked. */
final class SurgeUpstreamHealthCheck {
  /** So many earlier calls count too, so that a quiet second is not evaluated on two or three. */
  private static final double REMEMBERED = 50;

  private static final double FAILED_SHARE = 0.05;
  private static final double LEAST_FAILURES = 5;
  private static final double LEAST_RESPONSES = 10;
  private static final double MAX_LATENCY_GROWTH = Math.log(2);

  // An upstream that hangs ends no call before its timeout, so its silence has to tell.
  private static final long LEAST_WITHOUT_RESPONSE = 50;
  private static final long SILENCE_NANOS = 5_000_000_000L;

  final LongAdder passed = new LongAdder();

  private double responses;
  private double failures;
  private double latencyGrowth;
  private long withoutResponse;
  private long silentSince;

  /** What is wrong, or null. {@code learning} is as for {@link RouteCallStats#read}. */
  @Nullable String check(Collection<RouteCallStats> routes, double learning, long now) {
    double kept = REMEMBERED / Math.max(REMEMBERED, responses + failures);
    responses *= kept;
    failures *= kept;
    latencyGrowth *= kept;
    String trouble = null;
    long ended = 0;
    for (RouteCallStats route : routes) {
      RouteCallStats.CallSummary reading = route.read(learning, now);
      responses += reading.responses();
      failures += reading.failures();
      latencyGrowth += reading.latencyGrowth();
      ended += reading.responses() + reading.failures();
      trouble = trouble == null ? reading.trouble() : trouble;
    }
    silentSince = ended > 0 || withoutResponse == 0 ? now : silentSince;
    long sent = passed.sumThenReset();
    withoutResponse = ended > 0 ? 0 : withoutResponse + sent;
    return trouble == null ? troubleOfCalls(now) : trouble;
  }

  private @Nullable String troubleOfCalls(long now) {
    double calls = responses + failures;
    if (failures >= LEAST_FAILURES && failures > FAILED_SHARE * calls) {
      return Math.round(100 * failures / calls) + "% of calls fail";
    }
    if (responses >= LEAST_RESPONSES && latencyGrowth > MAX_LATENCY_GROWTH * responses) {
      return "latency is over twice the usual";
    }
    boolean silent =
        withoutResponse >= LEAST_WITHOUT_RESPONSE && now - silentSince >= SILENCE_NANOS;
    return silent ? "the upstream has stopped responding" : null;
  }
}
