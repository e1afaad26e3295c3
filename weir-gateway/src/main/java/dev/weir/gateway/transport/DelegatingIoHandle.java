package dev.weir.gateway.transport;

import io.netty.channel.IoHandle;

/** One of Netty's sockets, of which a subclass changes the events that it receives. */
@SuppressWarnings("try") // Netty declares what close throws.
abstract class DelegatingIoHandle implements IoHandle {
  final IoHandle netty;

  DelegatingIoHandle(IoHandle netty) {
    this.netty = netty;
  }

  @Override
  public void registered() {
    netty.registered();
  }

  @Override
  public void unregistered() {
    netty.unregistered();
  }

  @Override
  public void close() throws Exception {
    netty.close();
  }
}
