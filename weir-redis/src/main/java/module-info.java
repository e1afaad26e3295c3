/**
 * The store behind {@link dev.weir.LimitStore}. It exports nothing: having it on the path is
 * enough.
 */
module dev.weir.redis {
  requires dev.weir;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.codec.redis;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.resolver;
  requires io.netty.resolver.dns;
  requires io.netty.transport;
  requires static org.jspecify;

  provides dev.weir.share.SharedByteStore.ByteStoreProvider with
      dev.weir.redis.bytes.RedisByteStoreOpener;
  provides dev.weir.share.SharedStore.SharedStoreProvider with
      dev.weir.redis.RedisStoreOpener;
}
