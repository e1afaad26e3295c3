package dev.weir.cli.demo;

import java.io.IOException;
import java.io.PrintStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Sends real requests through the gateway, and prints what came back. */
public final class Tour {
  private static final List<String> SHOWN = List.of("X-RateLimit-Remaining", "Retry-After");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String gateway;
  private final Shop shop;
  private final PrintStream out;

  public Tour(String gateway, Shop shop, PrintStream out) {
    this.gateway = gateway;
    this.shop = shop;
    this.out = out;
  }

  public void play() throws IOException, InterruptedException {
    out.println("\n1. A limit: each address gets 5 requests in any 10 seconds.");
    show("/products", 7);

    out.println("\n2. A breaker: the stock service fails, and after 3 failures Weir spares it.");
    send("POST", "/break");
    HttpResponse<Void> last = show("/stock/kettle", 5);

    out.println(
        "\n3. The service is mended. Once Retry-After has passed, a probe closes the breaker.");
    send("POST", "/mend");
    TimeUnit.SECONDS.sleep(last.headers().firstValueAsLong("Retry-After").orElse(0));
    show("/stock/kettle", 2);
  }

  public void invite() {
    out.println("\nNow try it yourself. Ctrl-C stops the demo.");
    out.println("  curl -i " + gateway + "/products");
    out.println("  curl -i " + gateway + "/stock/kettle");
    out.println("  curl -X POST " + gateway + "/break    # and /mend");
  }

  private HttpResponse<Void> show(String path, int times) throws IOException, InterruptedException {
    int before = shop.calls();
    HttpResponse<Void> response = send("GET", path);
    StringBuilder line = new StringBuilder("   GET " + path + "  " + response.statusCode());
    line.append(shop.calls() > before ? " from the shop" : " from Weir    ");
    for (String name : SHOWN) {
      response
          .headers()
          .firstValue(name)
          .ifPresent(value -> line.append("  " + name + ": " + value));
    }
    out.println(line.toString().stripTrailing());
    return times > 1 ? show(path, times - 1) : response;
  }

  private HttpResponse<Void> send(String method, String path)
      throws IOException, InterruptedException {
    return client.send(
        HttpRequest.newBuilder(URI.create(gateway + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        HttpResponse.BodyHandlers.discarding());
  }
}
