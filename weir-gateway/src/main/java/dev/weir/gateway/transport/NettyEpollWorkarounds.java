package dev.weir.gateway.transport;

import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;

/**
 * Netty's epoll handler, with two faults corrected.
 *
 * <p>A socket stays in the set while it waits for no event. Netty takes such a socket out and then
 * fails to put it back, which breaks a connection when its reading resumes.
 *
 * <p>A socket receives no event that was gathered before it was registered. Netty finds a socket by
 * its descriptor, so one that reuses the number of another that has just closed would get its
 * events.
 */
final class NettyEpollWorkarounds extends DelegatingIoHandler {
  private long turn;

  private NettyEpollWorkarounds(IoHandler handler) {
    super(handler);
  }

  static IoHandlerFactory around(IoHandlerFactory handlers) {
    return executor -> new NettyEpollWorkarounds(handlers.newHandler(executor));
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new EpollRegistration(super.register(new EpollSocketHandle((EpollIoHandle) handle)));
  }

  @Override
  public int run(IoHandlerContext context) {
    turn++;
    return super.run(context);
  }

  @SuppressWarnings("try") // Netty declares what close throws.
  private final class EpollSocketHandle extends DelegatingIoHandle implements EpollIoHandle {
    private final long registeredInTurn = turn;
    private final FileDescriptor descriptor;

    EpollSocketHandle(EpollIoHandle netty) {
      super(netty);
      descriptor = netty.fd();
    }

    @Override
    public FileDescriptor fd() {
      return descriptor;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {
      if (turn != registeredInTurn) {
        netty.handle(registration, event);
      }
    }
  }

  private static final class EpollRegistration extends DelegatingIoRegistration {
    private boolean added;

    EpollRegistration(IoRegistration registration) {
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
