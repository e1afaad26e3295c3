package dev.weir.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Three servers on loopback, whose checkout and stock services can be broken and mended. */
public final class DemoShop implements AutoCloseable {
  /** On every answer of the shop's, which tells them from Weir's own. */
  static final String MARK = "X-Shop";

  private final ExecutorService workers = Executors.newCachedThreadPool();
  private final Map<String, HttpServer> servers = new HashMap<>();
  private final Semaphore encores = new Semaphore(0);
  private volatile Set<String> broken = Set.of();

  public DemoShop() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    for (String name : List.of("SHOP_1", "SHOP_2", "ORDERS")) {
      HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
      server.createContext("/", this::respond);
      server.setExecutor(workers);
      server.start();
      servers.put(name, server);
    }
  }

  /**
   * The policy that guards it, which reads {@code LISTEN}, {@code ADMIN} and {@code ADMIN_TOKEN}.
   */
  public String policy() throws IOException {
    try (InputStream in = requireNonNull(DemoShop.class.getResourceAsStream("demo.yaml"))) {
      String text = new String(in.readAllBytes(), UTF_8);
      for (Map.Entry<String, HttpServer> server : servers.entrySet()) {
        String url = "http://127.0.0.1:" + server.getValue().getAddress().getPort();
        text = text.replace("${" + server.getKey() + "}", url);
      }
      return text;
    }
  }

  /** Breaks these services, and mends the others. */
  void breakOnly(String... services) {
    broken = Set.of(services);
  }

  /** Waits until somebody asks for the story again. */
  public void awaitEncore() throws InterruptedException {
    encores.drainPermits();
    encores.acquire();
  }

  private void respond(HttpExchange exchange) throws IOException {
    String service = exchange.getRequestURI().getPath().replaceFirst("^/([^/]*).*", "$1");
    boolean fails = broken.contains(service);
    work(fails ? 120 : 15);
    if (fails) {
      send(exchange, 500, "{\"error\":\"the orders database is down\"}");
    } else {
      send(exchange, 200, serve(service));
    }
  }

  private String serve(String service) {
    return switch (service) {
      case "break" -> {
        breakOnly("checkout", "stock");
        yield "{\"broken\":true}";
      }
      case "mend" -> {
        breakOnly();
        yield "{\"broken\":false}";
      }
      case "again" -> {
        encores.release();
        yield "{\"playing\":true}";
      }
      case "stock" -> "{\"in_stock\":12}";
      case "checkout" -> "{\"ordered\":true}";
      default -> "[{\"sku\":\"kettle\",\"price\":25},{\"sku\":\"teapot\",\"price\":18}]";
    };
  }

  private static void work(int usualMillis) {
    double millis = usualMillis * Math.exp(ThreadLocalRandom.current().nextGaussian() / 3);
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.round(millis)));
  }

  private static void send(HttpExchange exchange, int status, String json) throws IOException {
    byte[] body = (json + "\n").getBytes(UTF_8);
    boolean head = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.getResponseHeaders().set(MARK, "demo");
    exchange.sendResponseHeaders(status, head ? -1 : body.length);
    if (!head) {
      exchange.getResponseBody().write(body);
    }
    exchange.close();
  }

  @Override
  public void close() {
    servers.values().forEach(server -> server.stop(0));
    workers.shutdownNow();
  }
}
