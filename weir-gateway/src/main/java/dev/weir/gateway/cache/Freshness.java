package dev.weir.gateway.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

/**
 * When a response may be reused without asking the upstream (RFC 9111, section 4.2). Times are the
 * clock's monotonic nanoseconds.
 *
 * @param bornAt when its age was zero
 * @param usableUntil the end of its {@code stale-while-revalidate}, or else {@code staleAt}
 * @param allowsStale whether a client's {@code max-stale} may have it
 */
record Freshness(long bornAt, long staleAt, long usableUntil, boolean allowsStale) {
  /** How a response may serve one request. */
  enum Usability {
    FRESH,
    /** At once, while it is revalidated in the background. */
    STALE,
    /** Only once the upstream has confirmed it. */
    VALIDATE
  }

  /**
   * Only a response that has come through another cache ages while it is awaited. The upstream's
   * {@code Date} adds no age, since its clock may be wrong.
   */
  static Freshness of(CacheControl directives, long lifetimeNanos, long sentAt, long now) {
    long age = SECONDS.toNanos(directives.ageSeconds());
    long bornAt = age == 0 ? now : sentAt - age;
    boolean doubtful = directives.has("no-cache") || !directives.hasValidAge();
    long staleAt = bornAt + (doubtful ? 0 : lifetimeNanos);
    boolean revalidates =
        doubtful || directives.has("must-revalidate") || directives.has("proxy-revalidate");
    long grace = revalidates ? 0 : Math.max(0, directives.grantedSeconds("stale-while-revalidate"));
    return new Freshness(
        bornAt,
        staleAt,
        staleAt + SECONDS.toNanos(grace),
        !revalidates && !directives.has("s-maxage"));
  }

  /** By the request's own directives too. */
  Usability useFor(CacheControl request, long now) {
    if (request.isEmpty()) {
      return now < staleAt
          ? Usability.FRESH
          : now < usableUntil ? Usability.STALE : Usability.VALIDATE;
    }
    long maxAge = request.grantedSeconds("max-age");
    if (request.has("no-cache") || (maxAge >= 0 && now - bornAt >= SECONDS.toNanos(maxAge))) {
      return Usability.VALIDATE;
    }
    long minFresh = request.grantedSeconds("min-fresh");
    if (now + SECONDS.toNanos(Math.max(0, minFresh)) < staleAt) {
      return Usability.FRESH;
    }
    boolean accepted = allowsStale && now - staleAt < SECONDS.toNanos(request.maxStaleSeconds());
    return minFresh < 0 && (accepted || (maxAge < 0 && now < usableUntil))
        ? Usability.STALE
        : Usability.VALIDATE;
  }
}
