package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Wire;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EjectionBlameTest extends UpstreamFixture {
  private static final String PROXIED = "trusted_proxies: [127.0.0.1]\n";
  private static final String BAD = "X-Forwarded-For: 203.0.113.9";
  private static final String GOOD = "X-Forwarded-For: 198.51.100.1";

  private Backend failingOn(String word) {
    return server("").answering(r -> Wire.response(r.line().contains(word) ? 500 : 200, ""));
  }

  @ParameterizedTest
  @ValueSource(strings = {"GET /boom", "POST /boom"})
  void aUrlThatFailsOnEveryServerEjectsNone(String line) throws Exception {
    start(shop("", failingOn("boom").url(), failingOn("boom").url(), failingOn("boom").url()));
    assertThat(statuses(30, line)).containsOnly(500);
    assertThat(metric("weir_server_ejections_total")).isZero();
  }

  @Test
  void aClientThatAimsItsFailuresAtOneServerDoesNotEjectItForTheOthers() throws Exception {
    start(PROXIED + shop("", failingOn("boom").url(), failingOn("boom").url()));
    statuses(2, "GET /", GOOD);
    for (int i = 0; i < 10; i++) {
      ask("POST /boom", BAD);
      ask("POST /", BAD);
    }
    assertThat(metric("weir_server_ejections_total")).isZero();
  }

  @Test
  void aPeerThatHasFailedTheSameClientDoesNoBetter() throws Exception {
    start(PROXIED + shop("", failingOn("boom").url(), failingOn("boom").url()));
    statuses(2, "POST /boom", BAD);
    for (int i = 0; i < 5; i++) {
      ask("POST /boom", BAD);
      ask("GET /", GOOD);
    }
    assertThat(metric("weir_server_ejections_total")).isZero();
  }

  @Test
  void aRetryThatSucceedsProvesTheFaultEvenIfOneClientAloneSeesIt() throws Exception {
    Backend broken = failingOn("boom");
    start(PROXIED + shop("", broken.url(), server("b").url()));
    statuses(2, "GET /", GOOD);
    assertThat(statuses(6, "GET /boom", BAD)).containsOnly(200);
    assertThat(state(broken.url())).isEqualTo(EJECTED);
  }

  @Test
  void aStatusThatOneRouteListsEjectsNoServer() throws Exception {
    Backend limited = server("a").answering(429, "");
    start(
        """
        upstreams: { shop: { servers: ['%s', '%s'] } }
        routes: { api: { to: shop, breaker: { failure_on: [429, 5xx] } } }
        """
            .formatted(limited.url(), server("b").url()));
    assertThat(statuses(12, "GET /")).as("it is still retried").containsOnly(200);
    assertThat(metric("weir_server_ejections_total")).isZero();
  }

  @Test
  void aHungServerIsEjectedThoughEveryClientGivesUpBeforeTheTimeout() throws Exception {
    start(shop("", backend.url(), server("b").url()));
    for (int i = 0; i < 3; i++) {
      Wire client = begin("/");
      Wire hung = backend.accept();
      hung.read();
      clock.advance(ofSeconds(1));
      client.close();
      assertThat(hung.rest()).isEmpty();
      assertThat(answers(1)).isEqualTo("b");
    }
    assertThat(state(backend.url())).isEqualTo(EJECTED);
  }
}
