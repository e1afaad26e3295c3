package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.Wire;
import io.netty.handler.codec.http2.Http2Error;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** HTTP/2 and gRPC before an upstream that has a {@code concurrency}. */
class Http2OverloadTest extends FrameFixture {
  private static final String POLICY =
      """
      upstreams: { shop: { servers: [BACKEND], concurrency: 1 } }
      routes: { api: { to: shop } }
      """;
  private static final String GRPC = "content-type: application/grpc";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStreamThatIsResetOrLosesItsConnectionIsNeverForwarded(boolean reset) throws Exception {
    start(POLICY);
    FrameWire staying = caller().get(1, "/held");
    Wire server = backend.accept();
    server.read();
    FrameWire leaving = caller().request(1, false, "POST", "/gone", "content-length: 2");
    leaving.data(1, true, "hi").get(3, "/gone");
    awaitMetric(2, "weir_concurrency_waiting");
    if (reset) {
      leaving.reset(1, Http2Error.CANCEL).reset(3, Http2Error.CANCEL);
    } else {
      leaving.close();
    }
    awaitMetric(0, "weir_concurrency_waiting");

    staying.request(3, false, "POST", "/next", "content-length: 2").data(3, true, "hi");
    awaitMetric(1, "weir_concurrency_waiting");
    assertThat(server.send(Wire.response(204, "")).read())
        .matches(next -> next.target().equals("/next") && next.body().equals("hi"));
    assertThat(backend.connections()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void grpcPushbackCountsInAHeadOrInTrailers(boolean trailersOnly) throws Exception {
    start(POLICY);
    FrameWire caller = caller().request(1, true, "POST", "/a.B/C", GRPC);
    FrameWire server = FrameWire.server(backend.accept());
    refuse(server, caller, trailersOnly);
    // One call in a pause goes through, to learn whether it is over.
    refuse(server, caller.request(3, true, "POST", "/a.B/C", GRPC), trailersOnly);

    Frame shed = caller.request(5, true, "POST", "/a.B/C", GRPC).expect(HEADERS);
    assertThat(shed.header("grpc-status")).isEqualTo("14");
    assertThat(shed.header("retry-after")).isEqualTo("5");
  }

  private static void refuse(FrameWire server, FrameWire caller, boolean trailersOnly) {
    int stream = server.skipTo(HEADERS).stream();
    String pause = "grpc-retry-pushback-ms: 4500";
    if (trailersOnly) {
      server.headers(stream, true, ":status: 200", GRPC, "grpc-status: 8", pause);
    } else {
      server.headers(stream, false, ":status: 200", GRPC);
      caller.expect(HEADERS);
      server.headers(stream, true, "grpc-status: 8", pause);
    }
    assertThat(caller.expect(HEADERS).header("grpc-status")).isEqualTo("8");
  }
}
