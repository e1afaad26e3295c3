package dev.weir.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerAdvertisedQuotaTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-RateLimit-Limit: 10|X-RateLimit-Remaining: 3|X-RateLimit-Reset: 30",
        "x-rate-limit-limit: 10|x-rate-limit-remaining: 3.0|x-rate-limit-reset: 1735689630",
        "RateLimit-Limit: 10, 10;w=60|RateLimit-Remaining: 3|RateLimit-Reset: 30",
        "RateLimit-Policy: \"a\";q=10;w=60|RateLimit: \"a\";r=3;t=30",
        "RateLimit-Policy: \"a\";q=99, \"b,;r=0\";q=10|RateLimit: \"a\";a=50;w=9, \"b,;r=0\";a=3;w=30",
        "RateLimit-Policy: b;q=10|RateLimit: a;r=3;t=1|RateLimit: b; r=3; t=30, \"open\";a=0"
      })
  void everySpellingGivesTheLimitWithLeastLeft(String fields) {
    assertThat(read(fields))
        .isEqualTo(new ServerAdvertisedQuota(10, 3, 30 * PerHostRequestPacer.SECOND));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "X-RateLimit-Remaining: -1|X-RateLimit-Reset: 30",
        "X-RateLimit-Remaining: 99999999999999999999|X-RateLimit-Reset: 30",
        "X-RateLimit-Remaining: 0|X-RateLimit-Reset: never",
        "X-RateLimit-Remaining: 0",
        "RateLimit: \"a;r=;t==,,;;=\\",
        "RateLimit: "
      })
  void nonsenseIsNoQuota(String fields) {
    assertThat(read(fields)).isNull();
  }

  private static ServerAdvertisedQuota read(String fields) {
    return ServerAdvertisedQuota.read(
        FakeHttp.head(200, fields.split("\\|")).headers(), 1_735_689_600_000L);
  }
}
