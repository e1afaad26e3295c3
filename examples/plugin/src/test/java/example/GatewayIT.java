package example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the packaged jar in the real gateway, with this folder's policy. */
@Timeout(120)
class GatewayIT {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static HttpServer backend;
  private static Process weir;
  private static String url;

  @BeforeAll
  static void start(@TempDir Path state) throws IOException {
    backend = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    backend.createContext(
        "/", call -> respond(call, "\"" + call.getRequestHeaders().getFirst("X-Tenant") + "\""));
    backend.createContext(
        "/webhooks",
        call -> respond(call, new String(call.getRequestBody().readAllBytes(), UTF_8)));
    // A token is its tenant's name, a hyphen and a number.
    backend.createContext(
        "/tenants",
        call -> respond(call, call.getRequestHeaders().getFirst("X-Token").split("-")[0]));
    backend.start();

    String backendUrl = "http://127.0.0.1:" + backend.getAddress().getPort();
    backend.createContext("/inventory/stock", call -> respond(call, backendUrl));
    ProcessBuilder command =
        new ProcessBuilder("../../weir", "run", "--plugins", "target/plugins", "weir.yaml");
    command
        .environment()
        .putAll(
            Map.of(
                "LISTEN",
                "127.0.0.1:0",
                "ADMIN_LISTEN",
                "127.0.0.1:0",
                "SHOP_URL",
                backendUrl,
                "REPORTS_URL",
                backendUrl,
                "TENANTS_URL",
                backendUrl + "/tenants",
                "INVENTORY_URL",
                backendUrl.replace("http", "inventory") + "/inventory",
                "WEBHOOK_SECRET",
                FiltersTest.SECRET,
                "XDG_STATE_HOME",
                state.toString(),
                "WEIR_JAVA_OPTS",
                "-Xshare:auto"));
    weir = command.redirectError(Path.of("target", "weir.log").toFile()).start();
    url =
        weir.inputReader()
            .lines()
            .filter(line -> line.contains("listening on"))
            .findFirst()
            .orElseThrow(() -> new AssertionError("Weir did not start; see target/weir.log"))
            .replaceAll(".* on (\\S+) .*", "$1");
  }

  @AfterAll
  static void stop() throws InterruptedException {
    backend.stop(0);
    weir.destroyForcibly().waitFor();
  }

  @Test
  void aTenantsTokensShareItsLimit() throws Exception {
    for (int i = 1; i <= 3; i++) {
      assertEquals(
          "{\"data\":\"acme\"}", send(to("/orders").header("X-Token", "acme-" + i)).body());
    }

    assertEquals(429, send(to("/orders").header("X-Token", "acme-4")).statusCode());
    assertEquals(200, send(to("/orders").header("X-Token", "globex-1")).statusCode());
  }

  @Test
  void aSignedBodyReachesTheBackendWhole() throws Exception {
    HttpRequest.Builder webhook = to("/webhooks").header("X-Signature", FiltersTest.SIGNATURE);

    assertEquals(
        FiltersTest.BODY,
        send(webhook.POST(HttpRequest.BodyPublishers.ofString(FiltersTest.BODY))).body());
    assertEquals(
        401, send(webhook.POST(HttpRequest.BodyPublishers.ofString("forged"))).statusCode());
  }

  @Test
  void stockGoesToTheServerThatTheInventoryLists() throws Exception {
    assertEquals(200, send(to("/stock")).statusCode());
  }

  @Test
  void reportsNeedATeam() throws Exception {
    assertEquals(400, send(to("/reports")).statusCode());
    assertEquals(200, send(to("/reports").header("X-Team", "sales")).statusCode());
  }

  private static HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create(url + path));
  }

  private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }

  private static void respond(HttpExchange call, String body) throws IOException {
    try (call) {
      byte[] bytes = body.getBytes(UTF_8);
      call.getResponseHeaders().set("Content-Type", "application/json");
      call.sendResponseHeaders(200, bytes.length);
      call.getResponseBody().write(bytes);
    }
  }
}
