package dev.weir.redis.client;

import dev.weir.share.RedisUrl.RedisAddress;
import dev.weir.share.RedisUrl.RedisCredentials;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import io.netty.resolver.dns.DnsAddressResolverGroup;
import io.netty.resolver.dns.DnsServerAddressStreamProviders;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Opens connections and logs in on them. It also has the client's own event loop. */
final class RedisConnector {
  /** For connecting, and again for the handshake. */
  static final Duration CONNECTION_TIMEOUT = Duration.ofSeconds(2);

  /** Its successor is missing from Netty 4.1, which an application may bring. */
  @SuppressWarnings("deprecation")
  private final EventLoopGroup threads =
      new NioEventLoopGroup(1, new DefaultThreadFactory("weir-redis", true));

  final EventLoop loop = threads.next();

  private final boolean tls;
  private final @Nullable Path ca;
  private @Nullable DnsAddressResolverGroup names;

  /** Made anew for each of the client's own connections, so that it follows the file. */
  private volatile @Nullable SslContext trust;

  RedisConnector(boolean tls, @Nullable Path ca) {
    this.tls = tls;
    this.ca = ca;
  }

  /** Connects on the client's own loop, which alone may call this. */
  CompletableFuture<RedisConnection> connect(
      RedisAddress address, RedisCredentials login, int database) {
    Bootstrap bootstrap = new Bootstrap().group(loop).channel(NioSocketChannel.class);
    if (NetUtil.createInetAddressFromIpAddressString(address.host()) == null) {
      if (names == null) {
        names =
            new DnsAddressResolverGroup(
                NioDatagramChannel.class, DnsServerAddressStreamProviders.platformDefault());
      }
      bootstrap.resolver(names);
    }
    try {
      if (tls) {
        SslContextBuilder client = SslContextBuilder.forClient().sslProvider(SslProvider.JDK);
        trust = (ca == null ? client : client.trustManager(ca.toFile())).build();
      }
    } catch (SSLException | IllegalArgumentException unusable) {
      return CompletableFuture.failedFuture(unusable);
    }
    SocketAddress unresolved = InetSocketAddress.createUnresolved(address.host(), address.port());
    return connect(bootstrap, unresolved, address, login, database);
  }

  /** Connects on the bootstrap's loop, and completes there. */
  CompletableFuture<RedisConnection> connect(
      Bootstrap bootstrap,
      SocketAddress socket,
      RedisAddress address,
      RedisCredentials login,
      int database) {
    CompletableFuture<RedisConnection> ready = new CompletableFuture<>();
    ChannelFuture connecting =
        bootstrap
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECTION_TIMEOUT.toMillis())
            .handler(new ChannelInboundHandlerAdapter())
            .connect(socket);
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            greet(connecting.channel(), address, login, database, ready);
          } else {
            ready.completeExceptionally(done.cause());
          }
        });
    return ready;
  }

  private void greet(
      Channel channel,
      RedisAddress address,
      RedisCredentials login,
      int database,
      CompletableFuture<RedisConnection> ready) {
    SslContext context = trust;
    if (context != null) {
      SSLEngine engine = context.newEngine(channel.alloc(), address.host(), address.port());
      SSLParameters parameters = engine.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      engine.setSSLParameters(parameters);
      channel.pipeline().addLast(new SslHandler(engine));
    }
    RedisConnection connection = new RedisConnection(channel);
    Future<?> patience =
        channel
            .eventLoop()
            .schedule(() -> channel.close(), CONNECTION_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    connection
        .send(firstCommand(login))
        .thenCompose(
            ok ->
                database == 0
                    ? CompletableFuture.completedFuture(ok)
                    : connection.send(RedisCommand.of("SELECT", "" + database)))
        .whenComplete(
            (ok, failure) -> {
              patience.cancel(false);
              if (failure == null) {
                ready.complete(connection);
              } else {
                channel.close();
                ready.completeExceptionally(failure);
              }
            });
  }

  private static RedisCommand firstCommand(RedisCredentials login) {
    if (!login.user().isEmpty()) {
      return RedisCommand.of("AUTH", login.user(), login.password());
    }
    return login.password().isEmpty()
        ? RedisCommand.of("PING")
        : RedisCommand.of("AUTH", login.password());
  }

  /** Closes the client's own connections, and ends its thread. */
  CompletableFuture<?> close() {
    CompletableFuture<Void> ended = new CompletableFuture<>();
    threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).addListener(done -> ended.complete(null));
    return ended;
  }
}
