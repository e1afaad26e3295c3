/**
 * The store behind {@link dev.weir.LimitStore}. It exports nothing: having it on the path is
 * enough.
 */
@SuppressWarnings("requires-automatic")
module dev.weir.redis {
  requires dev.weir;
  requires io.netty.common;
  requires io.netty.transport;
  requires lettuce.core;
  requires static org.jspecify;

  // Lettuce has no descriptor, so what it needs is named here.
  requires io.netty.handler;
  requires io.netty.resolver.dns;
  requires java.naming;

  provides dev.weir.share.SharedBytes.Opener with
      dev.weir.redis.bytes.RedisBytesOpener;
  provides dev.weir.share.SharedStore.Opener with
      dev.weir.redis.RedisOpener;
}
