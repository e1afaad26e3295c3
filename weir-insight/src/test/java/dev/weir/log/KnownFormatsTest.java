package dev.weir.log;

import static dev.weir.policy.RequestAttribute.AttributeKind.COOKIE;
import static dev.weir.policy.RequestAttribute.AttributeKind.HEADER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.Latin1Text;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.io.JsonStringEncoder;

/** One request as each server logs it. The lines are written after their specifications. */
class KnownFormatsTest {
  private static final String CADDY =
      """
      {"level":"info","ts":1738144815.75,"logger":"http.log.access.log0","msg":"handled request",\
      "request":{"remote_ip":"10.0.0.9","remote_port":"4000","client_ip":"192.0.2.1",\
      "proto":"HTTP/2.0","method":"POST","host":"shop.example:443","uri":"/a?b=1\\u0026c",\
      "headers":{"User-Agent":["curl/8"],"X-Key":["k1"]},"tls":{"resumed":false}},\
      "duration":2.5,"size":5,"status":401,"resp_headers":{"Server":["Caddy"]}}
      """;
  private static final String KONG =
      """
      {"response":{"headers":{"user-agent":"no"},"status":401},"tries":[{"ip":"10.0.0.1"},{}],\
      "latencies":{"kong":1,"proxy":2400,"request":2500},"started_at":1738144813250,\
      "request":{"uri":"\\/a?b=1&c","querystring":{"b":"1","c":true},"method":"POST",\
      "headers":{"host":"shop.example:443","user-agent":"curl\\/8","x-key":"k1"}},\
      "client_ip":"192.0.2.1"}
      """;
  private static final String ISTIO_JSON =
      """
      {"authority":"shop.example:443","downstream_remote_address":"192.0.2.1:4000","duration":2500,\
      "method":"POST","path":"/a?b=1&c","response_code":401,"upstream_host":null,\
      "start_time":"2025-01-29T10:00:13.250Z","user_agent":"curl/8","x_forwarded_for":null}
      """;
  private static final String GATEWAY_JSON =
      """
      { ":authority": "shop.example:443", "downstream_remote_address": "192.0.2.1:4000", \
      "duration": "2500", "method": "POST", "x-envoy-origin-path": "/a?b=1&c", "response_code": "401", \
      "start_time": "2025-01-29T10:00:13.250Z", "user-agent": "curl/8", "x-forwarded-for": "-" }
      """;
  private static final String ENVOY =
      """
      [2025-01-29T10:00:13.250Z] "POST /a?b=1&c HTTP/2" 401 UAEX,UF 0 5 2500 - "192.0.2.1" "curl/8" \
      "id" "shop.example:443" "10.0.0.1:80"
      """;
  private static final String ISTIO =
      """
      [2025-01-29T10:00:13.250Z] "POST /a?b=1&c HTTP/1.1" 401 - via_upstream - "-" 0 5 2500 2400 "-" \
      "curl/8" "id" "shop.example:443" "10.0.0.1:80" inbound|80|| 127.0.0.6:41142 10.0.0.1:80 \
      192.0.2.1:4000 - default
      """;
  private static final String ALB =
      """
      h2 2025-01-29T10:00:15.750123Z app/shop/01 192.0.2.1:4000 10.0.0.1:80 0.001 2.400 0.000 401 401 \
      0 5 "POST https://shop.example:443/a?b=1&c HTTP/2.0" "curl/8" ECDHE-RSA-AES128-GCM-SHA256 \
      TLSv1.2 arn:aws:x "Root=1-2-3" "shop.example" "-" 0 2025-01-29T10:00:13.250000Z "forward" "-"
      """;
  private static final List<String> ALL =
      List.of(CADDY, KONG, ISTIO_JSON, GATEWAY_JSON, ENVOY, ISTIO, ALB);

  private static final String REQUEST =
      "2025-01-29T10:00:13.250Z 2500000 192.0.2.1 POST /a?b=1&c 401 shop.example:443 curl/8";

  static Stream<String> lines() {
    return ALL.stream();
  }

  @ParameterizedTest
  @MethodSource("lines")
  void eachGivesTheSameRequestFromItsStart(String line) throws LogException {
    Read read = Read.of(line);
    assertThat(read.summary()).isEqualTo(REQUEST);
    assertThat(read.logs().allHaveDurations()).isTrue();
    assertThat(read.logs().allHave(LogField.HOST)).isTrue();
    assertThat(read.header("user-agent")).containsExactly("curl/8");
  }

  @Test
  void oneFileMayMixThem() throws LogException {
    assertThat(Read.of(String.join("", ALL)).entries()).hasSameSizeAs(ALL);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1738144815750.0",
        "1738144815750000000",
        "1.73814481575e9",
        "1.73814481575E+12",
        "\"2025-01-29T11:00:15.750+0100\"",
        "\"2025-01-29T10:00:15.750000001Z\""
      })
  void caddysOtherTimeFormatsGiveTheSameStart(String time) throws LogException {
    assertThat(Read.of(CADDY.replace("1738144815.75", time)).summary()).isEqualTo(REQUEST);
  }

  @ParameterizedTest
  @CsvSource({"3.509e-05, 35", "0, 0", "2, 2000000", "'\"1m2.5s\"', 62500000", "'\"35.1µs\"', 35"})
  void durationsAreReadHoweverTheyAreSpelled(String logged, long micros) throws LogException {
    assertThat(Read.of(CADDY.replace(":2.5", ":" + logged)).first().durationMicros())
        .isEqualTo(micros);
  }

  @Test
  void caddysOtherLoggersAndUnitsAreSkippedByName() throws LogException {
    Read read =
        Read.of(
            "{\"level\":\"info\",\"ts\":1738144815.75,\"msg\":\"serving\"}\n"
                + CADDY.replace("http.log.access.log0", "http.log.error.log0")
                + CADDY
                + CADDY.replace(":2.5", ":2500000000")
                + CADDY.replace(":2.5", ":\"soon\""));
    assertThat(read.entries()).hasSize(1);
    assertThat(read.logs().skipped().counts())
        .isEqualTo(
            Map.of(
                LogLineSkipReason.SERVER_MESSAGE,
                2L,
                LogLineSkipReason.UNKNOWN_UNIT,
                1L,
                LogLineSkipReason.BAD_DURATION,
                1L));
  }

  @Test
  void aLogOfAllHeadersHasEvenThoseThatNoRequestSent() throws LogException {
    for (String line : List.of(CADDY, KONG)) {
      Read read = Read.of(line);
      assertThat(read.header("x-key")).containsExactly("k1");
      assertThat(read.has(HEADER, "X-Other")).isTrue();
      assertThat(read.header("x-other")).isEmpty();
      assertThat(read.logs().allHave(RequiredLogDetail.key(ExtraLogFields.CLIENT))).isFalse();
    }
    assertThat(Read.of(ISTIO_JSON).has(HEADER, "X-Other")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "[\"REDACTED\"]", "\"REDACTED\""})
  void aRedactedValueIsNeverAKey(String value) throws LogException {
    Read read = Read.of(CADDY.replace("[\"k1\"]", value) + CADDY);
    assertThat(read.header("x-key")).isEmpty();
    assertThat(read.has(HEADER, "X-Key")).isFalse();
  }

  @Test
  void credentialsCountAsLoggedOnlyOnceALineShowsThem() throws LogException {
    assertThat(Read.of(CADDY).has(HEADER, "Authorization")).isFalse();
    assertThat(Read.of(KONG).has(HEADER, "Authorization")).isFalse();
    assertThat(Read.of(CADDY).has(COOKIE, "id")).isFalse();
    assertThat(Read.of(KONG).has(COOKIE, "id")).isTrue();
    assertThat(Read.of(CADDY + CADDY.replace("X-Key", "Cookie")).has(COOKIE, "id")).isTrue();
  }

  @Test
  void aShownLineStopsBeforeItsHeaders() throws LogException {
    Read read = Read.of(KONG + "{\"request\":{\"headers\":{\"apikey\":\"hunter2\"");
    assertThat(read.logs().skipped().examples().get(0).excerpt())
        .isEqualTo("{\"request\":{\"headers\"...");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "10.0.0.9:4000 | 192.0.2.1,10.0.0.9 | 10.0.0.9 | 192.0.2.1",
        "192.0.2.1:0 | 192.0.2.7,192.0.2.1 | 192.0.2.1 | 192.0.2.7,192.0.2.1",
        "[2001:db8::1]:4000 | 2001:db8::1 | 2001:db8::1 |"
      })
  void theHopThatEnvoyAddsWasNotSent(String address, String logged, String peer, String sent)
      throws LogException {
    LogEntry entry =
        Read.of(
                ISTIO_JSON
                    .replace("192.0.2.1:4000", address)
                    .replace("for\":null", "for\":\"" + logged + "\""))
            .first();
    assertThat(entry.peer()).hasToString(peer);
    assertThat(entry.forwardedFor()).isEqualTo(sent);
  }

  @Test
  void connectionsThatAreNotHttpAndLinesWithNoClientAreSkipped() throws LogException {
    Read read =
        Read.of(
            ENVOY
                + ENVOY.replace("192.0.2.1", "-")
                + ISTIO.replace("POST /a?b=1&c HTTP/1.1", "- - -")
                + ISTIO_JSON.replace("\"POST\"", "null")
                + ALB.replace(
                    "POST https://shop.example:443/a?b=1&c HTTP/2.0", "- http://a:80- -"));
    assertThat(read.logs().skipped().counts())
        .isEqualTo(Map.of(LogLineSkipReason.NO_CLIENT, 1L, LogLineSkipReason.NO_REQUEST, 3L));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " POST ", "ＰＯＳＴ"})
  void aMethodThatNobodyCouldSendIsSkipped(String method) throws LogException {
    assertThat(Read.of(KONG + KONG.replace("POST", method)).logs().skipped().counts())
        .isEqualTo(Map.of(LogLineSkipReason.BAD_MEMBER, 1L));
  }

  @Test
  void albHasItsOwnHangUpAndPutsNoBracketsAroundAnAddress() throws LogException {
    LogEntry entry =
        Read.of(
                ALB.replace("192.0.2.1:4000 10.0.0.1:80", "2001:db8::1:4000 -")
                    .replace("0.001 2.400 0.000 401 401", "-1 -1 -1 460 -"))
            .first();
    assertThat(entry.peer()).hasToString("2001:db8::1");
    assertThat(entry.status()).isEqualTo(LogEntry.NO_RESPONSE);
  }

  @Property(seed = "3", tries = 300)
  void anyHeaderComesBackAsItWasSent(@ForAll long seed) throws LogException {
    Random random = new Random(seed);
    int[] alphabet = "\"\\/{}[],: xu0\t\001é€😀".codePoints().toArray();
    String value =
        new String(random.ints(12, 0, alphabet.length).map(i -> alphabet[i]).toArray(), 0, 12);
    StringBuilder quoted = new StringBuilder();
    JsonStringEncoder.getInstance().quoteAsString(value, quoted);
    String logged =
        random.nextBoolean()
            ? quoted.toString()
            : quoted.toString().replace("😀", "\\ud83d\\ude00");
    Read read = Read.of(CADDY.replace("k1", logged + "\",\"2").replace("Caddy", logged));
    assertThat(read.summary()).isEqualTo(REQUEST);
    assertThat(read.header("x-key")).containsExactly(Latin1Text.toBytes(value), "2");
  }

  @ParameterizedTest
  @MethodSource("lines")
  void aLineThatIsCutAnywhereIsSkippedOrReadRightly(String line) throws LogException {
    StringBuilder log = new StringBuilder(line);
    for (int cut = 1; cut < line.length(); cut++) {
      log.append(line, 0, cut).append('\n');
    }
    Read read = Read.of(log.toString());
    assertThat(read.entries())
        .allMatch(entry -> new Read(read.logs(), List.of(entry)).summary().equals(REQUEST));
  }

  @Property(seed = "4", tries = 20)
  void noDamageToALineStopsTheReading(@ForAll long seed) throws LogException {
    Random random = new Random(seed);
    StringBuilder log = new StringBuilder(CADDY);
    for (int lines = 0; lines < 500; lines++) {
      StringBuilder line = new StringBuilder(ALL.get(random.nextInt(ALL.size())).strip());
      for (int i = random.nextInt(3); i >= 0; i--) {
        int at = random.nextInt(line.length() + 1);
        line.replace(at, at + random.nextInt(9), "" + "\"\\ []{}e:,.1-".charAt(random.nextInt(13)));
      }
      log.append(line).append('\n');
    }
    Read read = Read.of(log.toString());
    read.entries().forEach(entry -> entry.header("x-key"));
    assertThat(read.entries().size() + read.logs().skipped().total()).isEqualTo(501);
  }
}
