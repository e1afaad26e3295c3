package dev.weir.scale.surge;

import java.util.Collection;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Whether the upstreams behind a limit are well, judged on the calls since it was last asked. */
final class UpstreamHealthJudge {
  /** So many earlier calls count too, so that a quiet second is not judged on two or three. */
  private static final double REMEMBERED = 50;

  private static final double FAILED_SHARE = 0.05;
  private static final double LEAST_FAILURES = 5;
  private static final double LEAST_ANSWERS = 10;
  private static final double SWOLLEN = Math.log(2);

  // An upstream that hangs ends no call before its timeout, so its silence has to tell.
  private static final long LEAST_UNANSWERED = 50;
  private static final long SILENCE_NANOS = 5_000_000_000L;

  final LongAdder passed = new LongAdder();

  private double answers;
  private double failures;
  private double swelling;
  private long unanswered;
  private long silentSince;

  /** What is wrong, or null. {@code learning} is as for {@link RouteCallStats#read}. */
  @Nullable String check(Collection<RouteCallStats> routes, double learning, long now) {
    double kept = REMEMBERED / Math.max(REMEMBERED, answers + failures);
    answers *= kept;
    failures *= kept;
    swelling *= kept;
    String trouble = null;
    long ended = 0;
    for (RouteCallStats route : routes) {
      RouteCallStats.Reading reading = route.read(learning, now);
      answers += reading.answers();
      failures += reading.failures();
      swelling += reading.swelling();
      ended += reading.answers() + reading.failures();
      trouble = trouble == null ? reading.trouble() : trouble;
    }
    silentSince = ended > 0 || unanswered == 0 ? now : silentSince;
    long sent = passed.sumThenReset();
    unanswered = ended > 0 ? 0 : unanswered + sent;
    return trouble == null ? troubleOfCalls(now) : trouble;
  }

  private @Nullable String troubleOfCalls(long now) {
    double calls = answers + failures;
    if (failures >= LEAST_FAILURES && failures > FAILED_SHARE * calls) {
      return Math.round(100 * failures / calls) + "% of calls fail";
    }
    if (answers >= LEAST_ANSWERS && swelling > SWOLLEN * answers) {
      return "latency is over twice the usual";
    }
    boolean silent = unanswered >= LEAST_UNANSWERED && now - silentSince >= SILENCE_NANOS;
    return silent ? "the upstream has stopped answering" : null;
  }
}
