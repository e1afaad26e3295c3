package dev.weir.engine;

import dev.weir.abuse.Caller;
import dev.weir.abuse.Feed;
import dev.weir.abuse.Flag;
import dev.weir.abuse.Flags;
import dev.weir.abuse.Visit;
import dev.weir.policy.Abuse;
import dev.weir.route.CallerAddresses;

/** A plan's {@code abuse} setting: finds each request's flag, and shows the rest to a detector. */
final class Watch {
  /** An office that is flagged by mistake is always over the limit, and must be judged anew. */
  private static final int MOST_TERMS = 4;

  private final Abuse rule;
  private final long lastsNanos;
  private final CallerAddresses addresses;
  private final Flags flags;
  private final Feed feed;

  Watch(Abuse rule, CallerAddresses addresses, Flags flags, Feed feed) {
    this.rule = rule;
    this.lastsNanos = rule.lasts().toNanos();
    this.addresses = addresses;
    this.flags = flags;
    this.feed = feed;
  }

  /** Gives the facts their caller and its flag, once the client can be known. */
  void identify(Facts facts, long now) {
    boolean ofProxy = facts.origin.isProxy();
    if (rule.exempts(facts.client().name(), ofProxy ? null : facts.address())) {
      return;
    }
    Caller client = Caller.of(facts.client());
    Caller caller =
        client != null || ofProxy || looksLikeProxy(facts) ? client : Caller.of(facts.address());
    facts.watched = caller;
    facts.flag = caller == null ? null : flags.of(caller, now);
  }

  void wentOver(Flag flag, boolean inShadow, long now) {
    long latestStart = flag.raisedAt() + (MOST_TERMS - 1) * lastsNanos;
    flag.wentOver(inShadow, Math.min(now, latestStart) + lastsNanos);
  }

  /** Hears of a request that passed its limits. One that skips the abuse limit goes unseen. */
  void finished(Facts facts, long arrivedAt, int status) {
    Caller caller = facts.watched;
    if (caller != null && facts.flag == null && meetsLimit(facts)) {
      feed.offer(
          new Visit(
              caller,
              arrivedAt,
              facts.request().method(),
              facts.target().path(),
              facts.inquiry == null ? status : 0));
    }
  }

  /** To flag a proxy that {@code trusted_proxies} lacks would shut out all who are behind it. */
  private boolean looksLikeProxy(Facts facts) {
    return facts.inquiry == null && addresses.isUntrustedProxy(facts.request());
  }

  private static boolean meetsLimit(Facts facts) {
    for (LimitPlan limit : facts.limits()) {
      if (limit.isForFlagged()) {
        return true;
      }
    }
    return false;
  }
}
