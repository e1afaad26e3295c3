package dev.weir.bench;

import dev.weir.bench.SelectorLoop.MessageConnection;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * Both ends of WebSockets through a gateway: a backend that echoes, and callers that each send a
 * small message as soon as the last is back. Each echo counts as a request.
 */
final class WebSocketEcho {
  static final String PATH = "/socket";

  private static final String UPGRADE = "Connection: Upgrade\r\nUpgrade: websocket\r\n";
  private static final String HANDSHAKE =
      "GET %s HTTP/1.1\r\nHost: shop.example\r\nX-Key: key-0\r\n%s".formatted(PATH, UPGRADE)
          + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";
  private static final String SWITCHING = "HTTP/1.1 101 ";
  private static final String ACCEPTANCE =
      "%sSwitching Protocols\r\n%sSec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=\r\n\r\n"
          .formatted(SWITCHING, UPGRADE);

  /** Ends in an empty line, which is where a switchboard takes a message to end. */
  private static final String TEXT = BenchEnvironment.body(Workload.SMALL_BODY - 4) + "\r\n\r\n";

  /** A caller's frame is masked, here with zeros. */
  private static final String SENT = "\u0081" + (char) (0x80 | TEXT.length()) + "\0\0\0\0" + TEXT;

  private static final String ECHOED = "\u0081" + (char) TEXT.length() + TEXT;
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);
  private static final long STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final SelectorLoop board = new SelectorLoop();
  private final int port =
      board.listen((line, message) -> line.send(message.equals(SENT) ? ECHOED : ACCEPTANCE));

  WebSocketEcho() throws IOException {}

  /** The backend's, which answers only during {@link #run}. */
  int port() {
    return port;
  }

  LoadResult run(ServerProcess server, Workload work, int seconds) throws IOException {
    long start = System.nanoTime();
    EchoRound round = new EchoRound(start + TimeUnit.SECONDS.toNanos(seconds));
    for (int i = 0; i < work.connections(); i++) {
      board.connect(server.port(), new EchoClient(round)::receive).send(HANDSHAKE);
    }
    while (round.finished < work.connections() && System.nanoTime() < round.end + PATIENCE_NANOS) {
      board.runUntil(System.nanoTime() + STEP_NANOS);
    }
    long[] nanos = round.nanos.build().sorted().toArray();
    return new LoadResult(
        nanos.length,
        (System.nanoTime() - start) / 1000,
        nanos.length == 0 ? 0 : nanos[(int) (nanos.length * 0.99)] / 1000,
        round.wrong,
        work.connections() - round.finished);
  }

  private static final class EchoRound {
    final long end;
    final LongStream.Builder nanos = LongStream.builder();
    int wrong;
    int finished;

    EchoRound(long end) {
      this.end = end;
    }
  }

  private static final class EchoClient {
    private final EchoRound round;
    private boolean upgraded;
    private long sent;

    EchoClient(EchoRound round) {
      this.round = round;
    }

    void receive(MessageConnection line, String message) {
      long now = System.nanoTime();
      boolean right = upgraded ? message.equals(ECHOED) : message.startsWith(SWITCHING);
      if (upgraded) {
        round.nanos.add(now - sent);
      }
      if (right && now < round.end) {
        upgraded = true;
        sent = now;
        line.send(SENT);
      } else {
        round.wrong += right ? 0 : 1;
        round.finished++;
        line.close();
      }
    }
  }
}
