package dev.weir.gateway.transport;

import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.gateway.logging.UnexpectedErrorLog;
import dev.weir.time.Clock;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares each accepted connection, and pauses a listening socket whose {@code accept} fails. That
 * means a shortage of descriptors or memory, and the socket stays ready, so to try again at once
 * would spin.
 */
final class Acceptor extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
  static final long PAUSE_MILLIS = 50;

  private final UnaryOperator<Channel> prepare;
  private final Clock clock;
  private final LogRateLimiter warnings = new LogRateLimiter(1, Duration.ofMinutes(1));

  Acceptor(UnaryOperator<Channel> prepare, Clock clock) {
    this.prepare = prepare;
    this.clock = clock;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object connection) {
    context.fireChannelRead(prepare.apply((Channel) connection));
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    UnexpectedErrorLog.escalateOutOfMemory(cause);
    if (warnings.take(clock.nanos())) {
      LOG.warn("Cannot accept connections for now: {}", cause.getMessage());
    }
    ChannelConfig config = context.channel().config();
    if (config.isAutoRead()) {
      config.setAutoRead(false);
      context
          .executor()
          .schedule(() -> config.setAutoRead(true), PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
  }
}
