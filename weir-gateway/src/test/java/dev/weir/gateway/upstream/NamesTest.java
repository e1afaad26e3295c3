package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.Gateway;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Wire;
import dev.weir.loader.PolicyLoader;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NamesTest extends UpstreamFixture {
  private final int serverPort = Ports.free();
  private final String url = "http://shop.test:" + serverPort;
  private NameServer names;
  private String dns;

  @BeforeEach
  void startServers() throws IOException {
    names = closing(new NameServer());
    dns = "dns: { servers: '%s', search: [test] }".formatted(names.address());
    serverAt("127.0.0.1", "a");
    serverAt("127.0.0.2", "b");
  }

  private void serverAt(String address, String name) throws IOException {
    closing(new Backend(InetAddress.getByName(address), serverPort)).answering(200, name);
  }

  @Test
  void eachAddressIsAServerThatKeepsItsStateWhenTheAnswerChanges() throws Exception {
    names.set("shop.test", "127.0.0.1", "127.0.0.3");
    start(shop("retries: 0, eject: { for: 1h }, " + dns, url));
    assertThat(answers(8)).isEqualTo("a[502]a[502]a[502]aa");
    names.set("shop.test", "127.0.0.3", "127.0.0.2");
    clock.advance(ofSeconds(9));
    assertThat(answers(4)).isEqualTo("aaaa");
    clock.advance(ofSeconds(2));
    awaitLog("has new addresses");
    assertThat(answers(4)).isEqualTo("bbbb");
    assertThat(metric("weir_server_state", "address=127.0.0.3")).isEqualTo(EJECTED);
  }

  @Test
  void aRequestWaitsForTheFirstAnswerAndAShortNameIsSearchedFor() throws Exception {
    names.set("shop.test", "127.0.0.2");
    CountDownLatch slow = names.hold();
    start(shop(dns, "http://shop:" + serverPort));
    Wire caller = begin("/");
    begin("/").close();
    awaitMetric(1, "weir_requests_total", "status=499");
    slow.countDown();
    assertThat(caller.read().body()).isEqualTo("b");
    awaitMetric(0, "weir_server_in_flight");
  }

  @Test
  void theLastGoodAnswerOutlivesAFailedLookup() throws Exception {
    names.set("shop.test", "127.0.0.1");
    start(shop(dns, url));
    assertThat(answers(1)).isEqualTo("a");
    names.set("shop.test");
    clock.advance(ofSeconds(11));
    awaitLog("its last addresses stay in use");
    assertThat(answers(1)).isEqualTo("a");
  }

  @Test
  void anUnknownNameStartsWithNoServerAndIsAskedForAgain() throws Exception {
    start(shop(dns, url));
    awaitLog(url + " of shop cannot be reached: its name is unknown");
    assertThat(answers(1)).isEqualTo("[503]");
    names.set("shop.test", "127.0.0.1");
    passTimeUntil(ofSeconds(1), () -> answers(1).equals("a"));
  }

  @Test
  void refreshCutsALongTtlShort() throws Exception {
    names.set("shop.test", "127.0.0.1");
    start(shop(dns.replace("search", "refresh: 2s, search"), url));
    assertThat(answers(1)).isEqualTo("a");
    names.set("shop.test", "127.0.0.2");
    clock.advance(ofSeconds(3));
    awaitLog("has new addresses");
    assertThat(answers(1)).isEqualTo("b");
  }

  @Test
  void localhostIsOneServerAndNeedsNoLookup() throws Exception {
    start(shop("retries: 0, eject: false, " + dns, "http://localhost:" + serverPort));
    assertThat(answers(4)).isEqualTo("aaaa");
    assertThat(names.queries).hasValue(0);
  }

  @Test
  void nothingOfAUrlFromTheEnvironmentIsShown() throws Exception {
    names.set("shop.test", "127.0.0.3", "127.0.0.4");
    String text = text(shop(dns, "${SHOP}"));
    gateway =
        closing(Gateway.start(PolicyLoader.load(text, "weir.yaml", name -> url).policy(), clock));
    answers(8);
    assertThat(log()).contains("${SHOP} (#1) of shop is ejected", "refused");
    assertThat(log() + admin("/metrics").body())
        .contains("server=\"${SHOP}\"")
        .doesNotContain("shop.test", "127.0.0.3", ":" + serverPort);
  }
}
