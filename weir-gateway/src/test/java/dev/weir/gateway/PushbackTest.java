package dev.weir.gateway;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An upstream that asks for a pause. */
class PushbackTest extends GatewayFixture {
  private static final String POLICY =
      """
      clients: { from: header:X-User }
      upstreams: { shop: { servers: [BACKEND], concurrency: adaptive, eject: false } }
      routes: { api: { to: shop } }
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          429 | Retry-After: 7                                                                 | 7
          503 | retry-after: 6.5                                                               | 7
          503 | Retry-After: 99999999999999999999                                              | 60
          503 | Retry-After: Mon, 02 Mar 2026 10:00:20 GMT                                     | 20
          429 | Retry-After: Mon, 02 Mar 2026 15:00:09 GMT;Date: Mon, 02 Mar 2026 15:00:00 GMT | 9
          429 | Retry-After: Mon, 02 Mar 2020 10:00:00 GMT                                     | 1
          """)
  void mostCallsAreShedUntilThePauseIsOver(int status, String fields, int seconds)
      throws Exception {
    backend.answering(request -> Wire.response(status, "later", fields.split(";")));
    start(POLICY);
    List<Message> answers = Stream.generate(() -> ask("GET /")).limit(30).toList();
    assertThat(answers.get(0).body()).isEqualTo("later");
    assertThat(backend.requests()).hasSizeLessThan(6);
    assertThat(answers)
        .filteredOn(answer -> !answer.body().equals("later"))
        .allMatch(answer -> answer.status() == 503)
        .allMatch(answer -> answer.header("Retry-After").equals("" + seconds));

    backend.answering(200, "ok");
    // Clients are told apart by a short hash under a random seed, so one in thousands is mistaken.
    assertThat(List.of("X-User: a", "X-User: b"))
        .anySatisfy(other -> assertThat(statuses(5, "GET /", other)).containsOnly(200));
    clock.advance(ofSeconds(seconds));
    assertThat(statuses(10, "GET /")).containsOnly(200);
  }

  @ParameterizedTest
  @CsvSource({
    "429, X-Other: 7",
    "503, Retry-After: soon",
    "503, Retry-After: -5",
    "500, Retry-After: 7",
    "202, Retry-After: 7"
  })
  void anyOtherAnswerAsksForNothing(int status, String field) throws Exception {
    backend.answering(request -> Wire.response(status, "", field));
    start(POLICY);
    statuses(10, "GET /");
    assertThat(backend.requests()).hasSize(10);
  }

  @Test
  void aRefusalThatARetryMakesGoodSlowsNothing() throws Exception {
    backend.answering(request -> Wire.response(503, "", "Retry-After: 30"));
    Backend well = closing(new Backend()).answering(200, "ok");
    start(POLICY.replace("BACKEND", "BACKEND, '" + well.url() + "'"));
    assertThat(statuses(10, "GET /")).containsOnly(200);
    assertThat(backend.requests()).isNotEmpty();
  }
}
