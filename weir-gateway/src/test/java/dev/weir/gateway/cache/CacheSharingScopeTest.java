package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.IpAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CacheSharingScopeTest extends CacheFixture {
  @Test
  void anAnswerServesOnlyTheAddressThatAskedEvenWithinOneNetwork() {
    pass(get(), IpAddress.parse("2001:db8::1"), response(200), "old");

    assertThat(body(get(), IpAddress.parse("2001:db8::1"))).isEqualTo("old");
    assertThat(body(get(), IpAddress.parse("2001:db8::2"))).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Authorization",
        "Cookie",
        "X-Api-Key",
        "X-Tenant",
        "Accept",
        "Origin",
        "Baggage",
        "Proxy-Authorization",
        "X-Forwarded-User",
        "X-Forwarded-Client-Cert",
        "X_Request_Id"
      })
  void anyOtherValueOfAFieldIsAnotherCaller(String name) {
    pass(get(name + ": ann"), ANN, response(200), "ann's");

    assertThat(body(get(name + ": ann"), ANN)).isEqualTo("ann's");
    assertThat(body(get(name + ": Ann"), ANN)).isNull();
    assertThat(body(get(name + ": ann", name + ": bob"), ANN)).isNull();
    assertThat(body(get(), ANN)).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-Request-ID", "traceparent", "tracestate", "X-B3-SpanId", "X-Amzn-Trace-Id", "CF-Ray",
        "X-Forwarded-For", "Forwarded", "X-Real-IP", "Via", "If-None-Match", "Connection"
      })
  void whatChangesWithEachRequestOrHopMakesNoDifference(String name) {
    pass(get(name + ": 1"), ANN, response(200), "old");

    assertThat(body(get(name + ": 2"), ANN)).isEqualTo("old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"X-Real-IP: 203.0.113.", "Forwarded: for=203.0.113."})
  void proxysOtherWordCountsWhileTheCallersAddressIsTheProxys(String field) {
    pass(get(field + 1), BALANCER, response(200), "old");

    assertThat(body(get(field + 1), BALANCER)).isEqualTo("old");
    assertThat(body(get(field + 2), BALANCER)).isNull();
  }

  @Test
  void namesMayComeInAnyOrderAndCaseButTheLinesOfOneNameMayNot() {
    pass(get("A: 1", "B: 2", "A: 3"), ANN, response(200), "old");

    assertThat(body(get("b: 2", "a: 1", "a: 3"), ANN)).isEqualTo("old");
    assertThat(body(get("A: 3", "B: 2", "A: 1"), ANN)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"/A", "/a/", "//a", "/%61", "/a?", "/a?x=1", "/a;v=1"})
  void theTargetCountsAsSent(String other) {
    passOld("Cache-Control: public");

    assertThat(body(request("GET " + other), ANN)).isNull();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Host: other.example",
        "Host: shop.example:81",
        "X-Forwarded-Host: other.example",
        "X-Forwarded-Proto: https",
        "Forwarded: for=192.0.2.1;host=other.example"
      })
  void evenAPublicAnswerKeepsToItsSite(String field) {
    passOld("Cache-Control: public");

    assertThat(body(get(field), ANN)).isNull();
  }

  @Test
  void publicAnswerServesEveryone() {
    pass(get("Cookie: ann"), ANN, response(200, "Cache-Control: max-age=1, Public"), "old");

    assertThat(body(get("Cookie: bob"), BOB)).isEqualTo("old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"publicity", "x=\"a, public, b\"", "x=\"\\\", public, \"", "public=no"})
  void theWordPublicElsewhereSharesNothing(String directives) {
    passOld("Cache-Control: " + directives);

    assertThat(body(get(), BOB)).isNull();
  }

  @Test
  void sharedRouteServesEveryoneWhateverTheirCredentialsUnlessTheUpstreamObjects() {
    route(SHARED);
    pass(get("Authorization: ann"), ANN, response(200), "stock");
    assertThat(body(get("Authorization: bob"), BOB)).isEqualTo("stock");

    pass(get("Authorization: ann"), ANN, response(200, "Vary: Authorization"), "ann's");
    assertThat(body(get("Authorization: bob"), BOB)).isNull();
    assertThat(body(get("Authorization: ann"), BOB)).isEqualTo("ann's");
  }

  @Test
  void eachVariantServesItsOwnRequests() {
    route(SHARED);
    pass(get("Accept-Language: de"), ANN, response(200, "Vary: x", "Vary: accept-language"), "de");
    pass(get(), ANN, response(200, "Vary: X, Accept-Language"), "any");

    assertThat(body(get("Accept-Language: de"), BOB)).isEqualTo("de");
    assertThat(body(get(), BOB)).isEqualTo("any");
    assertThat(body(get("Accept-Language: "), BOB)).isNull();
    assertThat(body(get("X: de"), BOB)).isNull();
  }

  @Test
  void varyOutranksTheHarmlessFields() {
    pass(get("Via: 1"), ANN, response(200, "Vary: Via"), "old");

    assertThat(body(get("Via: 1"), ANN)).isEqualTo("old");
    assertThat(body(get("Via: 2"), ANN)).isNull();
  }

  @Test
  void anAnswerThatVariesByAddressIsNotShared() {
    passOld("Cache-Control: public", "Vary: X-Forwarded-For");

    assertThat(body(get(), ANN)).isEqualTo("old");
    assertThat(body(get(), BOB)).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Accept-Encoding: br, GZIP         | true
          Accept-Encoding: gzip; q=0.5      | true
          Accept-Encoding: *                | true
          Accept-Encoding: gzip;q=0.000, *  | false
          Accept-Encoding: *;q=0            | false
          Accept-Encoding: br               | false
          Accept: */*                       | false
          """)
  void compressedAnswerServesOnlyThoseWhoAcceptIt(String field, boolean served) {
    route(SHARED);
    pass(get("Accept-Encoding: gzip"), ANN, response(200, "Content-Encoding: gzip"), "old");

    assertThat(body(get(field), BOB)).isEqualTo(served ? "old" : null);
  }

  @Test
  void theLaterOfACallersOwnAndThePublicAnswerServes() {
    passOld("Cache-Control: public");
    pass(get("Cookie: bob"), BOB, response(200), "bob's");
    assertThat(body(get("Cookie: bob"), BOB)).isEqualTo("bob's");
    assertThat(body(get(), ANN)).isEqualTo("old");

    pass(get(), ANN, response(200, "Cache-Control: public"), "new");
    assertThat(body(get("Cookie: bob"), BOB)).isEqualTo("new");
  }
}
