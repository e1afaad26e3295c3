package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.request.IpAddress;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReloadsAndBoundsTest extends CacheFixture {
  private static final String SMALL = "max_cache: 1MiB";
  private static final int SMALL_BYTES = 1 << 20;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          to:  | enabled: false, to:                  | true
          to:  | limits: { all: { rate: 5/s } }, to:  | true
          1h   | 2h                                   | true
          1h   | 10s                                  | false
          1h   | 1h, shared: true                     | false
          0.1: | 0.2:                                 | false
          to:  | rewrite: /b, to:                     | false
          to:  | set_headers: { X-Tenant: b }, to:    | false
          to:  | preserve_host: false, to:            | false
          """)
  void entriesOutliveAReloadUnlessItMakesThemWrong(String from, String to, boolean kept) {
    passOld();
    clock.advance(Duration.ofMinutes(1));
    route(OWN.replace(from, to));

    assertThat(body(get(), ANN)).isEqualTo(kept ? "old" : null);
  }

  @Test
  void entriesOutliveAChangeOfServersUnlessNoneRemains() {
    String route = "to: shop, fallback: [{ cache: { max_age: 1h } }]";
    String servers =
        "upstreams: { shop: { servers: ['http://127.0.0.1:%d', 'http://127.0.0.1:%d'] } }";
    policy(servers.formatted(1, 2), route);
    passOld();

    policy(servers.formatted(2, 3), route);
    assertThat(body(get(), ANN)).isEqualTo("old");
    policy(servers.formatted(4, 5), route);
    assertThat(body(get(), ANN)).isNull();
  }

  @Test
  void anAnswerInFlightWhenSharingEndsIsNeverShared() {
    route(SHARED);
    CacheResponseRecorder inFlight = begin(get(), ANN, response(200));
    route(OWN);
    finish(inFlight, "ann's");

    assertThat(body(get(), BOB)).isNull();
  }

  @Test
  void policyWithoutACacheHoldsNothing() {
    passOld();
    route("to: 'http://127.0.0.1:1'");
    cache.onWrite(request("PUT /b"), response(200));
    assertThat(routes.get("api")).isNull();
    assertThat(cache.snapshots()).isEmpty();

    route(OWN);
    assertThat(body(get(), ANN)).isNull();
  }

  @Test
  void floodOfUrlsStaysWithinTheBoundAndSparesAPopularEntry() {
    policy(SMALL, OWN);
    for (int i = 0; i < 10_000; i++) {
      pass(request("GET /a?" + i), BOB, response(200), "x".repeat(1000));
      if (i % 100 == 0 && i < 7000) {
        passOld();
      }
    }

    assertThat(bytes()).isBetween(SMALL_BYTES * 0.7, SMALL_BYTES * 0.75);
    assertThat(body(get(), ANN)).isEqualTo("old");
    clock.advance(Duration.ofHours(2));
    assertThat(bytes()).isZero();
  }

  @Test
  void anAnswerOverASixteenthOfTheBoundIsNotStoredAndEndsTheOlderOne() {
    policy(SMALL, OWN);
    passOld();
    pass(get(), ANN, response(200), "x".repeat(SMALL_BYTES / 16));
    assertThat(body(get(), ANN)).isNull();

    assertThat(
            begin(get(), ANN, new ResponseHead(HttpResponseStatus.OK, new HeaderList(), 1L << 40)))
        .isNull();
    assertThat(bytes()).isZero();
  }

  @Test
  void answersInFlightShareAQuarterOfTheBoundAndGiveItBack() {
    policy(SMALL, OWN);
    List<CacheResponseRecorder> open = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      CacheResponseRecorder recording = begin(request("GET /" + i), ANN, response(200));
      recording.onData(ByteBuffer.allocate(50_000));
      open.add(recording);
    }
    assertThat(bytes()).isBetween(SMALL_BYTES * 0.2, SMALL_BYTES * 0.25);

    open.forEach(CacheResponseRecorder::onAbort);
    open.forEach(CacheResponseRecorder::onAbort);
    assertThat(bytes()).isZero();
  }

  @Test
  void oneUrlKeepsItsLatestVariants() {
    policy("max_cache: 256MiB", OWN);
    for (int i = 0; i <= CacheStore.MAX_VARIANTS; i++) {
      pass(get(), new IpAddress(0, i), response(200), "old");
    }

    assertThat(body(get(), new IpAddress(0, 0))).isNull();
    assertThat(body(get(), new IpAddress(0, 1))).isEqualTo("old");
    assertThat(body(get(), new IpAddress(0, CacheStore.MAX_VARIANTS))).isEqualTo("old");
  }
}
