package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A network path to the broker, whose connections a test can cut by their jobs. */
final class BrokerRelay implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<Socket, String> jobs = new ConcurrentHashMap<>();
  private final Rabbit rabbit;
  private volatile String barred = "";

  BrokerRelay(Rabbit rabbit) throws IOException {
    this.rabbit = rabbit;
    threads.submit(
        () -> {
          while (true) {
            Socket near = server.accept();
            Socket far = new Socket(InetAddress.getLoopbackAddress(), rabbit.port());
            threads.submit(() -> carry(near, far));
            threads.submit(() -> carry(far, near));
          }
        });
  }

  String url() {
    return rabbit.url().replace(":" + rabbit.port(), ":" + server.getLocalPort());
  }

  /** Breaks the connections for {@code publishing} or {@code delivery}. */
  void cut(String job) throws IOException {
    for (Map.Entry<Socket, String> connection : jobs.entrySet()) {
      if (connection.getValue().equals(job)) {
        connection.getKey().close();
      }
    }
  }

  /** Lets no connection through for this job, and all for the other. */
  void bar(String job) throws IOException {
    barred = job;
    cut(job);
  }

  private Void carry(Socket from, Socket to) throws IOException {
    try (from;
        to) {
      byte[] buffer = new byte[8192];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        String text = new String(buffer, 0, count, ISO_8859_1);
        for (String job : List.of("publishing", "delivery")) {
          if (text.contains("weir " + job)) {
            jobs.put(from, job);
          }
        }
        if (barred.equals(jobs.get(from))) {
          break;
        }
        to.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }

  @Override
  public void close() throws IOException {
    server.close();
    cut("publishing");
    cut("delivery");
    threads.shutdownNow();
  }
}
