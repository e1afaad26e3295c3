package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;

class ShopTest {
  private final HttpClient client = HttpClient.newHttpClient();
  private String port;

  @Test
  void requestsAndTheSuppliersMethodAreProtected() throws Exception {
    try (var shop =
        SpringApplication.run(Shop.class, "--server.port=0", "--server.address=127.0.0.1")) {
      port = shop.getEnvironment().getProperty("local.server.port");
      HttpResponse<String> first = ask("GET", "/stock/hat");
      assertEquals("99", first.headers().firstValue("X-RateLimit-Remaining").orElseThrow());
      assertEquals("7 of hat", ask("GET", "/stock/hat").body());
      assertEquals("ask later about hat", ask("GET", "/stock/hat").body());
      for (int status : new int[] {401, 401, 401, 429}) {
        assertEquals(status, ask("POST", "/login").statusCode());
      }
    }
  }

  private HttpResponse<String> ask(String method, String path) throws Exception {
    return client.send(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
