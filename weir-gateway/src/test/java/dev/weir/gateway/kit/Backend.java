package dev.weir.gateway.kit;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A server on loopback. A test either speaks for it through {@link #accept}, or gives it a rule.
 */
public final class Backend implements AutoCloseable {
  private final ServerSocket socket;
  private final BlockingQueue<Wire> accepted = new LinkedBlockingQueue<>();
  private final Queue<Wire> connections = new ConcurrentLinkedQueue<>();
  private final Queue<Message> requests = new ConcurrentLinkedQueue<>();
  private volatile Function<Message, String> rule;

  public Backend() {
    this(0);
  }

  public Backend(int port) {
    this(InetAddress.getLoopbackAddress(), port);
  }

  public Backend(InetAddress address, int port) {
    try {
      socket = new ServerSocket(port, 1024, address);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inBackground(this::acceptAll);
  }

  /** Answers each request with what the rule gives, or closes its connection for null. */
  public Backend answering(Function<Message, String> rule) {
    this.rule = rule;
    return this;
  }

  public Backend answering(int status, String body) {
    return answering(request -> Wire.response(status, body));
  }

  public int port() {
    return socket.getLocalPort();
  }

  public String url() {
    return "http://127.0.0.1:" + port();
  }

  /** The next connection, for a backend without a rule. */
  public Wire accept() throws InterruptedException {
    return requireNonNull(accepted.poll(20, TimeUnit.SECONDS), "no connection came");
  }

  public int connections() {
    return connections.size();
  }

  /** What the rule has been asked, in order. */
  public List<Message> requests() {
    return List.copyOf(requests);
  }

  private void acceptAll() {
    try {
      while (true) {
        Wire wire = new Wire(socket.accept());
        connections.add(wire);
        if (socket.isClosed()) {
          wire.close();
        } else if (rule == null) {
          accepted.add(wire);
        } else {
          inBackground(() -> serve(wire));
        }
      }
    } catch (IOException | UncheckedIOException closed) {
      // The test is over.
    }
  }

  private void serve(Wire wire) {
    try (wire) {
      wire.socket().setSoTimeout(0);
      while (true) {
        Message request = wire.read();
        requests.add(request);
        String answer = rule.apply(request);
        if (answer == null) {
          return;
        }
        wire.send(answer);
      }
    } catch (IOException | UncheckedIOException closed) {
      // The gateway is done with this connection.
    }
  }

  private static void inBackground(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    socket.close();
    connections.forEach(Wire::close);
  }
}
