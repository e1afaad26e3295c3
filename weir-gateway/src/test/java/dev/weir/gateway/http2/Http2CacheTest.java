package dev.weir.gateway.http2;

import static io.netty.handler.codec.http2.Http2FrameTypes.DATA;
import static io.netty.handler.codec.http2.Http2FrameTypes.HEADERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import io.netty.handler.codec.http2.Http2Error;
import org.junit.jupiter.api.Test;

class Http2CacheTest extends FrameFixture {
  @Test
  void streamThatIsResetStillFillsTheCacheForOneThatWaits() throws Exception {
    start("routes: { api: { to: BACKEND, cache: true } }");
    FrameWire client = caller().get(1, "/a");
    Wire server = backend.accept();
    server.read();
    client.get(3, "/a").reset(1, Http2Error.CANCEL).sync();
    server.send(Wire.response(200, "one", "Cache-Control: max-age=60"));

    assertThat(client.expect(HEADERS).headers().get("cache-status"))
        .hasToString("Weir; fwd=miss; collapsed");
    assertThat(client.expect(DATA).text()).isEqualTo("one");
    assertThat(client.get(5, "/a").expect(HEADERS).headers().get("cache-status"))
        .hasToString("Weir; hit; ttl=60");
    assertThat(client.expect(DATA).text()).isEqualTo("one");
  }
}
