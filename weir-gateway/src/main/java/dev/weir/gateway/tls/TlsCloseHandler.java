package dev.weir.gateway.tls;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import javax.net.ssl.SSLException;

/**
 * Stands after an {@code SslHandler} and makes TLS end as a plain socket does: a fault is an {@code
 * IOException}, and the other side's goodbye closes the connection. Reads and writes skip it.
 */
@ChannelHandler.Sharable
public final class TlsCloseHandler extends ChannelInboundHandlerAdapter {
  public static final ChannelHandler HANDLER = new TlsCloseHandler();

  private TlsCloseHandler() {}

  /** Ends a connection's output, with TLS's goodbye if it has TLS. Later input is not decrypted. */
  public static void shutDownOutput(Channel channel) {
    SslHandler tls = channel.pipeline().get(SslHandler.class);
    if (tls == null) {
      ((DuplexChannel) channel).shutdownOutput();
      return;
    }
    channel.pipeline().addFirst(new DroppedInput());
    tls.closeOutbound().addListener(sent -> ((DuplexChannel) channel).shutdownOutput());
  }

  /** Closes a connection without TLS's goodbye, which would vouch that nothing is missing. */
  public static void breakOff(Channel channel) {
    ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
    if (tls != null) {
      tls.close();
    }
  }

  private static final class DroppedInput extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      ReferenceCountUtil.release(bytes);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Throwable fault = cause instanceof DecoderException ? cause.getCause() : cause;
    if (fault instanceof SSLException) {
      context.fireExceptionCaught(fault);
      context.close();
    } else {
      context.fireExceptionCaught(cause);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    // After our own goodbye, any record that was read already is reported as the other side's.
    if (event instanceof SslCloseCompletionEvent end
        && end.isSuccess()
        && context.pipeline().get(DroppedInput.class) == null) {
      context.close();
    }
    context.fireUserEventTriggered(event);
  }
}
