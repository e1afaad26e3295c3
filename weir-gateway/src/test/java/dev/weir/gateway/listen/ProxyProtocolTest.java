package dev.weir.gateway.listen;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Authority;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Log;
import dev.weir.gateway.kit.Program;
import dev.weir.gateway.kit.Wire;
import dev.weir.gateway.tls.CertificateLoader;
import dev.weir.request.IpAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProxyProtocolTest extends GatewayFixture {
  private static final String PROXIED =
      "listen: { address: '127.0.0.1:0', proxy_protocol: true }\n" + PLAIN;
  private static final String HEADER = "PROXY TCP4 203.0.113.7 192.0.2.1 5000 80\r\n";

  @BeforeEach
  void echoTheCaller() {
    backend.answering(request -> Wire.response(200, request.header("X-Forwarded-For")));
  }

  /** A line of version 1, or what follows the signature of version 2 in hex. */
  private static String header(String text) {
    return text.startsWith("PROXY")
        ? text + "\r\n"
        : "\r\n\r\n\0\r\nQUIT\n" + new String(HexFormat.of().parseHex(text), ISO_8859_1);
  }

  @ParameterizedTest
  @CsvSource({
    "PROXY TCP4 203.0.113.7 192.0.2.1 5000 80, 203.0.113.7",
    "PROXY TCP6 2001:db8::7 2001:db8::1 5000 80, 2001:db8::7",
    "PROXY UNKNOWN, 127.0.0.1",
    "2111000ccb007107c000020113880050, 203.0.113.7",
    "21110011cb007107c000020113880050ea00020141, 203.0.113.7",
    "2121002420010db800000000000000000000000720010db800000000000000000000000113880050, 2001:db8::7",
    "20000000, 127.0.0.1",
    "21000000, 127.0.0.1",
    "2011000ccb007107c000020113880050, 127.0.0.1"
  })
  void theAnnouncedSourceIsTheCaller(String header, String caller) throws IOException {
    start(PROXIED);
    String bytes = header(header) + Wire.request("GET /");
    Wire slow = connect();

    bytes.chars().forEach(c -> slow.send(Character.toString(c)));

    assertThat(slow.read().body()).isEqualTo(caller);
    assertThat(connect().send(bytes).read().body()).isEqualTo(caller);
  }

  @Test
  void eachAnnouncedCallerHasItsOwnQuota() throws IOException {
    start(PROXIED + "limits: { each: { per: ip, rate: 1/min } }");

    assertThat(connect().send(HEADER).ask("GET /").status()).isEqualTo(200);
    assertThat(connect().send(HEADER).ask("GET /").status()).isEqualTo(429);
    assertThat(connect().send(HEADER.replace(".7", ".8")).ask("GET /").status()).isEqualTo(200);
  }

  @Test
  void curlsHeaderComesBeforeItsHandshake(@TempDir Path folder) throws IOException {
    Authority authority = new Authority(folder);
    start(PROXIED.replace("true", "true, tls: " + authority.issue("127.0.0.1").yaml()));
    String ca = authority.file().toString();

    Program curl =
        Program.curl("--haproxy-protocol", "--cacert", ca, "https://127.0.0.1:" + port());

    assertThat(curl.output()).isEqualTo("127.0.0.1");
  }

  @Test
  void aConnectionWithNoGoodHeaderIsClosedAndReportedOnce() throws IOException {
    start(PROXIED);
    Log log = closing(new Log());
    String request = Wire.request("GET /");

    assertThat(connect().send(request).rest()).isEmpty();
    assertThat(connect().send("PROXY TCP4 a b 1 2\r\n" + request).rest()).isEmpty();
    assertThat(connect().send("junk on a line\r\n" + HEADER + request).rest()).isEmpty();

    assertThat(backend.connections()).isZero();
    assertThat(log.lines("")).singleElement().asString().contains("valid PROXY header");
  }

  @Test
  void aHeaderMustArriveInTheTimeForHeaders() throws IOException {
    start(PROXIED);
    CompletableFuture<String> rest = CompletableFuture.supplyAsync(connect().send("PROXY T")::rest);

    passTimeUntil(Duration.ofSeconds(5), rest::isDone);

    assertThat(rest.join()).isEmpty();
  }

  @Test
  void onlyTrustedNetworksMayConnectIfAnyAreListed() throws IOException {
    start(PROXIED + "trusted_proxies: [10.0.0.0/8]");
    assertThat(connect().rest()).isEmpty();

    gateway.apply(policy(PROXIED + "trusted_proxies: [127.0.0.0/8]"));
    assertThat(connect().send(HEADER).ask("GET /").body()).isEqualTo("203.0.113.7");
  }

  @Test
  void aPublicPeerIsBelievedOnlyIfItIsListed() throws IOException {
    IpAddress outside = IpAddress.parse("198.51.100.4");
    Log log = closing(new Log());

    for (String unlisted : List.of("", "trusted_proxies: { hops: 1 }")) {
      CompiledListener entrance = entrance(unlisted);
      assertThat(entrance.admits(outside)).isTrue();
      assertThat(entrance.believes(outside)).isFalse();
      assertThat(entrance.believes(outside)).isFalse();
      assertThat(entrance.believes(IpAddress.parse("10.1.2.3"))).isTrue();
    }
    assertThat(entrance("trusted_proxies: [198.51.100.0/24]").believes(outside)).isTrue();
    assertThat(log.lines("Ignored the PROXY header of 198.51.100.4")).hasSize(2);
  }

  private CompiledListener entrance(String trusted) throws IOException {
    return CompiledListener.of(policy(PROXIED + trusted), new CertificateLoader(clock)).get(0);
  }

  @Test
  void drainingDoesNotWaitLongForACallerWhoHasNotSpoken() throws IOException {
    String patient = PROXIED + "timeouts: { headers: 1day }";
    start(patient);
    CompletableFuture<String> rest = CompletableFuture.supplyAsync(connect().send(HEADER)::rest);
    connect().send(HEADER).ask("GET /");

    gateway.apply(policy(patient.replace("127.0.0.1:0", "localhost:0")));
    passTimeUntil(Duration.ofMillis(500), rest::isDone);

    assertThat(rest.join()).isEmpty();
  }
}
