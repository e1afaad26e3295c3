package dev.weir.redis.link;

import dev.weir.share.RedisUrl.Address;
import dev.weir.share.RedisUrl.Login;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.EventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.Transports;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Lettuce on one thread, set up never to buffer, reconnect, replay or time out by itself. */
final class Dialer {
  /** For connecting, and again for the handshake. */
  static final Duration PATIENCE = Duration.ofSeconds(2);

  final EventLoop loop;
  private final EventLoopGroupProvider threads =
      new DefaultEventLoopGroupProvider(1, pool -> new DefaultThreadFactory("weir-redis", true));
  private final ClientResources resources;
  private final RedisClient client;
  private final boolean tls;

  Dialer(boolean tls, @Nullable Path ca) {
    this.tls = tls;
    EventLoopGroup group = threads.allocate(Transports.eventLoopGroupClass());
    loop = group.next();
    resources =
        ClientResources.builder()
            .eventLoopGroupProvider(threads)
            .eventExecutorGroup(group)
            .nettyCustomizer(new QuietReset())
            .build();
    SslOptions.Builder trust = SslOptions.builder().jdkSslProvider();
    if (ca != null) {
      trust.trustManager(ca.toFile());
    }
    client = RedisClient.create(resources);
    client.setOptions(
        ClientOptions.builder()
            .autoReconnect(false)
            .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
            .protocolVersion(ProtocolVersion.RESP2)
            .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
            .socketOptions(SocketOptions.builder().connectTimeout(PATIENCE).build())
            .sslOptions(trust.build())
            .build());
  }

  CompletableFuture<StatefulRedisConnection<byte[], byte[]>> dial(
      Address address, Login login, int database) {
    RedisURI.Builder uri =
        RedisURI.Builder.redis(address.host(), address.port())
            .withSsl(tls)
            .withDatabase(database)
            .withTimeout(PATIENCE);
    if (!login.user().isEmpty()) {
      uri.withAuthentication(login.user(), login.password());
    } else if (!login.password().isEmpty()) {
      uri.withPassword(login.password().toCharArray());
    }
    try {
      return client.connectAsync(ByteArrayCodec.INSTANCE, uri.build()).toCompletableFuture();
    } catch (RuntimeException unusable) {
      return CompletableFuture.failedFuture(unusable);
    }
  }

  /** Closes every connection, then ends the threads. */
  CompletableFuture<?> close() {
    return client
        .shutdownAsync(0, 1, TimeUnit.SECONDS)
        .whenComplete(
            (done, failure) -> {
              resources.shutdown(0, 1, TimeUnit.SECONDS);
              threads.shutdown(0, 1, TimeUnit.SECONDS);
            });
  }

  /** Turns a broken socket into a closed one, which Lettuce would log with a stack trace. */
  private static final class QuietReset implements NettyCustomizer {
    @Override
    public void afterChannelInitialized(Channel channel) {
      channel
          .pipeline()
          .addFirst(
              new ChannelInboundHandlerAdapter() {
                @Override
                public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                  if (cause instanceof IOException) {
                    context.close();
                  } else {
                    context.fireExceptionCaught(cause);
                  }
                }
              });
    }
  }
}
