package dev.weir.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;

/** A backend on loopback whose stock service can be broken and mended. */
public final class Shop implements AutoCloseable {
  private final HttpServer server;
  private final AtomicInteger calls = new AtomicInteger();
  private volatile boolean broken;

  public Shop() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.start();
  }

  /** The policy that guards the shop. It reads {@code LISTEN} and {@code SHOP}. */
  public static String policy() throws IOException {
    try (InputStream in = requireNonNull(Shop.class.getResourceAsStream("demo.yaml"))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  public String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  /** Requests that have reached the shop. */
  int calls() {
    return calls.get();
  }

  private void answer(HttpExchange exchange) throws IOException {
    calls.incrementAndGet();
    String path = exchange.getRequestURI().getPath();
    if (path.equals("/break") || path.equals("/mend")) {
      broken = path.equals("/break");
      send(exchange, 200, "{\"broken\":" + broken + "}");
    } else if (!path.startsWith("/stock")) {
      send(exchange, 200, "[{\"sku\":\"kettle\",\"price\":25},{\"sku\":\"teapot\",\"price\":18}]");
    } else if (broken) {
      send(exchange, 500, "{\"error\":\"the stock database is down\"}");
    } else {
      send(exchange, 200, "{\"in_stock\":12}");
    }
  }

  private static void send(HttpExchange exchange, int status, String json) throws IOException {
    byte[] body = (json + "\n").getBytes(UTF_8);
    boolean head = exchange.getRequestMethod().equals("HEAD");
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    exchange.sendResponseHeaders(status, head ? -1 : body.length);
    if (!head) {
      exchange.getResponseBody().write(body);
    }
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
