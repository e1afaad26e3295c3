package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/**
 * Thousands of connections that hold on to whatever a gateway will let them. One thread opens them
 * from a few dozen addresses, and replaces each that the gateway closes.
 */
final class HostileClients implements AutoCloseable {
  private static final int ADDRESSES = 40;
  private static final int STREAMS = 64;

  /** What a connection sends before it stalls, and how many of them there are. */
  enum Kind {
    SILENT(2000, ""),
    UNFINISHED_HEADERS(1000, "GET /small HTTP/1.1\r\nHost: a\r\n" + headers(60, 1000)),
    TINY_HEADERS(500, "GET /small HTTP/1.1\r\n" + "a:b\r\n".repeat(250)),
    HEADERS_THAT_WAIT(1000, "GET /hang HTTP/1.1\r\nHost: a\r\n" + headers(60, 1000) + "\r\n"),
    OVERSIZED_HEADERS(100, "GET /small HTTP/1.1\r\nHost: a\r\n" + headers(100, 1000)),
    SLOW_READER(1000, "GET /big HTTP/1.1\r\nHost: a\r\n\r\n"),
    HALF_A_LOGIN(500, upload("/login")),
    HALF_AN_UPLOAD(500, upload("/hang")),
    HTTP2_SLOW_READER(20, http2Requests());

    final int count;
    private final String text;

    Kind(int count, String text) {
      this.count = count;
      this.text = text;
    }
  }

  private final class Connection {
    final Kind kind;
    final byte[] bytes;
    SocketChannel socket;
    ByteBuffer unsent;
    long renewAt;

    Connection(Kind kind, byte[] bytes) {
      this.kind = kind;
      this.bytes = bytes;
    }

    void step() throws IOException {
      if (socket == null || System.nanoTime() > renewAt) {
        open();
      }
      try {
        if (socket.finishConnect()) {
          socket.write(unsent);
          boolean reads = kind != Kind.SLOW_READER && kind != Kind.HTTP2_SLOW_READER;
          if (reads && socket.read(scratch.clear()) < 0) {
            renewAt = 0;
          }
        }
      } catch (IOException closed) {
        renewAt = 0;
      }
    }

    void open() throws IOException {
      close();
      socket = SocketChannel.open().setOption(StandardSocketOptions.SO_RCVBUF, 4096);
      socket.setOption(StandardSocketOptions.SO_LINGER, 0).configureBlocking(false);
      socket.bind(new InetSocketAddress("127.0.1." + (1 + random.nextInt(ADDRESSES)), 0));
      socket.connect(new InetSocketAddress("127.0.0.1", port));
      unsent = ByteBuffer.wrap(bytes);
      renewAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(5 + random.nextInt(20));
      opened++;
    }

    void close() throws IOException {
      if (socket != null) {
        socket.close();
      }
    }
  }

  private final int port;
  private final Random random;
  private final List<Connection> connections = new ArrayList<>();
  private final ByteBuffer scratch = ByteBuffer.allocate(4096);
  long opened;

  HostileClients(int port, long seed) {
    this.port = port;
    this.random = new Random(seed);
    for (Kind kind : Kind.values()) {
      byte[] bytes = kind.text.getBytes(ISO_8859_1);
      for (int i = 0; i < kind.count; i++) {
        connections.add(new Connection(kind, bytes));
      }
    }
    Collections.shuffle(connections, random);
  }

  int count() {
    return connections.size();
  }

  /** Gives each connection one turn. */
  void round() throws IOException, InterruptedException {
    for (int i = 0; i < connections.size(); i++) {
      connections.get(i).step();
      if (i % 10 == 0) {
        Thread.sleep(1);
      }
    }
  }

  private static String headers(int count, int bytes) {
    return ("X: " + "v".repeat(bytes) + "\r\n").repeat(count);
  }

  private static String upload(String path) {
    return "POST "
        + path
        + " HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\n\r\n"
        + " ".repeat(500_000);
  }

  /** The preface, empty settings, and requests for /big in HPACK's plainest form. */
  private static String http2Requests() {
    StringBuilder all = new StringBuilder("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0");
    String block = "\202\206\4\4/big\1\1a";
    for (int i = 0; i < STREAMS; i++) {
      all.append("\0\0").append((char) block.length()).append("\1\5\0\0\0");
      all.append((char) (1 + 2 * i)).append(block);
    }
    return all.toString();
  }

  @Override
  public void close() throws IOException {
    for (Connection connection : connections) {
      connection.close();
    }
  }
}
