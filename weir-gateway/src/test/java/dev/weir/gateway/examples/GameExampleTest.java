package dev.weir.gateway.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GameExampleTest extends ExampleFixture {
  private final Backend social = closing(new Backend());
  private Wire player;

  @BeforeEach
  void run() throws Exception {
    backend.answering(200, "welcome");
    social.answering(200, "sent");
    run("game.yaml", Map.of("ACCOUNTS_URL", backend.url(), "SOCIAL_URL", social.url()));
    player = connect();
  }

  @Test
  void fiveThousandLogInAtOnceAndThenAThousandEachSecond() {
    assertThat(logins(5100)).isEqualTo(5000);
    assertThat(player.ask("POST /login").header("Retry-After")).isEqualTo("1");
    clock.advance(ofSeconds(1));
    assertThat(logins(1100)).isEqualTo(1000);
    clock.advance(ofMillis(100));
    assertThat(logins(200)).isEqualTo(100);
    assertThat(backend.requests()).hasSize(6100);
  }

  @Test
  void afterFiveBadMinutesGroupChatClosesAndPrivateMessagesGoOn() {
    // The breaker starts its five minutes once it has seen 20 calls, which take 16 seconds.
    suffer(3, ofMillis(800));
    sendMessagesFor(ofSeconds(310));
    assertThat(isOpen("group-chat")).isFalse();
    sendMessagesFor(ofSeconds(10));
    assertThat(isOpen("group-chat")).isTrue();

    for (int minute = 0; minute < 3; minute++) {
      Message chat = player.ask("POST /chat/guild");
      assertThat(chat.status()).isEqualTo(503);
      assertThat(chat.body()).contains("Group chat is resting");
      assertThat(sendMessagesFor(ofSeconds(80))).isEqualTo(70);
    }
    assertThat(social.requests()).noneMatch(request -> request.line().contains("/chat"));

    suffer(0, ofMillis(200));
    sendMessagesFor(ofSeconds(120));
    assertThat(statuses(5, "POST /chat/guild")).containsOnly(200);
  }

  @ParameterizedTest
  @CsvSource({"2, 800", "3, 700"})
  void groupChatStaysOpenUnlessBothSignsShow(int errorsInTen, int millis) {
    suffer(errorsInTen, ofMillis(millis));
    sendMessagesFor(ofSeconds(400));
    assertThat(isOpen("group-chat")).isFalse();
    player.ask("POST /chat/guild");
    assertThat(social.requests()).last().matches(request -> request.line().contains("/chat"));
  }

  private long logins(int tries) {
    return IntStream.range(0, tries).filter(i -> player.ask("POST /login").status() == 200).count();
  }

  private void suffer(int errorsInTen, Duration latency) {
    AtomicInteger calls = new AtomicInteger();
    social.answering(
        request -> {
          clock.advance(latency);
          return Wire.response(calls.getAndIncrement() % 10 < errorsInTen ? 500 : 200, "");
        });
  }

  /** How many of them were delivered. */
  private int sendMessagesFor(Duration time) {
    int delivered = 0;
    for (long until = clock.nanos() + time.toNanos(); clock.nanos() < until; ) {
      delivered += player.ask("POST /messages/ann").status() == 200 ? 1 : 0;
    }
    return delivered;
  }
}
