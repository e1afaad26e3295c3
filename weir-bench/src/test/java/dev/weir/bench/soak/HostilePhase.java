package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One gateway, sized as in a 256 MB container and with default settings, under {@link
 * HostileClients} and a flood of invented keys, while ordinary clients count how often they are
 * served.
 */
final class HostilePhase {
  private static final double SERVED = 0.999;
  private static final int ORDINARY_CLIENTS = 8;
  private static final int REQUESTS_PER_CONNECTION = 5;
  private static final int FLOOD_BATCH = 200;
  private static final Pattern LENGTH = Pattern.compile("(?i)content-length: (\\d+)");

  private static final String POLICY =
      """
      listen: "127.0.0.1:${PORT}"
      admin: { listen: "127.0.0.1:${ADMIN_PORT}" }
      transport: %s
      upstreams: { shop: { servers: ["http://127.0.0.1:%d"] } }
      limits: { daily: { per: "header:X-Key", rate: 100000/day } }
      routes:
        api: { to: shop, breaker: {}, limits: { minute: { per: "header:X-Key", rate: 6000/min } } }
        hang: { path: /hang, to: shop }
        own: { path: /own, respond: { text: ok } }
        login: { path: /login, to: shop, limits: { tries: { per: "body:/name", rate: 20/h } } }
      """;

  private final LongAdder served = new LongAdder();
  private final LongAdder inventedKeys = new LongAdder();
  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final HostileBackend backend = new HostileBackend();
  private final Gateway gateway;
  private long end;

  /** With {@code sabotage} the ordinary clients meet a limit, so that the check must fail. */
  HostilePhase(Path launcher, String transport, boolean sabotage) throws IOException {
    Path folder = Files.createTempDirectory("weir-hostile-");
    String policy = POLICY.formatted(transport, backend.port);
    gateway =
        new Gateway(
            3,
            launcher,
            folder,
            sabotage ? policy.replace("6000/min", "1/min") : policy,
            Map.of("WEIR_JAVA_OPTS", "-XX:MaxRAM=256m -XX:MaxRAMPercentage=50"));
    System.err.println("The hostile phase's log is in " + folder);
  }

  /** Prints a summary in Markdown, and says whether the check held. */
  boolean run(Duration length, long seed) throws Exception {
    gateway.awaitListening();
    end = System.nanoTime() + length.toNanos();
    ExecutorService threads = Executors.newCachedThreadPool();
    for (int i = 0; i < ORDINARY_CLIENTS; i++) {
      Random random = new Random(seed + i);
      threads.execute(() -> repeat(() -> visit(random), failures::add));
    }
    threads.execute(() -> repeat(this::inventKeys, refused -> {}));
    try (HostileClients hostile = new HostileClients(gateway.port, seed)) {
      while (isRunning()) {
        hostile.round();
      }
      threads.shutdown();
      threads.awaitTermination(1, TimeUnit.MINUTES);
      return report(hostile);
    } finally {
      gateway.stop();
      backend.close();
    }
  }

  private boolean report(HostileClients hostile) throws IOException {
    long asked = served.sum() + failures.size();
    boolean alive =
        gateway.isAlive() && gateway.log().stream().noneMatch(line -> line.contains("OutOf"));
    boolean holds = alive && served.sum() >= SERVED * asked;
    System.out.printf("%n| The hostile phase | %s |%n|---|---|%n", holds ? "Holds" : "FAILED");
    System.out.printf(
        "| Hostile connections at once, and in all | %,d, %,d |%n",
        hostile.count(), hostile.opened);
    System.out.printf("| Invented keys | %,d |%n", inventedKeys.sum());
    System.out.printf("| Ordinary requests served | %,d of %,d |%n", served.sum(), asked);
    if (!failures.isEmpty()) {
      System.out.printf("| The first that were not | %s |%n", failures.stream().limit(3).toList());
    }
    if (alive) {
      System.out.printf("| Evictions | %,d |%n", gateway.metric("weir_budget_evictions_total"));
      System.out.printf("| Peak resident memory | %s |%n", gateway.peakMemory());
    } else {
      System.out.printf("| The gateway | Ran out of memory, or died |%n");
    }
    return holds;
  }

  private boolean isRunning() {
    return System.nanoTime() < end && gateway.isAlive();
  }

  private void repeat(Callable<?> step, Consumer<String> failed) {
    while (isRunning()) {
      try {
        step.call();
      } catch (Exception e) {
        failed.accept(e.toString());
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
      }
    }
  }

  /** A few requests on one connection, as a regular or as a newcomer. */
  private Void visit(Random random) throws IOException, InterruptedException {
    int address = 1 + random.nextInt(250);
    long user = random.nextInt(10) == 0 ? random.nextLong() : address;
    try (Socket socket = connect("127.0.2." + address)) {
      InputStream in = new BufferedInputStream(socket.getInputStream());
      for (int i = 0; i < REQUESTS_PER_CONNECTION; i++) {
        String login = "{\"name\":\"" + random.nextLong() + "\"}";
        String rest = " HTTP/1.1\r\nHost: a\r\nX-Key: u" + user + "\r\n";
        String request =
            switch (random.nextInt(10)) {
              case 0 ->
                  "POST /login" + rest + "Content-Length: " + login.length() + "\r\n\r\n" + login;
              case 1 -> "GET /medium" + rest + "\r\n";
              default -> "GET /small" + rest + "\r\n";
            };
        socket.getOutputStream().write(request.getBytes(UTF_8));
        String status = readResponse(in);
        if (!status.contains(" 200 ")) {
          throw new IOException(status);
        }
        served.increment();
        Thread.sleep(10);
      }
    }
    return null;
  }

  private Void inventKeys() throws IOException {
    try (Socket socket = connect("127.0.3.1")) {
      InputStream in = new BufferedInputStream(socket.getInputStream());
      while (isRunning()) {
        StringBuilder batch = new StringBuilder();
        for (int i = 0; i < FLOOD_BATCH; i++) {
          batch.append("GET /own HTTP/1.1\r\nHost: a\r\nX-Key: k");
          batch.append(inventedKeys.sum() + i).append("\r\n\r\n");
        }
        socket.getOutputStream().write(batch.toString().getBytes(UTF_8));
        for (int i = 0; i < FLOOD_BATCH; i++) {
          readResponse(in);
          inventedKeys.increment();
        }
      }
    }
    return null;
  }

  private Socket connect(String from) throws IOException {
    Socket socket = new Socket("127.0.0.1", gateway.port, InetAddress.getByName(from), 0);
    socket.setSoTimeout(10_000);
    return socket;
  }

  /** Reads a response that declares its length, and gives its status line. */
  private static String readResponse(InputStream in) throws IOException {
    StringBuilder head = new StringBuilder();
    while (head.length() < 4 || head.indexOf("\r\n\r\n", head.length() - 4) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("closed without a response");
      }
      head.append((char) next);
    }
    Matcher length = LENGTH.matcher(head);
    in.skipNBytes(length.find() ? Long.parseLong(length.group(1)) : 0);
    return head.substring(0, head.indexOf("\r"));
  }
}
