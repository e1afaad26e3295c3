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
      dev.weir.engine,
      dev.weir.spring;
  exports dev.weir.limit to
      dev.weir.engine,
      dev.weir.redis;
  exports dev.weir.memory to
      dev.weir.engine;
  exports dev.weir.overload to
      dev.weir.engine,
      dev.weir.spring;
  exports dev.weir.share to
      dev.weir.engine,
      dev.weir.redis,
      dev.weir.spring;

  uses dev.weir.share.SharedStore.SharedStoreProvider;
}
