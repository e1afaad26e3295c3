package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;

/**
 * Loopback sockets and timers on the calling thread, for load and backends that keep exact time.
 */
final class SelectorLoop implements Closeable {
  /** A selector cannot wait less than a millisecond. */
  private static final long NAP_NANOS = 20_000;

  private record ScheduledStep(long atNanos, Runnable step) {}

  /** A connection that carries one small HTTP/1.1 message at a time. */
  final class MessageConnection {
    private final SocketChannel channel;
    private final BiConsumer<MessageConnection, String> onMessage;
    private String received = "";

    private MessageConnection(
        SocketChannel channel, BiConsumer<MessageConnection, String> onMessage) throws IOException {
      this.channel = channel;
      this.onMessage = onMessage;
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      channel.register(selector, SelectionKey.OP_READ, this);
    }

    boolean isOpen() {
      return channel.isOpen();
    }

    void send(String message) {
      try {
        channel.write(ByteBuffer.wrap(message.getBytes(ISO_8859_1)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    void close() {
      try {
        channel.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** A message ends with its head or, if it has a body of JSON, with that. */
    private void read() throws IOException {
      if (channel.read(buffer.clear()) < 0) {
        channel.close();
        return;
      }
      received += new String(buffer.array(), 0, buffer.position(), ISO_8859_1);
      if (received.contains("\r\n\r\n")
          && (!received.contains("json\r\n") || received.stripTrailing().endsWith("}"))) {
        String message = received;
        received = "";
        onMessage.accept(this, message);
      }
    }
  }

  private final Selector selector = Selector.open();
  private final ByteBuffer buffer = ByteBuffer.allocate(4096);
  private final PriorityQueue<ScheduledStep> timers =
      new PriorityQueue<>(Comparator.comparingLong(ScheduledStep::atNanos));

  private record ListeningSocket(
      ServerSocketChannel socket, BiConsumer<MessageConnection, String> onMessage) {}

  SelectorLoop() throws IOException {}

  /** Gives the port. */
  int listen(BiConsumer<MessageConnection, String> onMessage) throws IOException {
    ServerSocketChannel socket = ServerSocketChannel.open().bind(loopback(0), 4096);
    socket.configureBlocking(false);
    socket.register(selector, SelectionKey.OP_ACCEPT, new ListeningSocket(socket, onMessage));
    return socket.socket().getLocalPort();
  }

  MessageConnection connect(int port, BiConsumer<MessageConnection, String> onMessage) {
    try {
      return new MessageConnection(SocketChannel.open(loopback(port)), onMessage);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void at(long nanos, Runnable step) {
    timers.add(new ScheduledStep(nanos, step));
  }

  void runUntil(long nanos) throws IOException {
    for (long now = System.nanoTime(); now < nanos; now = System.nanoTime()) {
      while (!timers.isEmpty() && timers.element().atNanos <= now) {
        timers.remove().step.run();
      }
      if (selector.selectNow() == 0) {
        LockSupport.parkNanos(NAP_NANOS);
      }
      for (SelectionKey key : selector.selectedKeys()) {
        if (key.attachment() instanceof ListeningSocket door) {
          for (SocketChannel next = door.socket.accept();
              next != null;
              next = door.socket.accept()) {
            new MessageConnection(next, door.onMessage).read();
          }
        } else {
          ((MessageConnection) key.attachment()).read();
        }
      }
      selector.selectedKeys().clear();
    }
  }

  @Override
  public void close() throws IOException {
    for (SelectionKey key : selector.keys()) {
      key.channel().close();
    }
    selector.close();
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }
}
