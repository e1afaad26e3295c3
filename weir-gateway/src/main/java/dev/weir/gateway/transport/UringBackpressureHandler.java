package dev.weir.gateway.transport;

import io.netty.channel.Channel;
import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.uring.IoUringIoEvent;
import io.netty.channel.uring.IoUringIoHandle;
import io.netty.channel.uring.IoUringSocketChannel;

/**
 * Netty's io_uring handler, with back-pressure that holds.
 *
 * <p>A multishot receive saves an eighth of a small request's CPU, but it cannot be paced. It hands
 * over all that a socket holds, megabytes from a fast sender, before a cancel can reach it. And if
 * it runs out of buffers first, Netty starts another whether or not reading is wanted, and so on
 * until memory is full. So a connection that is paused, or starts to carry bulk, leaves the buffer
 * ring for good and is read one buffer at a time.
 */
final class UringBackpressureHandler extends DelegatingIoHandler {
  // Linux's own numbers, which are the same on x86-64 and arm64.
  private static final byte OP_POLL = 6;
  private static final byte OP_RECV = 27;
  private static final int NO_BUFFERS = -105;
  private static final int CANCELLED = -125;

  private final int bulkBytes;
  private final UringInternals internals;

  private UringBackpressureHandler(IoHandler handler, int bulkBytes, UringInternals internals) {
    super(handler);
    this.bulkBytes = bulkBytes;
    this.internals = internals;
  }

  /** A read of {@code bulkBytes} shows that a connection carries bulk. */
  static IoHandlerFactory around(
      IoHandlerFactory handlers, int bulkBytes, UringInternals internals) {
    return executor ->
        new UringBackpressureHandler(handlers.newHandler(executor), bulkBytes, internals);
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    Channel channel = ((Channel.Unsafe) handle).voidPromise().channel();
    if (!(channel instanceof IoUringSocketChannel)) {
      return super.register(new UringListenerHandle(handle, channel));
    }
    UringSocketHandle socket = new UringSocketHandle(handle, channel);
    return new UringRegistration(super.register(socket), socket);
  }

  /**
   * Off the ring, Netty polls before it reads, even once it has cancelled all that it had out in
   * order to close. It then loses track of that poll, which keeps the socket open.
   */
  private final class UringRegistration extends DelegatingIoRegistration {
    private static final long NOT_SUBMITTED = 0;

    private final UringSocketHandle socket;

    UringRegistration(IoRegistration registration, UringSocketHandle socket) {
      super(registration);
      this.socket = socket;
    }

    @Override
    public long submit(IoOps ops) {
      boolean isLatePoll =
          !socket.inRing && internals.opcode(ops) == OP_POLL && internals.isClosing(socket.channel);
      return isLatePoll ? NOT_SUBMITTED : registration.submit(ops);
    }
  }

  @SuppressWarnings("try") // Netty declares what close throws.
  private final class UringSocketHandle extends DelegatingIoHandle implements IoUringIoHandle {
    private final Channel channel;
    private boolean inRing = true;
    private boolean leaving;

    UringSocketHandle(IoHandle netty, Channel channel) {
      super(netty);
      this.channel = channel;
    }

    @Override
    public void handle(IoRegistration registration, IoEvent event) {
      IoUringIoEvent done = (IoUringIoEvent) event;
      int result = done.res();
      if (!inRing || done.opcode() != OP_RECV) {
        netty.handle(registration, done);
      } else if (result == CANCELLED || (result == NO_BUFFERS && (leaving || !isReading()))) {
        inRing = false;
        internals.leaveRing(channel);
        netty.handle(
            registration, new IoUringIoEvent(CANCELLED, done.flags(), OP_RECV, done.userData()));
        if (isReading()) {
          channel.read();
        }
      } else {
        netty.handle(registration, done);
        if (result >= bulkBytes && isReading()) {
          leaving = true;
          // A pause is what makes Netty cancel the receive.
          channel.config().setAutoRead(false).setAutoRead(true);
        }
      }
    }

    private boolean isReading() {
      return channel.config().isAutoRead() && channel.isActive();
    }
  }
}
