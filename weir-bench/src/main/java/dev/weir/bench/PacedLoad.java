package dev.weir.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Requests on a fixed timetable. Each one's latency counts from when it was due, not from when a
 * connection was free to send it, so a stall is charged for every request that it delayed.
 */
final class PacedLoad {
  /** Percentiles, in milliseconds. */
  record LatencyPercentiles(double p50, double p99, double p999) {}

  private static final ByteBuffer OK = bytes("HTTP/1.1 200");

  /** A selector cannot wait less than a millisecond, and spinning would starve the backend. */
  private static final long NAP_NANOS = 10_000;

  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(30);

  private static final class LoadConnection {
    final SocketChannel channel;
    final ByteBuffer answer = ByteBuffer.allocateDirect(4096);
    long dueNanos;

    LoadConnection(SocketChannel channel) {
      this.channel = channel;
    }
  }

  private final ServerProcess server;
  private final ByteBuffer[] requests;
  private final ByteBuffer ending;
  private final long[] latencies;
  private final Queue<LoadConnection> idle = new ArrayDeque<>();
  private int answered;

  private PacedLoad(ServerProcess server, int count) {
    this.server = server;
    Workload work = server.entry().work();
    requests = work.requests().map(PacedLoad::bytes).toArray(ByteBuffer[]::new);
    ending = bytes(BenchEnvironment.body(work.bodyBytes()));
    latencies = new long[count];
  }

  static LatencyPercentiles run(ServerProcess server, int perSecond, int seconds)
      throws IOException {
    PacedLoad load = new PacedLoad(server, perSecond * seconds);
    try (Selector selector = Selector.open()) {
      try {
        load.connect(selector);
        load.drive(selector, 1e9 / perSecond);
      } finally {
        for (SelectionKey key : selector.keys()) {
          key.channel().close();
        }
      }
    }
    Arrays.sort(load.latencies);
    return new LatencyPercentiles(load.millisAt(0.5), load.millisAt(0.99), load.millisAt(0.999));
  }

  private void connect(Selector selector) throws IOException {
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), server.port());
    for (int i = 0; i < server.entry().work().connections(); i++) {
      LoadConnection connection = new LoadConnection(SocketChannel.open(address));
      connection.channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      connection.channel.configureBlocking(false);
      connection.channel.register(selector, SelectionKey.OP_READ, connection);
      idle.add(connection);
    }
    // Connections are accepted in order, so this also waits until all of them have been.
    server.verify();
  }

  private void drive(Selector selector, double gapNanos) throws IOException {
    long start = System.nanoTime();
    long deadline = start + (long) (latencies.length * gapNanos) + PATIENCE_NANOS;
    int sent = 0;
    while (answered < latencies.length) {
      long now = System.nanoTime();
      if (now > deadline) {
        throw server.failure("fell far behind the arrivals.");
      }
      while (sent < latencies.length && !idle.isEmpty() && sent * gapNanos <= now - start) {
        LoadConnection connection = idle.remove();
        connection.dueNanos = start + (long) (sent * gapNanos);
        connection.channel.write(requests[sent++ % requests.length].rewind());
      }
      if (selector.selectNow() == 0) {
        LockSupport.parkNanos(NAP_NANOS);
      }
      for (SelectionKey key : selector.selectedKeys()) {
        read((LoadConnection) key.attachment());
      }
      selector.selectedKeys().clear();
    }
  }

  private void read(LoadConnection connection) throws IOException {
    ByteBuffer answer = connection.answer;
    if (connection.channel.read(answer) < 0) {
      throw server.failure("closed a connection.");
    }
    if (answer.position() >= OK.limit() && !holds(answer, 0, OK)) {
      throw server.failure("should have answered 200.");
    }
    if (holds(answer, answer.position() - ending.limit(), ending)) {
      latencies[answered++] = System.nanoTime() - connection.dueNanos;
      answer.clear();
      idle.add(connection);
    }
  }

  private double millisAt(double quantile) {
    return latencies[(int) (quantile * (latencies.length - 1))] / 1e6;
  }

  private static boolean holds(ByteBuffer buffer, int at, ByteBuffer part) {
    return at >= 0 && buffer.slice(at, part.limit()).equals(part);
  }

  private static ByteBuffer bytes(String text) {
    return ByteBuffer.wrap(text.getBytes(ISO_8859_1));
  }
}
