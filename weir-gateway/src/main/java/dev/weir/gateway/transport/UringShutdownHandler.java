package dev.weir.gateway.transport;

import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;

/**
 * Netty's io_uring handler without its step before shutdown. That step signals the wake-up
 * descriptor behind the handler's own back, so the kernel can complete a read of it into memory
 * that has been freed, which crashes the JVM. The step's other job, closing channels, {@link
 * WorkerEventLoopGroup} does.
 */
final class UringShutdownHandler extends DelegatingIoHandler {
  private UringShutdownHandler(IoHandler handler) {
    super(handler);
  }

  static IoHandlerFactory around(IoHandlerFactory handlers) {
    return executor -> new UringShutdownHandler(handlers.newHandler(executor));
  }

  @Override
  public void prepareToDestroy() {}
}
