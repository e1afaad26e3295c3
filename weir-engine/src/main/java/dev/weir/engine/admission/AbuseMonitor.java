package dev.weir.engine.admission;

import dev.weir.abuse.AbuseFlag;
import dev.weir.abuse.AbuseFlags;
import dev.weir.abuse.ClientVisit;
import dev.weir.abuse.FlaggedClient;
import dev.weir.abuse.VisitQueue;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.policy.AbuseSettings;
import dev.weir.route.ClientAddressResolver;

/** A plan's {@code abuse} setting: finds each request's flag, and shows the rest to a detector. */
final class AbuseMonitor {
  /** An office that is flagged by mistake is always over the limit, and must be judged anew. */
  private static final int MOST_TERMS = 4;

  private final AbuseSettings rule;
  private final long lastsNanos;
  private final ClientAddressResolver addresses;
  private final AbuseFlags flags;
  private final VisitQueue feed;

  AbuseMonitor(
      AbuseSettings rule, ClientAddressResolver addresses, AbuseFlags flags, VisitQueue feed) {
    this.rule = rule;
    this.lastsNanos = rule.lasts().toNanos();
    this.addresses = addresses;
    this.flags = flags;
    this.feed = feed;
  }

  /** Gives the facts their caller and its flag, once the client can be known. */
  void identify(RequestContext facts, long now) {
    boolean ofProxy = facts.origin.isProxy();
    if (rule.exempts(facts.client().name(), ofProxy ? null : facts.address())) {
      return;
    }
    FlaggedClient client = FlaggedClient.of(facts.client());
    FlaggedClient caller =
        client != null || ofProxy || looksLikeProxy(facts)
            ? client
            : FlaggedClient.of(facts.address());
    facts.watched = caller;
    facts.flag = caller == null ? null : flags.of(caller, now);
  }

  void wentOver(AbuseFlag flag, boolean inShadow, long now) {
    long latestStart = flag.raisedAt() + (MOST_TERMS - 1) * lastsNanos;
    flag.wentOver(inShadow, Math.min(now, latestStart) + lastsNanos);
  }

  /** Hears of a request that passed its limits. One that skips the abuse limit goes unseen. */
  void finished(RequestContext facts, long arrivedAt, int status) {
    FlaggedClient caller = facts.watched;
    if (caller != null && facts.flag == null && meetsLimit(facts)) {
      feed.offer(
          new ClientVisit(
              caller,
              arrivedAt,
              facts.request().method(),
              facts.target().path(),
              facts.inquiry == null ? status : 0));
    }
  }

  /** To flag a proxy that {@code trusted_proxies} lacks would shut out all who are behind it. */
  private boolean looksLikeProxy(RequestContext facts) {
    return facts.inquiry == null && addresses.isUntrustedProxy(facts.request());
  }

  private static boolean meetsLimit(RequestContext facts) {
    for (CompiledLimit limit : facts.limits()) {
      if (limit.isForFlagged()) {
        return true;
      }
    }
    return false;
  }
}
