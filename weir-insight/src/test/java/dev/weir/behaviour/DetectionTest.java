package dev.weir.behaviour;

import static dev.weir.behaviour.Town.HOUR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The same cases hold for a whole log and for live traffic. */
class DetectionTest {
  enum Detector {
    CENSUS {
      @Override
      void find(Town town, Map<String, String> reasons) {
        census(town).findings().stream()
            .filter(AnomalyFinding::suspect)
            .forEach(found -> found.clients().forEach(c -> reasons.put(c, found.reason())));
      }
    },
    LOOKOUT {
      @Override
      void find(Town town, Map<String, String> reasons) {
        OnlineAbuseDetector lookout = new OnlineAbuseDetector();
        long due = 0;
        for (ObservedRequest sighting : town.inOrder()) {
          if (!reasons.containsKey(sighting.client())) {
            lookout.see(sighting);
          }
          if (sighting.epochMillis() >= due) {
            due = sighting.epochMillis() + OnlineAbuseDetector.REVIEW_EVERY.toMillis();
            lookout
                .review(sighting.epochMillis())
                .forEach(found -> reasons.put(found.clients().get(0), found.reason()));
          }
        }
      }
    };

    abstract void find(Town town, Map<String, String> reasons);

    Map<String, String> suspects(Town town) {
      Map<String, String> reasons = new LinkedHashMap<>();
      find(town, reasons);
      return reasons;
    }
  }

  private final Town town = new Town();

  private static BatchAbuseDetector census(Town town) {
    BatchAbuseDetector census = new BatchAbuseDetector();
    town.inOrder().forEach(census::add);
    return census;
  }

  @ParameterizedTest
  @EnumSource
  void aFloodIsFoundAndNoShopperIs(Detector detector) {
    town.poisson("flood", HOUR, HOUR + 120, 0.1, "POST /anything", 200);

    assertThat(detector.suspects(town))
        .containsOnlyKeys("flood")
        .hasEntrySatisfying("flood", why -> assertThat(why).contains("100% are POST /anything"));
  }

  @ParameterizedTest
  @EnumSource
  void aScraperIsFoundByItsTimerAtAPaceThatAShopperMayReach(Detector detector) {
    town.timer("scraper", HOUR, 2 * HOUR, 4, i -> "/products/" + i);

    assertThat(detector.suspects(town))
        .containsOnlyKeys("scraper")
        .hasEntrySatisfying("scraper", why -> assertThat(why).contains("timer", "/products/{id}"));
  }

  @ParameterizedTest
  @EnumSource
  void slowGuessersAreFoundTogether(Detector detector) {
    for (int i = 0; i < 40; i++) {
      town.poisson("bot-" + i, HOUR, 2 * HOUR, 15, "POST /login", 401);
    }

    assertThat(detector.suspects(town).keySet()).hasSize(40).allMatch(c -> c.startsWith("bot-"));
  }

  @ParameterizedTest
  @EnumSource
  void anOfficeBehindOneAddressIsNoSuspect(Detector detector) {
    for (double at = 120; at < 3 * HOUR; at += Math.max(4, 4 * HOUR / at)) {
      town.shop("office", at);
    }

    assertThat(detector.suspects(town)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aPartnerThatWasAlwaysThereIsASuspectOnlyOnceItChanges(Detector detector) {
    town.timer("partner", 0, 3 * HOUR, 1, i -> "/stock/" + i);
    assertThat(detector.suspects(town)).isEmpty();

    town.timer("partner", 2 * HOUR, 2 * HOUR + 600, 0.1, i -> "/stock/" + i);
    assertThat(detector.suspects(town)).containsOnlyKeys("partner");
  }

  @ParameterizedTest
  @EnumSource
  void appsThatAllPollAreComparedWithEachOther(Detector detector) {
    for (int i = 0; i < 300; i++) {
      town.timer("app-" + i, 30.0 * i, 30.0 * i + 900, 10, n -> "/inbox");
    }
    town.timer("greedy", 2 * HOUR, 2 * HOUR + 600, 0.2, n -> "/inbox");

    assertThat(detector.suspects(town)).containsOnlyKeys("greedy");
  }

  @ParameterizedTest
  @EnumSource
  void aBackendsFailuresAndALimitsRefusalsAreNotTheClientsErrors(Detector detector) {
    town.poisson("unlucky", HOUR, HOUR + 300, 10, "POST /pay", 503);
    town.poisson("limited", HOUR, HOUR + 300, 10, "POST /order", 429);

    assertThat(detector.suspects(town)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aReasonHoldsNoTokenAndNothingThatSteersATerminal(Detector detector) {
    town.poisson("odd", HOUR, HOUR + 120, 0.1, "GET /\u009b2j\u202e/9f86d081884c7d65", 200);

    assertThat(detector.suspects(town).get("odd")).contains("GET /?2j?/{id}").matches("[ -~]+");
  }

  @Test
  void aGroupIsOneFindingAndTheLargestComesFirst() {
    town.poisson("loner", 600, 700, 0.2, "GET /search", 200);
    for (String bot : List.of("a", "b", "c")) {
      town.poisson(bot, HOUR, HOUR + 100, 0.2, "POST /rpc", 200);
    }

    List<AnomalyFinding> findings = census(town).findings();

    assertThat(findings.get(0).clients()).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(findings.get(0).reason()).startsWith("3 clients do the same thing, up to 3 at once");
    assertThat(findings.get(1).clients()).containsExactly("loner");
  }

  @Test
  void clustersPartGuessersFromShoppersAndRepeatFromASeed() {
    for (int i = 0; i < 60; i++) {
      town.poisson("bot-" + i, HOUR, HOUR + 900, 5, "POST /login", 401);
    }

    List<ClientCluster> clusters = census(town).clusters(3);

    assertThat(clusters).isEqualTo(census(town).clusters(3));
    assertThat(clusters)
        .filteredOn(cluster -> cluster.errors() > 0.9)
        .extracting(ClientCluster::clients, ClientCluster::action)
        .containsExactly(tuple(60, "POST /login"));
  }

  @Test
  void aFloodOfNewClientsFillsNoMoreThanTheCapAndHidesNobody() {
    town.poisson("flood", HOUR, HOUR + 120, 0.1, "GET /search", 200);
    BatchAbuseDetector census = census(town);
    for (int i = 0; i < 2 * ClientProfiles.CAPACITY; i++) {
      census.add(new ObservedRequest("once-" + i, 1_700_020_000_000L + i, "GET", "/", 200));
    }

    assertThat(census.clients()).isLessThanOrEqualTo(ClientProfiles.CAPACITY);
    assertThat(census.suspects()).containsExactly("flood");
    assertThat(census.doubts()).singleElement().asString().contains("100,000 clients");
  }
}
