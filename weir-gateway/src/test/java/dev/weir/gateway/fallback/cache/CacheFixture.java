package dev.weir.gateway.fallback.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.stream.Fields;
import dev.weir.gateway.stream.Peer;
import dev.weir.gateway.stream.Protocol;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.gateway.stream.ResponseHead;
import dev.weir.gateway.stream.Stream;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.request.Address;
import dev.weir.time.FakeClock;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;

/** A cache on a fake clock, with one route, whose callers come through a load balancer. */
abstract class CacheFixture {
  static final Address ANN = Address.parse("203.0.113.1");
  static final Address BOB = Address.parse("203.0.113.2");
  static final Address BALANCER = Address.parse("10.0.0.1");
  static final String OWN = "to: 'http://127.0.0.1:1', fallback: [{ cache: { max_age: 1h } }]";
  static final String SHARED = OWN.replace("1h", "1h, shared: true");

  final FakeClock clock = new FakeClock(Instant.parse("2026-03-02T10:00:00Z"));
  final AnswerCache cache = new AnswerCache(clock);

  @BeforeEach
  void startPrivate() {
    route(OWN);
  }

  void route(String settings) {
    policy("", settings);
  }

  void policy(String top, String settings) {
    String text = top + "\nlisten: 8080\nroutes: { api: { path: /**, " + settings + " } }\n";
    try {
      cache.apply(PolicyLoader.load(text, "weir.yaml", name -> null).policy());
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  static RequestHead get(String... fields) {
    return request("GET /a", fields);
  }

  static RequestHead request(String line, String... lines) {
    Fields fields = fields(lines);
    String[] parts = line.split(" ");
    return new RequestHead(
        HttpMethod.valueOf(parts[0]),
        parts[1],
        fields.get("Host", "shop.example"),
        Protocol.HTTP_1_1,
        fields,
        Stream.UNKNOWN_LENGTH,
        false,
        new Peer(BALANCER, BALANCER.toString(), false));
  }

  static ResponseHead answer(int status, String... fields) {
    return new ResponseHead(
        HttpResponseStatus.valueOf(status), fields(fields), Stream.UNKNOWN_LENGTH);
  }

  private static Fields fields(String... lines) {
    Fields fields = new Fields();
    for (String line : lines) {
      String[] parts = line.split(": ", 2);
      fields.add(parts[0], parts[1]);
    }
    return fields;
  }

  Recording begin(RequestHead request, Address caller, ResponseHead response) {
    clock.advance(Duration.ofNanos(1));
    return cache.route("api").record(request, caller, response, clock.nanos(), clock.nanos());
  }

  static void finish(Recording recording, String body) {
    if (recording != null) {
      recording.add(Unpooled.wrappedBuffer(body.getBytes(UTF_8)));
      recording.complete();
    }
  }

  /** Lets an answer pass on its way to a caller. */
  void pass(RequestHead request, Address caller, ResponseHead response, String body) {
    finish(begin(request, caller, response), body);
  }

  /** Ann gets "old" for a bare GET, with these fields. */
  void passOld(String... fields) {
    pass(get(), ANN, answer(200, fields), "old");
  }

  Stored find(RequestHead request, Address caller) {
    return cache.route("api").find(request, caller, clock.nanos());
  }

  String body(RequestHead request, Address caller) {
    Stored stored = find(request, caller);
    return stored == null ? null : new String(stored.body(), UTF_8);
  }

  double bytes() {
    return ((GaugeSnapshot) cache.snapshots().get(0)).getDataPoints().get(0).getValue();
  }
}
