package dev.weir.gateway.tls;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import javax.net.ssl.SSLException;

/**
 * Stands after an {@code SslHandler} and makes TLS end as a plain socket does: a fault is an {@code
 * IOException}, and the other side's goodbye closes the connection. Reads and writes skip it.
 */
@ChannelHandler.Sharable
public final class TlsEnd extends ChannelInboundHandlerAdapter {
  public static final ChannelHandler HANDLER = new TlsEnd();

  private TlsEnd() {}

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof DecoderException && cause.getCause() instanceof SSLException fault) {
      context.fireExceptionCaught(fault);
      context.close();
    } else {
      context.fireExceptionCaught(cause);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslCloseCompletionEvent end && end.isSuccess()) {
      context.close();
    }
    context.fireUserEventTriggered(event);
  }
}
