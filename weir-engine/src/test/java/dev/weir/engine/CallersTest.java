package dev.weir.engine;

import static dev.weir.engine.Door.get;
import static dev.weir.engine.Door.limits;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.engine.Door.Call;
import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.engine.admission.AdmissionPreview.LimitPreview;
import dev.weir.engine.admission.RefusalReason;
import dev.weir.engine.admission.Ticket;
import dev.weir.identity.LimitKeyPart;
import dev.weir.request.IpAddress;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CallersTest extends ThroughEachStore {
  private static final String CLIENTS =
      """
      clients:
        from: ["header:X-Client"]
        known:
          gold: { plan: vip }
          heavy: { plan: vip, weight: 2 }
          own: { plan: vip, rates: { api/quota: 7/h } }
          staff: { plan: internal }
          quick: { plan: metered }
      """;
  private static final String QUOTA =
      "quota: { per: client, rate: 2/h, plans: { vip: 5/h, internal: unlimited, metered: 3/s } }";

  /** envoy 10124, traefik 8052. */
  @Test
  void aKeyThatIsAbsentBlankRepeatedOrHugeIsNeverUnlimited() {
    Door door = door(limits("l: { per: 'header:K', rate: 3/h }"));
    assertThat(door.passes(10, get("/").from("203.0.113.1"))).isEqualTo(3);
    assertThat(door.passes(10, get("/", "k: ").from("203.0.113.2"))).isEqualTo(3);
    assertThat(door.passes(10, get("/", "k:" + "x".repeat(4096)))).isEqualTo(3);
    int repeated = 0;
    for (int i = 0; i < 10; i++) {
      repeated += door.passes(1, get("/", "k:" + i, "k:other" + i).from("203.0.113.3"));
    }
    assertThat(repeated).isEqualTo(3);
    assertThat(door.passes(10, get("/", "k:203.0.113.1"))).isEqualTo(3);
  }

  @Test
  void keylessClientsShareOrSkipAsTheLimitSays() {
    Door shared = door(limits("l: { per: 'header:K', rate: 3/h, missing: shared }"));
    assertThat(shared.passes(2) + shared.passes(5, get("/").from("203.0.113.9"))).isEqualTo(3);
    Door skipping = door(limits("l: { per: 'header:K', rate: 3/h, missing: skip }"));
    assertThat(skipping.passes(10)).isEqualTo(10);
  }

  @Test
  void aRefusalForAMissingKeyNamesItsLimitAndCostsNothing() {
    Door door =
        door(limits("all: { rate: 1/h }", "l: { per: 'header:K', rate: 3/h, missing: refuse }"));
    assertThat(door.passes(3)).isZero();
    assertThat(door.passes(1, get("/", "k:a"))).isEqualTo(1);

    Ticket ticket = door.send(get("/")).ticket;
    assertThat(ticket.decision().reason()).isEqualTo(RefusalReason.MISSING_KEY);
    assertThat(ticket.decision().limitAt(ticket.decision().tightest()))
        .isSameAs(door.limit("api/l"));
    assertThat(ticket.decision().retryAfterSeconds()).isEqualTo(-1);
  }

  /** envoyproxy/gateway 9973. */
  @ParameterizedTest
  @MethodSource("algorithms")
  void aFloodOfNewKeysForgivesNobodyAndStaysBounded(String algorithm) {
    Door door =
        door("max_keys: 100\n" + limits("l: { per: 'header:K', rate: 2/h, " + algorithm + " }"));
    assertThat(door.passes(5, get("/", "k:spent"))).isEqualTo(2);
    for (int i = 0; i < 1000; i++) {
      assertThat(door.passes(3, get("/", "k:" + i))).isLessThanOrEqualTo(2);
    }
    assertThat(door.passes(1, get("/", "k:spent"))).isZero();
    assertThat(door.limit("api/l").keys()).isLessThanOrEqualTo(100);
    assertThat(door.limit("api/l").overflowed() > 0).isEqualTo(!answers.isRedis());
  }

  @Test
  void aClientGetsItsOwnRateOrElseItsPlansTimesItsWeight() {
    Door door = door(CLIENTS + limits(QUOTA));
    assertThat(
            Stream.of("stranger", "gold", "heavy", "own", "staff", "quick")
                .map(name -> door.passes(20, get("/", "x-client:" + name))))
        .containsExactly(2, 5, 10, 7, 20, 3);
    assertThat(door.send(get("/", "x-client:heavy")).ticket.decision().rateAt(0).count())
        .isEqualTo(10);

    door.pass(ofSeconds(1));
    assertThat(door.passes(20, get("/", "x-client:quick"))).isEqualTo(3);
    assertThat(door.passes(20, get("/", "x-client:gold"))).isZero();
  }

  @Test
  void aClientThatChangesPlanKeepsWhatItUsed() {
    Door door =
        door(
            "clients: { from: ['header:C'], plan: 'header:P' }\n"
                + limits("l: { per: client, rate: 2/h, plans: { vip: 5/h } }"));
    assertThat(door.passes(9, get("/", "c:a"))).isEqualTo(2);
    assertThat(door.passes(9, get("/", "c:a", "p:vip"))).isEqualTo(3);
    assertThat(door.passes(9, get("/", "c:a"))).isZero();
  }

  @Test
  void whenAndUnlessChooseWhoIsLimited() {
    Door door =
        door(
            CLIENTS
                + limits(
                    "quota: { per: client, rate: 1/h, when: { path: /a }, unless: { clients: [staff] } }"));
    assertThat(door.passes(3, get("/b"))).isEqualTo(3);
    assertThat(door.passes(3, get("/a", "x-client:staff"))).isEqualTo(3);
    assertThat(door.passes(3, get("/a", "x-client:gold"))).isEqualTo(1);
  }

  @Test
  void onlyATrustedProxyNamesTheClientAndAnUntrustedOneIsReportedOnce() {
    String policy = "trusted_proxies: [10.0.0.0/24]\n" + limits("l: { per: ip, rate: 1/h }");
    Door door = door(policy);
    Door.Get forwarded = get("/", "x-forwarded-for:198.51.100.7");

    Call trusted = door.send(forwarded.from("10.0.0.1"));
    door.send(forwarded.from("203.0.113.1"));
    assertThat(trusted.ticket.context().address()).isEqualTo(IpAddress.parse("198.51.100.7"));
    assertThat(trusted.ticket.context().isPeerTrusted()).isTrue();
    assertThat(door.warnings).isEmpty();

    Call untrusted = door.send(forwarded.from("10.9.9.9"));
    door.load(policy);
    door.send(forwarded.from("10.9.9.8"));
    assertThat(untrusted.ticket.context().address()).isEqualTo(IpAddress.parse("10.9.9.9"));
    assertThat(untrusted.ticket.context().isPeerTrusted()).isFalse();
    assertThat(door.warnings)
        .singleElement()
        .asString()
        .endsWith("trusted_proxies: [\"10.9.9.9\"]");
  }

  @Test
  void anExplanationSaysWhyEachLimitAppliesAndChargesNothing() {
    Door door =
        door(
            CLIENTS
                + limits(
                    QUOTA,
                    "a: { rate: 1/h, when: { path: /a } }",
                    "b: { rate: 1/h, unless: { clients: [heavy] } }",
                    "c: { rate: 1/h, per: 'query:q', missing: skip }",
                    "d: { rate: 1/h, per: [ip, 'header:Token'], missing: refuse }"));
    Door.Get request = get("/", "x-client:heavy", "token:hunter2");

    AdmissionPreview preview = door.compiled.admission().explain(request);

    assertThat(preview.route().route().name()).isEqualTo("api");
    assertThat(preview.client().shownName()).isEqualTo("heavy");
    assertThat(preview.limits())
        .extracting(limit -> limit.applies() + ": " + limit.why())
        .containsExactly(
            "true: it has no conditions",
            "false: its when does not hold",
            "false: its unless holds",
            "false: the request lacks its key, and it says missing: skip",
            "true: it has no conditions");
    assertThat(preview.limits().get(0).rate().count()).isEqualTo(10);
    assertThat(preview.limits().get(4).key())
        .first()
        .isEqualTo(new LimitKeyPart("ip", "203.0.113.1"));
    assertThat(preview.limits().get(4).key().toString()).doesNotContain("hunter2");
    assertThat(door.compiled.admission().explain(get("/")).limits().get(4).keyMissing()).isTrue();
    assertThat(door.passes(2, request)).isEqualTo(1);
  }

  @Test
  void anExplanationSaysWhereARateComesFrom() {
    Door door = door(CLIENTS + limits(QUOTA));
    assertThat(Stream.of("stranger", "heavy", "own", "staff"))
        .map(
            name -> door.compiled.admission().explain(get("/", "x-client:" + name)).limits().get(0))
        .map(LimitPreview::rateWhy)
        .containsExactly(
            "the limit's rate",
            "the rate of plan vip, times a weight of 2",
            "the client's own rate",
            "the rate of plan internal");
    assertThat(door.compiled.admission().explain(get("/..;/")).target()).isNull();
  }
}
