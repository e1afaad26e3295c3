package dev.weir.cli.demo;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The shop's callers, who send real requests. Their addresses are those set aside for examples, and
 * travel in {@code X-Forwarded-For}.
 */
public final class DemoClients implements AutoCloseable {
  static final String SHOPPER = "192.0.2.254";
  static final String SCRAPER = "203.0.113.66";

  private static final String PARTNER = "198.51.100.7";
  private static final List<String> GOODS = List.of("kettle", "teapot", "toaster", "whisk");
  private static final int TICKS_A_SECOND = 50;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final Random random = new Random();
  private final String gateway;
  private int turn;
  private volatile boolean scraping;

  @SuppressWarnings("FutureReturnValueIgnored") // It ticks until it is closed.
  public DemoClients(String gateway) {
    this.gateway = gateway;
    timer.scheduleWithFixedDelay(this::tick, 0, 1000 / TICKS_A_SECOND, TimeUnit.MILLISECONDS);
  }

  String gateway() {
    return gateway;
  }

  void scraping(boolean on) {
    scraping = on;
  }

  HttpResponse<Void> ask(String clientAddress, String method, String path)
      throws IOException, InterruptedException {
    return client.send(request(clientAddress, method, path), BodyHandlers.discarding());
  }

  private void tick() {
    // Shoppers take turns, so that none comes near a limit.
    String shopper = "192.0.2." + (1 + turn);
    turn = (turn + 1) % 250;
    String item = GOODS.get(random.nextInt(GOODS.size()));
    sometimes(30, shopper, "GET", "/products/" + item);
    sometimes(20, shopper, "GET", "/stock/" + item);
    sometimes(12, shopper, "POST", "/checkout");
    sometimes(4, shopper, "GET", "/search?q=" + item);
    sometimes(4, PARTNER, "GET", "/search?q=" + item);
    sometimes(scraping ? 45 : 0, SCRAPER, "GET", "/products/" + item);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The gateway counts the answers.
  private void sometimes(int perSecond, String clientAddress, String method, String path) {
    if (random.nextInt(TICKS_A_SECOND) < perSecond) {
      client.sendAsync(request(clientAddress, method, path), BodyHandlers.discarding());
    }
  }

  private HttpRequest request(String clientAddress, String method, String path) {
    return HttpRequest.newBuilder(URI.create(gateway + path))
        .method(method, HttpRequest.BodyPublishers.noBody())
        .header("X-Forwarded-For", clientAddress)
        .timeout(Duration.ofSeconds(10))
        .build();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
