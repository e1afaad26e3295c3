package dev.weir.gateway.cache;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.time.Duration;

/** A route with a {@code cache}, whose backend numbers its responses. */
abstract class HttpCacheFixture extends GatewayFixture {
  static final String FRESH = "Cache-Control: max-age=60";
  static final String PUBLIC = "Cache-Control: public, max-age=60";

  static String route(String settings) {
    return "routes: { api: { path: /**, to: BACKEND, " + settings + " } }\n";
  }

  void respondWith(int status, String... headers) {
    backend.answering(
        request -> Wire.response(status, status == 304 ? "" : "v" + upstreamRequests(), headers));
  }

  int upstreamRequests() {
    return backend.requests().size();
  }

  Message lastUpstreamRequest() {
    return backend.requests().get(upstreamRequests() - 1);
  }

  String get(String target, String... headers) {
    return ask("GET " + target, headers).body();
  }

  void passSeconds(int seconds) {
    clock.advance(Duration.ofSeconds(seconds));
  }
}
