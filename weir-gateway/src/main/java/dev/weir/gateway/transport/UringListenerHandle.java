package dev.weir.gateway.transport;

import io.netty.channel.Channel;
import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import io.netty.channel.uring.IoUringIoEvent;
import io.netty.channel.uring.IoUringIoHandle;
import java.util.concurrent.TimeUnit;

/**
 * A listening socket on io_uring, which hears of a failed accept only after a pause. Netty starts
 * the next accept at once, even on a socket that the {@link Acceptor} has paused, and would spin.
 */
@SuppressWarnings("try") // Netty declares what close throws.
final class UringListenerHandle extends DelegatingIoHandle implements IoUringIoHandle {
  // Linux's own numbers, which are the same on x86-64 and arm64.
  private static final byte OP_ACCEPT = 13;
  private static final int SYSTEM_OUT_OF_FILES = -23;
  private static final int PROCESS_OUT_OF_FILES = -24;

  private final Channel channel;

  UringListenerHandle(IoHandle netty, Channel channel) {
    super(netty);
    this.channel = channel;
  }

  @Override
  public void handle(IoRegistration registration, IoEvent event) {
    IoUringIoEvent done = (IoUringIoEvent) event;
    int result = done.res();
    if (done.opcode() != OP_ACCEPT
        || (result != SYSTEM_OUT_OF_FILES && result != PROCESS_OUT_OF_FILES)) {
      netty.handle(registration, done);
      return;
    }
    // Netty uses the event again.
    IoUringIoEvent copy = new IoUringIoEvent(result, done.flags(), OP_ACCEPT, done.userData());
    channel
        .eventLoop()
        .schedule(
            () -> netty.handle(registration, copy), Acceptor.PAUSE_MILLIS, TimeUnit.MILLISECONDS);
  }
}
