package dev.weir.loader;

import static dev.weir.loader.Policies.policy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.policy.Policy;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.Upstream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyValuesTest {
  @ParameterizedTest
  @CsvSource({
    "100/s, 100, PT1S",
    "100r/s, 100, PT1S",
    "30r/m, 30, PT1M",
    "5/10s, 5, PT10S",
    "1_000/min, 1000, PT1M",
    "100 per minute, 100, PT1M",
    "100 / Hour, 100, PT1H",
    "100 requests per 5 minutes, 100, PT5M",
    "10 req/sec, 10, PT1S",
    "1/30day, 1, P30D",
    "7/week, 7, P7D",
    "3/500ms, 3, PT0.5S",
    "2/1.5h, 2, PT90M"
  })
  void aRateHasManySpellings(String text, long count, Duration period) {
    assertThat(SettingParser.rate(text)).isEqualTo(Rate.of(count, period));
  }

  @ParameterizedTest
  @CsvSource({"5/month, 1", "5/mo, 1", "5/3 months, 3", "5/year, 12"})
  void monthsAreThoseOfTheCalendar(String text, int months) {
    assertThat(SettingParser.rate(text).period()).isEqualTo(Period.ofMonths(months));
  }

  @ParameterizedTest
  @CsvSource({
    "0, PT0S",
    "250ms, PT0.25S",
    "5m, PT5M",
    "5min, PT5M",
    "5 minutes, PT5M",
    "1.5s, PT1.5S",
    "1h30m, PT90M",
    "1h 30min, PT90M",
    "2H, PT2H",
    "1day, P1D"
  })
  void aDurationHasManySpellings(String text, Duration length) {
    assertThat(policy("shutdown: { delay: " + text + " }").server().shutdown().delay())
        .isEqualTo(length);
  }

  @ParameterizedTest
  @CsvSource({
    "0B, 0",
    "512, 512",
    "1KB, 1024",
    "1 KiB, 1024",
    "10m, 10485760",
    "1.5mb, 1572864",
    "3GB, 3221225472"
  })
  void aSizeCountsIn1024s(String text, long bytes) {
    assertThat(policy("routes: { a: {} }\nmax_body: " + text).routes().get(0).maxBodyBytes())
        .isEqualTo(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "8080, 0.0.0.0, 8080", ":8080, 0.0.0.0, 8080", "*:80, 0.0.0.0, 80", "0, 0.0.0.0, 0",
    "LocalHost:1, localhost, 1", "127.0.0.1:0, 127.0.0.1, 0", "[::]:80, ::, 80",
        "[0:0::1]:80, ::1, 80"
  })
  void anAddressToListenOnIsAPortWithOrWithoutAHost(String text, String host, int port) {
    assertThat(SettingParser.listenAddress(text))
        .isEqualTo(new ServerSettings.Endpoint(host, port));
  }

  @ParameterizedTest
  @CsvSource({"http://a, a, 80", "http://my_app:81/, my_app, 81", "http://[::1]:82, ::1, 82"})
  void aServerIsAHostAndAPort(String url, String host, int port) {
    assertThat(SettingParser.server(url)).isEqualTo(new Upstream.Url(false, host, port));
  }

  @Test
  void aHostIsSpelledAsRequestsSpellIt() {
    Policy policy = policy("routes: { a: { host: [Shop.Example., '*.bücher.example', '[::1]'] } }");
    assertThat(policy.routes().get(0).conditions().hosts())
        .containsExactly("shop.example", "*.xn--bcher-kva.example", "[::1]");
  }

  @Test
  void aBadValueFromACommandLineSaysHowToWriteIt() {
    assertThatThrownBy(() -> SettingParser.rate("100"))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessage("'100' has no period; write 100/s or 100/min");
  }
}
