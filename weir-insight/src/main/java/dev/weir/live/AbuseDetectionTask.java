package dev.weir.live;

import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.AbuseRequestSample;
import dev.weir.abuse.AbuseSampleQueue;
import dev.weir.abuse.FlaggedClient;
import dev.weir.behaviour.AnomalyFinding;
import dev.weir.behaviour.ObservedRequest;
import dev.weir.behaviour.OnlineAbuseDetector;
import dev.weir.engine.Engine;
import dev.weir.time.Clock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Shows an engine's feed to a {@link OnlineAbuseDetector}, and flags those that it finds. */
final class AbuseDetectionTask implements LongConsumer {
  private static final long REVIEW_NANOS = OnlineAbuseDetector.REVIEW_EVERY.toNanos();
  private static final long NANOS_IN_MILLI = 1_000_000;

  /** Nothing tells these from somebody who tries the setting out, so they are flagged too. */
  private static final String OWN_MACHINE =
      ". This is the gateway's own machine: put a job of yours in abuse.unless, and have a local"
          + " proxy send X-Forwarded-For";

  private final Clock clock;
  private final AbuseSampleQueue feed;
  private final AbuseFlags flags;

  /** Null while the policy has no {@code abuse}, which forgets what was learnt. */
  private @Nullable OnlineAbuseDetector lookout;

  /** The wall clock is read once, so that a step in it changes nobody's pace. */
  private long originMillis;

  private long reviewAt;
  private long latestArrival;

  AbuseDetectionTask(Engine engine) {
    clock = engine.clock();
    feed = engine.finishedRequests();
    flags = engine.flags();
  }

  @Override
  public void accept(long now) {
    if (!flags.isOn()) {
      lookout = null;
      feed.drainTo(visit -> {});
      return;
    }
    OnlineAbuseDetector current = lookout == null ? begin(now) : lookout;
    feed.drainTo(visit -> see(current, visit, now));
    if (now >= reviewAt) {
      // A sparse log ticks late, and its flags should date from when a gateway would raise them.
      long due = Math.max(reviewAt, latestArrival);
      reviewAt = now + REVIEW_NANOS;
      flags.sweep(now);
      review(current, due);
    }
  }

  private OnlineAbuseDetector begin(long now) {
    originMillis = clock.epochMillisAt(now) - now / NANOS_IN_MILLI;
    reviewAt = now + REVIEW_NANOS;
    lookout = new OnlineAbuseDetector();
    return lookout;
  }

  /** A request that was under way when its client was flagged must teach nothing either. */
  private void see(OnlineAbuseDetector current, AbuseRequestSample visit, long now) {
    if (flags.of(visit.client(), now) == null) {
      latestArrival = Math.max(latestArrival, visit.arrivedAt());
      current.see(
          new ObservedRequest(
              visit.client().toString(),
              millis(visit.arrivedAt()),
              visit.method(),
              visit.path(),
              visit.status()));
    }
  }

  private void review(OnlineAbuseDetector current, long at) {
    Map<FlaggedClient, String> reasons = new LinkedHashMap<>();
    for (AnomalyFinding finding : current.review(millis(at))) {
      for (String name : finding.clients()) {
        FlaggedClient client = FlaggedClient.parse(name);
        boolean isLocal = client.address() != null && client.address().isLoopback();
        reasons.put(client, finding.reason() + (isLocal ? OWN_MACHINE : ""));
      }
    }
    if (!reasons.isEmpty()) {
      flags.raise(reasons, at);
    }
  }

  private long millis(long nanos) {
    return originMillis + nanos / NANOS_IN_MILLI;
  }
}
