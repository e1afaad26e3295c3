package dev.weir.gateway.loop;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoOps;

/**
 * Netty's epoll handler, keeping a socket in the set while it waits for no event. Netty takes such
 * a socket out and then fails to put it back, which breaks a connection when its reading resumes.
 */
final class KeptInEpoll extends ForwardingHandler {
  private KeptInEpoll(IoHandler handler) {
    super(handler);
  }

  static IoHandlerFactory around(IoHandlerFactory handlers) {
    return executor -> new KeptInEpoll(handlers.newHandler(executor));
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new Registration(super.register(handle));
  }

  private static final class Registration extends ForwardingRegistration {
    private boolean added;

    Registration(IoRegistration registration) {
      super(registration);
    }

    /** The kernel reports errors whether asked or not, so asking for them alone changes nothing. */
    @Override
    public long submit(IoOps ops) {
      boolean none = ops.equals(EpollIoOps.NONE);
      added |= !none;
      return registration.submit(none && added ? EpollIoOps.EPOLLERR : ops);
    }
  }
}
