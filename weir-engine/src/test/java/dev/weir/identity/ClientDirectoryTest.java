package dev.weir.identity;

import static dev.weir.identity.Sent.get;
import static dev.weir.identity.Sent.source;
import static dev.weir.identity.Sent.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.request.Latin1Text;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientDirectoryTest {
  private static final String HASH_OF_TEST =
      "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
  private static final Map<String, ClientSettings.KnownClient> KNOWN =
      Map.of(
          "acme",
          new ClientSettings.KnownClient(
              "acme",
              List.of(HASH_OF_TEST),
              "vip",
              2,
              0,
              Map.of("own", new RateOverride(hourly(7)))),
          "café",
          new ClientSettings.KnownClient(
              "café", List.of(), null, 3, 0, Map.of("own", RateOverride.UNLIMITED)));

  @Test
  void onlyAKnownApiKeyNamesAClient() {
    ClientSettings clients = from("api_key:X-Key");
    assertThat(with("x-key:test").under(clients).client().name()).isEqualTo("acme");
    for (String wrong : List.of("Test", "acme", HASH_OF_TEST, "sha256:" + HASH_OF_TEST, "")) {
      assertThat(with("x-key:" + wrong).under(clients).client().name()).isNull();
    }
  }

  @Test
  void anApiKeyMayBeABearerToken() {
    for (String value : List.of("Bearer test", "bearer  test", "test")) {
      Sent sent = with("authorization:" + value).under(from("api_key:Authorization"));
      assertThat(sent.client().name()).isEqualTo("acme");
    }
  }

  @Test
  void theFirstUsableSourceNamesTheClient() {
    ClientSettings clients = from("api_key:K", "header:U", "cookie:c", "query:q");
    assertThat(
            Stream.of(
                with("k:test", "u:bob"),
                with("k:wrong", "u:bob", "cookie:c=eve"),
                with("u: ", "cookie:c=eve"),
                get("/?q=zed"),
                with(),
                with("k:test", "k:other", "u:bob")))
        .map(sent -> sent.under(clients).client().name())
        .containsExactly("acme", "bob", "eve", "zed", null, null);
  }

  @Test
  void aNameIsReadAsUtf8WhereverItIsSent() {
    ClientSettings clients = from("header:U", "cookie:c", "query:q");
    assertThat(
            Stream.of(
                with("u:" + Latin1Text.toBytes("café")),
                with("cookie:c=caf%C3%A9"),
                get("/?q=caf%C3%A9")))
        .map(sent -> sent.under(clients).client().shownName())
        .containsOnly("café");
  }

  @Test
  void aRequestGivesThePlanOnlyWhereThePolicyDoesNot() {
    assertThat(client("u:acme", "plan:free").plan()).isEqualTo("vip");
    assertThat(client("u:bob", "plan:free").plan()).isEqualTo("free");
    assertThat(client("u:bob", "plan:free", "plan:vip").plan()).isNull();
  }

  @Test
  void anOwnRateGoesBeforeThePlanAndThePlanBeforeTheLimit() {
    assertThat(client("u:acme").rateUnder(limit("own", "ip"))).isEqualTo(hourly(7));
    assertThat(client("u:acme").rateUnder(limit("quota", "ip"))).isEqualTo(hourly(500));
    assertThat(client("u:bob", "plan:odd").rateUnder(limit("own", "ip"))).isEqualTo(hourly(100));
  }

  @Test
  void weightMultipliesWhicheverRateAppliesUnderALimitPerClient() {
    ClientIdentity acme = client("u:acme");
    Limit quota = limit("quota", "client");
    assertThat(acme.rateUnder(limit("own", "client"))).isEqualTo(hourly(14));
    assertThat(acme.rateUnder(quota)).isEqualTo(hourly(1000)).isSameAs(acme.rateUnder(quota));
    assertThat(client("u:" + Latin1Text.toBytes("café")).rateUnder(quota)).isEqualTo(hourly(300));
  }

  @Test
  void unlimitedIsNoRate() {
    assertThat(client("u:bob", "plan:staff").rateUnder(limit("quota", "client"))).isNull();
    assertThat(client("u:" + Latin1Text.toBytes("café")).rateUnder(limit("own", "client")))
        .isNull();
  }

  @ParameterizedTest
  @CsvSource({"0.29, 29, 2", "1.15, 115, 11", "0.001, 1, 1", "1e30, 1000000000000, 1000000000000"})
  void aWeightedRateRoundsDownWithinBounds(double weight, long count, long burst) {
    Period hour = hourly(1).period();
    Map<String, RateOverride> own = Map.of("own", new RateOverride(new Rate(100, hour, 10)));
    ClientIdentity client =
        ClientIdentity.known(new ClientSettings.KnownClient("a", List.of(), null, weight, 0, own));
    assertThat(client.rateUnder(limit("own", "client"))).isEqualTo(new Rate(count, hour, burst));
  }

  private static ClientIdentity client(String... headers) {
    return with(headers).under(from("header:U")).client();
  }

  private static ClientSettings from(String... sources) {
    return new ClientSettings(
        Stream.of(sources).map(Sent::source).toList(), source("header:Plan"), KNOWN, null, null);
  }

  private static Rate hourly(long count) {
    return Rate.of(count, Duration.ofHours(1));
  }

  private static Limit limit(String name, String per) {
    return new Limit(
        name,
        Algorithm.TOKEN_BUCKET,
        hourly(100),
        ZoneOffset.UTC,
        Duration.ZERO,
        1,
        List.of(source(per)),
        Limit.OnMissingKey.IP,
        null,
        null,
        Map.of("vip", new RateOverride(hourly(500)), "staff", RateOverride.UNLIMITED),
        null,
        false,
        null,
        null,
        false,
        null,
        null,
        null,
        Duration.ZERO);
  }
}
