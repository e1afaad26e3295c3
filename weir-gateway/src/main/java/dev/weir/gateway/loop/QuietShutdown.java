package dev.weir.gateway.loop;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;

/**
 * Netty's io_uring handler without its step before shutdown. That step signals the wake-up
 * descriptor behind the handler's own back, so the kernel can complete a read of it into memory
 * that has been freed, which crashes the JVM. The step's other job, closing channels, {@link Loops}
 * does.
 */
record QuietShutdown(IoHandler handler) implements IoHandler {
  static IoHandlerFactory around(IoHandlerFactory handlers) {
    return executor -> new QuietShutdown(handlers.newHandler(executor));
  }

  @Override
  public void prepareToDestroy() {}

  @Override
  public void initialize() {
    handler.initialize();
  }

  @Override
  public int run(IoHandlerContext context) {
    return handler.run(context);
  }

  @Override
  public void destroy() {
    handler.destroy();
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return handler.register(handle);
  }

  @Override
  public void wakeup() {
    handler.wakeup();
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> type) {
    return handler.isCompatible(type);
  }
}
