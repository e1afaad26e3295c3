package dev.weir.gateway.http2;

import static dev.weir.gateway.http2.FrameWire.DATA;
import static dev.weir.gateway.http2.FrameWire.HEADERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http2.FrameWire.Frame;
import dev.weir.gateway.kit.GatewayFixture;
import java.time.Duration;

/** A gateway with callers that speak HTTP/2 frame by frame. */
abstract class FrameFixture extends GatewayFixture {
  static final String OWN_AND_PLAIN =
      """
      routes:
        api: { path: /**, to: BACKEND }
        own: { path: /own, respond: { text: own } }
      """;

  FrameWire caller(int... settings) {
    return FrameWire.client(connect(), settings);
  }

  /** Lets time pass until the gateway sends something. */
  void passTimeUntilInput(Duration step, FrameWire peer) {
    passTimeUntil(step, peer.wire::hasInput);
  }

  static void assertServes(FrameWire caller, int stream) {
    Frame head = caller.get(stream, "/own").expect(HEADERS);
    assertThat(head.stream()).isEqualTo(stream);
    assertThat(head.status()).isEqualTo(200);
    assertThat(caller.expect(DATA).text()).isEqualTo("own");
  }
}
