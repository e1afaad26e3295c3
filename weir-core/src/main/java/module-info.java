/**
 * Rate limiters, a circuit breaker, a concurrency limiter and a retry budget, on the JDK alone. The
 * packages that are exported only to Weir's own modules may change in any release.
 */
@SuppressWarnings("module")
module dev.weir {
  requires static org.jspecify;
  requires transitive java.net.http;

  exports dev.weir;
  exports dev.weir.client;
  exports dev.weir.time;
  exports dev.weir.breaker to
      dev.weir.cli,
      dev.weir.engine,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.redis,
      dev.weir.spring;
  exports dev.weir.limit to
      dev.weir.cli,
      dev.weir.engine,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.redis,
      dev.weir.spring;
  exports dev.weir.overload to
      dev.weir.cli,
      dev.weir.engine,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.redis,
      dev.weir.spring;
  exports dev.weir.retry to
      dev.weir.cli,
      dev.weir.engine,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.redis,
      dev.weir.spring;
  exports dev.weir.share to
      dev.weir.cli,
      dev.weir.engine,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.redis,
      dev.weir.spring;

  uses dev.weir.share.SharedStore.Opener;
}
