package dev.weir.engine.admission;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.AbuseRequestSample;
import dev.weir.abuse.AbuseSampleQueue;
import dev.weir.abuse.FlaggedClient;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.policy.AbuseSettings;
import dev.weir.route.ClientAddressResolver;

/**
 * A policy's {@code abuse} setting: finds each request's flag, and shows the rest to a detector.
 */
final class AbuseMonitor {
  /** An office that is flagged by mistake is always over the limit, and must be evaluated anew. */
  private static final int MAX_FLAG_PERIODS = 4;

  private final AbuseSettings settings;
  private final long lastsNanos;
  private final ClientAddressResolver addresses;
  private final AbuseFlags flags;
  private final AbuseSampleQueue finishedRequests;

  AbuseMonitor(
      AbuseSettings settings,
      ClientAddressResolver addresses,
      AbuseFlags flags,
      AbuseSampleQueue finishedRequests) {
    this.settings = settings;
    this.lastsNanos = settings.lasts().toNanos();
    this.addresses = addresses;
    this.flags = flags;
    this.finishedRequests = finishedRequests;
  }

  /** Finds the request's monitored client and its flag, once the client can be known. */
  void identify(RequestContext context, long now) {
    boolean ofProxy = context.origin().isProxy();
    if (settings.exempts(context.client().name(), ofProxy ? null : context.address())) {
      return;
    }
    FlaggedClient client = FlaggedClient.of(context.client());
    FlaggedClient monitored =
        client != null || ofProxy || looksLikeProxy(context)
            ? client
            : FlaggedClient.of(context.address());
    context.monitoredClient = monitored;
    context.flag = monitored == null ? null : flags.of(monitored, now);
  }

  void wentOver(AbuseFlag flag, boolean inShadow, long now) {
    long latestStart = flag.raisedAt() + (MAX_FLAG_PERIODS - 1) * lastsNanos;
    flag.wentOver(inShadow, Math.min(now, latestStart) + lastsNanos);
  }

  /** Hears of a request that passed its limits. One that skips the abuse limit goes unseen. */
  void finished(RequestContext context, long arrivedAt, int status) {
    FlaggedClient monitored = context.monitoredClient;
    if (monitored != null && context.flag == null && meetsLimit(context)) {
      finishedRequests.offer(
          new AbuseRequestSample(
              monitored,
              arrivedAt,
              context.request().method(),
              context.target().path(),
              context.query == null ? status : 0));
    }
  }

  /** To flag a proxy that {@code trusted_proxies} lacks would shut out all who are behind it. */
  private boolean looksLikeProxy(RequestContext context) {
    return context.query == null && addresses.isUntrustedProxy(context.request());
  }

  private static boolean meetsLimit(RequestContext context) {
    for (CompiledLimit limit : context.limits()) {
      if (limit.isForFlagged()) {
        return true;
      }
    }
    return false;
  }
}
