package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Wire;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Weights, backups and ejection. */
class ChoiceTest extends UpstreamFixture {
  @Test
  void lightTrafficFollowsTheWeightsAcrossLoops() throws Exception {
    start(shop("", server("a").url(), with(server("b").url(), "weight: 3")) + "threads: 3");
    for (int round = 0; round < 5; round++) {
      assertThat(answers(4)).containsOnlyOnce("a").matches("[ab]{4}");
    }
  }

  @Test
  void aServerThatHoldsARequestIsPassedOver() throws Exception {
    start(shop("", backend.url(), server("b").url()));
    Wire caller = begin("/slow");
    Wire slow = backend.accept();
    slow.read();
    assertThat(answers(6)).isEqualTo("bbbbbb");
    assertThat(metric("weir_server_in_flight", "server=" + backend.url())).isEqualTo(1);
    slow.send(Wire.response(200, "a"));
    assertThat(caller.read().body()).isEqualTo("a");
    awaitMetric(0, "weir_server_in_flight");
  }

  @Test
  void threeFailuresInARowEjectAServerForThirtySeconds() throws Exception {
    Backend bad = server("a").answering(500, "");
    start(shop("retries: 0", bad.url(), server("b").url()));
    assertThat(answers(9)).isEqualTo("[500]b[500]b[500]bbbb");
    assertThat(log()).containsOnlyOnce(bad.url() + " of shop is ejected");
    bad.answering(200, "a");
    clock.advance(ofSeconds(29));
    assertThat(state(bad.url())).isEqualTo(EJECTED);
    clock.advance(ofSeconds(1));
    assertThat(state(bad.url())).isEqualTo(WARMING);
    assertThat(answers(60).replace("b", "")).matches("a{1,15}");
    clock.advance(ofSeconds(5));
    assertThat(answers(6).replace("b", "")).isEqualTo("aaa");
    assertThat(state(bad.url())).isEqualTo(READY);
    assertThat(log()).containsOnlyOnce("is no longer ejected");
  }

  @Test
  void aServerThatReturnsStillBrokenIsEjectedByItsFirstFailure() throws Exception {
    start(shop("retries: 0, slow_start: 0", deadUrl(), server("b").url()));
    answers(6);
    clock.advance(ofSeconds(30));
    assertThat(answers(8).replace("b", "")).isEqualTo("[502]");
    assertThat(metric("weir_server_ejections_total")).isEqualTo(2);
    assertThat(log()).containsOnlyOnce("it refused the connection");
  }

  @Test
  void aSuccessEndsARunOfFailures() throws Exception {
    Backend flaky = server("a");
    flaky.answering(request -> Wire.response(flaky.requests().size() % 3 == 0 ? 200 : 503, "a"));
    start(shop("retries: 0", flaky.url(), server("b").url()));
    answers(24);
    assertThat(flaky.requests()).hasSize(12);
  }

  @Test
  void theLastServerIsNeverEjected() throws Exception {
    start(shop("retries: 0", deadUrl(), deadUrl()));
    answers(20);
    clock.advance(ofSeconds(10));
    answers(20);
    assertThat(metric("weir_server_ejections_total")).isEqualTo(1);
  }

  @Test
  void errorsThatAllServersGiveEjectNone() throws Exception {
    String[] servers = new String[6];
    Arrays.setAll(servers, i -> server("a").answering(500, "").url());
    start(shop("retries: 0", servers));
    answers(30);
    clock.advance(ofSeconds(10));
    answers(30);
    assertThat(metric("weir_server_ejections_total")).isZero();
  }

  @Test
  void serversThatAllRefuseConnectionsAreEjectedOnlyUpToHalf() throws Exception {
    String[] servers = new String[6];
    Arrays.setAll(servers, i -> deadUrl());
    start(shop("retries: 0", servers));
    answers(30);
    clock.advance(ofSeconds(10));
    answers(30);
    assertThat(metric("weir_server_ejections_total")).isEqualTo(3);
  }

  @Test
  void pastHalfAServerIsEjectedOnceItsOwnFaultHasLastedTwoSeconds() throws Exception {
    start(shop("retries: 0", deadUrl(), deadUrl(), deadUrl(), server("b").url()));
    answers(24);
    assertThat(metric("weir_server_ejections_total")).isEqualTo(2);
    clock.advance(ofSeconds(2));
    answers(2);
    assertThat(answers(4)).isEqualTo("bbbb");
  }

  @Test
  void switchingEjectionOffBringsAServerBackForGood() throws Exception {
    String[] servers = {deadUrl(), server("b").url()};
    start(shop("retries: 0", servers));
    answers(6);
    gateway.apply(policy(shop("retries: 0, slow_start: 0, eject: false", servers)));
    assertThat(answers(10).replace("b", "")).isEqualTo("[502]".repeat(5));
  }

  @Test
  void aBackupServesOnlyWhileNoPrimaryDoes() throws Exception {
    Backend primary = server("a");
    start(shop("retries: 0", primary.url(), with(server("z").url(), "backup: true")));
    assertThat(answers(3)).isEqualTo("aaa");
    primary.answering(500, "");
    assertThat(answers(5)).isEqualTo("[500][500][500]zz");
    primary.answering(200, "a");
    clock.advance(ofSeconds(30));
    assertThat(answers(3)).isEqualTo("aaa");
  }

  @Test
  void aReloadKeepsConnectionsAndClosesThoseOfARemovedServer() throws Exception {
    Backend kept = server("b");
    start(shop("", backend.url(), kept.url()));
    Wire caller = begin("/");
    Wire removed = backend.accept();
    removed.read();
    removed.send(Wire.response(200, "a"));
    assertThat(caller.read().body() + answers(1)).isEqualTo("ab");
    gateway.apply(policy(shop("", with(kept.url(), "weight: 2"))));
    assertThat(removed.rest()).isEmpty();
    assertThat(answers(2)).isEqualTo("bb");
    assertThat(kept.connections()).isEqualTo(1);
    assertThat(admin("/metrics").body()).doesNotContain(backend.url());
  }

  @Test
  void aRequestUnderWayOutlivesItsUpstream() throws Exception {
    start(shop("", backend.url()));
    Wire caller = begin("/");
    Wire removed = backend.accept();
    removed.read();
    gateway.apply(policy("routes: { api: { respond: { text: gone } } }"));
    removed.send(Wire.response(200, "a"));
    assertThat(caller.read().body()).isEqualTo("a");
    assertThat(removed.rest()).isEmpty();
  }
}
