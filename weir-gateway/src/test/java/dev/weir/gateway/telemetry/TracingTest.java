package dev.weir.gateway.telemetry;

import static dev.weir.gateway.telemetry.LogFixture.PARENT;
import static dev.weir.gateway.telemetry.LogFixture.TRACE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TracingTest extends GatewayFixture {
  private static final String RARELY = "sample: 0.000000001%";

  private final Backend collector = closing(new Backend()).answering(200, "");

  @BeforeEach
  void serve() {
    backend.answering(200, "ok");
  }

  private String tracing(String options) {
    return "tracing: { otlp: '%s', %s }\n".formatted(collector.url(), options);
  }

  /** An export request has the fields of {@code TracesData}. */
  private static TracesData decode(Message posted) {
    try {
      return TracesData.parseFrom(posted.body().getBytes(ISO_8859_1));
    } catch (InvalidProtocolBufferException e) {
      throw new AssertionError(e);
    }
  }

  private static List<Span> spans(Backend collector) {
    return collector.requests().stream()
        .flatMap(posted -> decode(posted).getResourceSpansList().stream())
        .flatMap(resource -> resource.getScopeSpansList().stream())
        .flatMap(scope -> scope.getSpansList().stream())
        .toList();
  }

  private List<Span> awaitSpans(int count) {
    Await.until(count + " spans have come", () -> spans(collector).size() >= count);
    return spans(collector);
  }

  private static Map<String, Object> attributes(List<KeyValue> pairs) {
    return pairs.stream()
        .collect(
            toMap(
                KeyValue::getKey,
                pair -> pair.getValue().getAllFields().values().iterator().next()));
  }

  private static String hex(ByteString id) {
    return HexFormat.of().formatHex(id.toByteArray());
  }

  private static String marks(Span span) {
    Map<String, Object> all = attributes(span.getAttributesList());
    return "%s %s %s %s %s"
        .formatted(
            all.get("http.response.status_code"),
            span.getStatus().getCode() == Status.StatusCode.STATUS_CODE_ERROR ? "error" : "unset",
            all.get("error.type"),
            all.get("resilience.policy"),
            all.get("resilience.triggered_by"));
  }

  @Test
  void aSpanJoinsItsCallersTraceAndIsTheUpstreamsParent() throws IOException {
    backend.answering(
        request -> {
          clock.advance(Duration.ofMillis(7));
          return Wire.response(200, "ok");
        });
    start(
        tracing(RARELY + ", service_name: edge, headers: { X-Team-Key: k1 }")
            + "routes: { stock: { path: [/items, '/stock/{sku}'], to: BACKEND } }");
    ask(
        "GET /stock/SECRET1?token=SECRET2",
        PARENT,
        "tracestate: a=1",
        "baggage: user=SECRET3",
        "Authorization: Bearer SECRET4");
    Span span = awaitSpans(1).get(0);
    assertThat(span.getName()).isEqualTo("GET /stock/{sku}");
    assertThat(span.getKind()).isEqualTo(Span.SpanKind.SPAN_KIND_SERVER);
    assertThat(hex(span.getTraceId())).isEqualTo(TRACE);
    assertThat(hex(span.getParentSpanId())).isEqualTo("00f067aa0ba902b7");
    assertThat(span.getStartTimeUnixNano()).isEqualTo(START.toEpochMilli() * 1_000_000);
    assertThat(span.getEndTimeUnixNano() - span.getStartTimeUnixNano()).isEqualTo(7_000_000);
    assertThat(attributes(span.getAttributesList()))
        .containsEntry("http.route", "/stock/{sku}")
        .containsEntry("http.request.method", "GET")
        .containsEntry("client.address", "127.0.0.1")
        .containsEntry("weir.outcome", "allowed");
    assertThat(marks(span)).isEqualTo("200 unset null null null");

    Message posted = collector.requests().get(0);
    assertThat(posted.line()).startsWith("POST /v1/traces ");
    assertThat(posted.header("X-Team-Key")).isEqualTo("k1");
    assertThat(posted.body()).doesNotContainIgnoringCase("secret");
    assertThat(attributes(decode(posted).getResourceSpans(0).getResource().getAttributesList()))
        .containsEntry("service.name", "edge");

    Message passed = backend.requests().get(0);
    assertThat(passed.header("traceparent"))
        .isEqualTo("00-" + TRACE + "-" + hex(span.getSpanId()) + "-01");
    assertThat(passed.header("tracestate")).isEqualTo("a=1");
    assertThat(passed.header("baggage")).isEqualTo("user=SECRET3");
  }

  @Test
  void aFaultyTraceparentStartsANewTrace() throws IOException {
    start(tracing("sample: 100%") + PLAIN);
    List<String> faulty =
        List.of(
            "traceparent: junk",
            PARENT + "-more",
            PARENT.replace("4bf", "4BF"),
            PARENT.replace("00-4", "ff-4"),
            PARENT.replace(TRACE, "0".repeat(32)));
    faulty.forEach(parent -> ask("BREW /", parent, "tracestate: a=1"));
    List<Span> spans = awaitSpans(faulty.size());
    for (int i = 0; i < faulty.size(); i++) {
      assertThat(spans.get(i).getParentSpanId()).isEmpty();
      assertThat(spans.get(i).getName()).isEqualTo("HTTP /**");
      assertThat(backend.requests().get(i).header("traceparent"))
          .matches("00-" + hex(spans.get(i).getTraceId()) + "-\\w{16}-01");
      assertThat(backend.requests().get(i).header("tracestate")).isNull();
    }
  }

  @Test
  void refusalsAreMarkedAndA429IsNoError() throws IOException {
    backend.answering(500, "no");
    start(
        tracing("sample: 100%")
            + """
            upstreams: { shop: { servers: [BACKEND] } }
            routes:
              scarce: { path: /scarce, respond: { text: ok }, limits: { l: { per: ip, rate: 1/h } } }
              frail: { path: /frail, to: shop, breaker: { open_when: [{ consecutive_failures: 1 }] } }
              spare: { path: /spare, to: shop, fallback: [{ respond: { text: later } }] }
              dark: { path: /dark, to: shop, enabled: false }
            """);
    List.of("scarce", "scarce", "frail", "frail", "spare", "dark", "none")
        .forEach(path -> ask("GET /" + path));
    assertThat(awaitSpans(7))
        .extracting(TracingTest::marks)
        .containsExactly(
            "200 unset null null null",
            "429 unset rate_limit scarce/l ip",
            "500 error 500 null null",
            "503 error circuit_breaker_open frail breaker_open",
            "200 unset null shop upstream_failure",
            "503 error route_off dark switched_off",
            "404 unset null null null");
  }

  @Test
  void aCallerCanHaveOnlySoManyTracedAndTheRestPassUntouched() throws IOException {
    start(tracing(RARELY + ", follow: 5") + PLAIN);
    statuses(20, "GET /", PARENT);
    clock.advance(Duration.ofMillis(400));
    statuses(20, "GET /", PARENT);
    assertThat(backend.requests())
        .filteredOn(request -> !PARENT.endsWith(request.header("traceparent")))
        .hasSize(7);
    assertThat(awaitSpans(7)).hasSize(7);
  }

  @Test
  void reloadsStartMoveAndStopIt() throws IOException {
    String unsampled = PARENT.replace("-01", "-00");
    start(PLAIN);
    ask("GET /", PARENT, "baggage: a=1");
    gateway.apply(policy(tracing("sample: 100%") + PLAIN));
    ask("GET /", unsampled);
    ask("PUT /");
    Backend other = closing(new Backend()).answering(200, "");
    gateway.apply(policy("tracing: { otlp: '" + other.url() + "/', sample: 100% }\n" + PLAIN));
    ask("POST /");
    gateway.apply(policy(PLAIN));
    ask("GET /");
    awaitMetric(2, "weir_spans_total", "result=exported");
    assertThat(spans(collector)).extracting(Span::getName).containsExactly("PUT /**");
    assertThat(spans(other)).extracting(Span::getName).containsExactly("POST /**");
    assertThat(backend.requests().get(0).fields()).contains(PARENT, "baggage: a=1");
    assertThat(backend.requests().get(1).fields()).contains(unsampled);
    assertThat(backend.requests().get(4).header("traceparent")).isNull();
  }

  @Test
  void aDeadCollectorCostsSpansAndNoRequest() throws IOException {
    Log log = closing(new Log());
    collector.close();
    start(tracing("sample: 100%") + PLAIN);
    assertThat(statuses(20, "GET /")).containsOnly(200);
    awaitMetric(20, "weir_spans_total", "result=dropped");
    Await.until("it is logged", () -> !log.lines("Spans are dropped").isEmpty());
    assertThat(log.lines("Spans are dropped")).singleElement().asString().contains("reached");
  }

  @Test
  void aSilentCollectorHoldsOnlySoManySpans() throws IOException {
    Backend silent = new Backend();
    start(
        "tracing: { otlp: '%s', sample: 100%% }\nroutes: { a: { respond: { text: ok } } }"
            .formatted(silent.url()));
    closing(silent);
    Wire wire = connect();
    for (int i = 0; i < 100; i++) {
      wire.send(Wire.request("GET /").repeat(100));
      for (int j = 0; j < 100; j++) {
        assertThat(wire.read().status()).isEqualTo(200);
      }
    }
    assertThat(metric("weir_spans_total", "result=dropped")).isGreaterThanOrEqualTo(10_000 - 8192);
  }
}
