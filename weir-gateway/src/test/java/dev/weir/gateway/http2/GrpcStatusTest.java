package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The status and the timing of the gRPC errors that are Weir's own. */
class GrpcStatusTest extends FrameFixture {
  private static final String GRPC = "content-type: application/grpc";

  @ParameterizedTest
  @CsvSource({"/none, 12", "/100%, 13", "/401, 16", "/403, 7", "/418, 2", "/off, 14", "/spent, 8"})
  void anErrorFollowsGrpcsTableForGrpcAndGrpcWebAlike(String path, String code) throws Exception {
    start(
        """
        routes:
          a: { path: /401, respond: { status: 401 } }
          b: { path: /403, respond: { status: 403 } }
          c: { path: /418, respond: { status: 418 } }
          d: { path: /off, to: BACKEND, enabled: false }
          e: { path: /spent, to: BACKEND, limits: { none: { rate: 0/s } } }
        """);

    Frame head = caller().request(1, true, "POST", path, GRPC).skipTo(HEADERS);
    Message web = ask("POST " + path, "Content-Type: application/grpc-web-text");

    assertThat(head.header("grpc-status")).isEqualTo(code);
    assertThat(web.status()).isEqualTo(200);
    assertThat(web.body()).isEmpty();
    assertThat(web.fields())
        .contains("grpc-status: " + code, "Content-Type: application/grpc-web-text");
  }

  @ParameterizedTest
  @CsvSource({"300S, 300", "5M, 300", "45000m, 45", "99999999H, 600", "1S, 30", "soon, 30"})
  void aDeadlineExtendsTheWaitForTheFirstMessageUpToTheIdleTimeout(String deadline, int seconds)
      throws Exception {
    start(
        """
        upstreams: { events: { servers: [BACKEND], protocol: http1, timeouts: { idle: 10min } } }
        routes: { api: { to: events } }
        """);
    FrameWire client = caller();
    client.request(1, true, "POST", "/Watch", GRPC, "grpc-timeout: " + deadline);
    Wire server = backend.accept();
    server.read();
    client.request(3, true, "POST", "/Watch", GRPC, "grpc-timeout: " + deadline);
    backend.accept().read();

    clock.advance(Duration.ofSeconds(seconds - 1));
    Thread.sleep(60); // Lets the timers be looked at.
    server.send(response(200, "", "grpc-status: 0"));
    assertThat(client.skipTo(HEADERS).header("grpc-status")).isEqualTo("0");
    clock.advance(Duration.ofSeconds(2));
    assertThat(client.skipTo(HEADERS).header("grpc-status")).isEqualTo("14");
  }

  @Test
  void anOrdinaryRequestCannotExtendItsTimeout() throws Exception {
    start(PLAIN);
    Wire client = connect().send(request("GET /", "grpc-timeout: 5M"));
    backend.accept().read();

    clock.advance(Duration.ofSeconds(31));

    assertThat(client.read().status()).isEqualTo(504);
  }
}
