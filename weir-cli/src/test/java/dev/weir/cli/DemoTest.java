package dev.weir.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DemoTest {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @Test
  void theStoryShowsALimitABreakerAFallbackAndRecovery() {
    Run demo = Run.weir("demo", "--once", "--pace", "0");
    assertThat(demo.status()).isZero();
    assertThat(demo.out())
        .containsSubsequence(
            "1. Normal traffic",
            "200 from the shop",
            "2. A scraper",
            "429 from Weir",
            "200 from the shop",
            "3. A failing backend",
            "500 from the shop",
            "503 from Weir",
            "4. Fallbacks",
            "200 from the cache fallback",
            "5. Recovery",
            "/checkout     200 from the shop",
            "/stock/kettle  200 from the shop");
  }

  @Test
  void itsLinkUnlocksThePolicyWhoseCopyGoesWhenItStops() throws Exception {
    try (Server demo = Server.start("demo", "--pace", "600")) {
      String[] link = demo.awaitLine("/#token=").strip().split("#token=");
      demo.awaitLine("1. Normal traffic");
      assertThat(send("GET", link[0], "", "").body()).contains("<title>Weir</title>");
      assertThat(send("GET", link[0] + "api/story", "", "").body()).contains("A scraper");
      assertThat(send("GET", link[0] + "dashboard/panels/story.js", "", "").body())
          .contains("/api/story");

      String url = link[0] + "api/policy";
      String edited = send("GET", url, "", "").body().replace("5/10s", "7/10s");
      assertThat(edited).doesNotContain(link[1]);
      assertThat(send("PUT", url, edited, "guess").statusCode()).isEqualTo(401);
      assertThat(send("PUT", url, edited, link[1]).statusCode()).isEqualTo(200);
      assertThat(send("GET", demo.url() + "/products", "", "").headers().map().toString())
          .containsIgnoringCase("x-ratelimit-limit=[7]");

      String status = send("GET", link[0] + "api/status", "", "").body();
      Path copy = Path.of(status.replaceFirst("(?s).*?\"source\":\"([^\"]+)\".*", "$1"));
      assertThat(copy).exists();
      demo.process().toHandle().destroy();
      assertThat(demo.process().waitFor()).isZero();
      assertThat(copy.getParent()).doesNotExist();
    }
  }

  private HttpResponse<String> send(String method, String url, String body, String token)
      throws Exception {
    return client.send(
        HttpRequest.newBuilder(URI.create(url))
            .method(method, BodyPublishers.ofString(body))
            .header("Authorization", "Bearer " + token)
            .build(),
        BodyHandlers.ofString());
  }
}
