package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.plugin.Headers;
import dev.weir.reload.ReloadTransaction;
import dev.weir.request.IpAddress;
import dev.weir.time.FakeClock;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;

/** A cache on a fake clock, with one route, whose callers come through a load balancer. */
abstract class CacheFixture {
  static final IpAddress ANN = IpAddress.parse("203.0.113.1");
  static final IpAddress BOB = IpAddress.parse("203.0.113.2");
  static final IpAddress BALANCER = IpAddress.parse("10.0.0.1");
  static final String OWN = "to: 'http://127.0.0.1:1', fallback: [{ cache: { max_age: 1h } }]";
  static final String SHARED = OWN.replace("1h", "1h, shared: true");

  final FakeClock clock = new FakeClock(Instant.parse("2026-03-02T10:00:00Z"));
  final ResponseCache cache = new ResponseCache(clock);
  Map<String, RouteFallbackCache> routes;

  @BeforeEach
  void startPrivate() {
    route(OWN);
  }

  void route(String settings) {
    policy("", settings);
  }

  void policy(String top, String settings) {
    String text = top + "\nlisten: 8080\nroutes: { api: { path: /**, " + settings + " } }\n";
    try (ReloadTransaction reload = ReloadTransaction.strict()) {
      routes =
          cache
              .prepare(PolicyLoader.load(text, "weir.yaml", name -> null).policy(), reload)
              .fallbacks();
      reload.commit();
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  static RequestHead get(String... fields) {
    return request("GET /a", fields);
  }

  static RequestHead request(String line, String... lines) {
    HeaderList fields = fields(lines);
    String[] parts = line.split(" ");
    return new RequestHead(
        HttpMethod.valueOf(parts[0]),
        parts[1],
        fields.get("Host", "shop.example"),
        HttpProtocol.HTTP_1_1,
        fields,
        HttpStream.UNKNOWN_LENGTH,
        false,
        new RemotePeer(BALANCER, BALANCER.toString(), false));
  }

  static ResponseHead response(int status, String... fields) {
    return new ResponseHead(
        HttpResponseStatus.valueOf(status), fields(fields), HttpStream.UNKNOWN_LENGTH);
  }

  private static HeaderList fields(String... lines) {
    HeaderList fields = new HeaderList();
    for (String line : lines) {
      String[] parts = line.split(": ", 2);
      fields.add(parts[0], parts[1]);
    }
    return fields;
  }

  CacheResponseRecorder begin(RequestHead request, IpAddress caller, ResponseHead response) {
    clock.advance(Duration.ofNanos(1));
    return routes
        .get("api")
        .record(
            request, new CacheClientIdentity(caller), response, true, clock.nanos(), clock.nanos());
  }

  static void finish(CacheResponseRecorder recording, String body) {
    if (recording != null) {
      recording.onData(ByteBuffer.wrap(body.getBytes(UTF_8)));
      recording.onEnd(Headers.create());
    }
  }

  /** Lets an answer pass on its way to a caller. */
  void pass(RequestHead request, IpAddress caller, ResponseHead response, String body) {
    finish(begin(request, caller, response), body);
  }

  /** Ann gets "old" for a bare GET, with these fields. */
  void passOld(String... fields) {
    pass(get(), ANN, response(200, fields), "old");
  }

  CachedResponse find(RequestHead request, IpAddress caller) {
    return routes.get("api").find(request, new CacheClientIdentity(caller), clock.nanos());
  }

  String body(RequestHead request, IpAddress caller) {
    CachedResponse stored = find(request, caller);
    return stored == null ? null : new String(stored.body(), UTF_8);
  }

  double bytes() {
    return ((GaugeSnapshot) cache.snapshots().get(0)).getDataPoints().get(0).getValue();
  }
}
