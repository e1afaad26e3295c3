package dev.weir.gateway.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class AdminAccessCheckTest extends AdminFixture {
  private static final String READ = "GET /api/status";
  private static final String CHANGE = "PUT /api/maintenance";

  private int code(String line, String... fields) {
    return call(gateway, line, line.startsWith("PUT") ? "true" : "", fields).status();
  }

  @Test
  void everyChangeNeedsTheToken() throws IOException {
    start(ADMIN + API);
    for (String line :
        List.of(
            CHANGE,
            "DELETE /api/maintenance",
            "PUT /api/routes/api/enabled",
            "PUT /api/routes/api/breaker",
            "PUT /api/limits/api/per-ip/mode",
            "DELETE" + counters("api/per-ip", "127.0.0.1"))) {
      assertThat(code(line)).as(line).isEqualTo(401);
      assertThat(code(line, BEARER + "x")).as(line).isEqualTo(401);
    }
    assertThat(status().get("overrides")).isEmpty();
    assertThat(code(CHANGE, "Authorization: bearer " + TOKEN)).isEqualTo(200);
    assertThat(call(gateway, READ, "").json().at("/access/may_change").asBoolean()).isFalse();
    assertThat(status().at("/access/may_change").asBoolean()).isTrue();
  }

  @Test
  void withNoTokenSetAChangeSaysWhatToSet() throws IOException {
    start(API);
    refused(CHANGE, "true", 403, "admin: { token:");
    assertThat(code(READ)).isEqualTo(200);
  }

  @Test
  void onAnotherInterfaceReadingNeedsTheTokenToo() throws IOException {
    start(ADMIN.replace("127.0.0.1", "0.0.0.0") + API);
    assertThat(List.of(READ, "GET /api/history", "POST /api/explain", "GET /api/counters"))
        .allMatch(line -> code(line) == 401);
    assertThat(code(READ, BEARER, "Host: weir.internal")).isEqualTo(200);
    assertThat(code("GET /metrics", "Host: weir.internal")).isEqualTo(200);
  }

  @Test
  void aPageFromAnotherOriginCanNeitherReadNorChange() throws IOException {
    start(ADMIN + API);
    for (String sign :
        List.of(
            "Origin: http://evil.test",
            "Origin: null",
            "Origin: http://127.0.0.1:3000",
            "Sec-Fetch-Site: cross-site",
            "Sec-Fetch-Site: same-site")) {
      assertThat(List.of(READ, CHANGE, "GET /metrics", "OPTIONS /api/maintenance"))
          .as(sign)
          .allMatch(line -> code(line, BEARER, sign) == 403);
    }
    assertThat(code(CHANGE, BEARER, "Origin: http://127.0.0.1:9901")).isEqualTo(200);
    assertThat(code(READ, "Sec-Fetch-Site: same-origin")).isEqualTo(200);
  }

  @Test
  void aNameThatWasPointedAtLoopbackReadsNothing() throws IOException {
    start(ADMIN + API);
    assertThat(code(READ, "Host: evil.test", "Origin: http://evil.test")).isEqualTo(401);
    assertThat(code(READ, "Host: 127.0.0.1.evil.test")).isEqualTo(401);
    assertThat(code("GET /metrics", "Host: evil.test", "Accept-Language: en")).isEqualTo(401);
    assertThat(List.of("localhost:9901", "[::1]:9901", "127.0.0.1"))
        .allMatch(host -> code(READ, "Host: " + host) == 200);
  }

  @Test
  void aBodyIsGatheredFromItsChunksUpToItsCap() throws IOException {
    start(ADMIN + API);
    String head = Wire.request(CHANGE, BEARER, "Transfer-Encoding: chunked");
    Wire wire = closing(Wire.to(gateway.adminAddress().port()));
    assertThat(wire.send(head + "2\r\ntr\r\n2\r\nue\r\n0\r\n\r\n").read().status()).isEqualTo(200);
    assertThat(wire.send(head + "10001\r\n" + " ".repeat(0x10001)).read().status()).isEqualTo(413);
    Message wrongMethod = call(gateway, "POST /api/maintenance", "");
    assertThat(wrongMethod.header("Allow")).isEqualTo("PUT, DELETE");
  }

  @Test
  void aHandlerThatBlocksHoldsUpNoOther() throws IOException {
    start(ADMIN + API);
    CompletableFuture<AdminResponse> later = new CompletableFuture<>();
    gateway.adminPaths().read("GET", "/slow", request -> later.join());
    Wire wire = closing(Wire.to(gateway.adminAddress().port()));
    wire.send(Wire.request("GET /slow", BEARER));
    assertThat(List.of("GET /healthz", READ)).allMatch(line -> code(line) == 200);
    later.complete(AdminResponse.text("done"));
    assertThat(wire.read().body()).isEqualTo("done");
  }
}
