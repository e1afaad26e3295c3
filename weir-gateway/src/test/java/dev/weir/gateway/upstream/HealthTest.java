package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HealthTest extends UpstreamFixture {
  private final AtomicInteger health = new AtomicInteger(200);
  private final Backend checked =
      server("a")
          .answering(
              request -> Wire.response(request.target().equals("/up") ? health.get() : 200, "a"));

  @Test
  void onlyResultsInARowChangeAServersHealth() throws Exception {
    start(shop("health: { path: '/up?deep=1', host: shop.example }", backend.url()));
    Message check = answerCheck(500);
    assertThat(check.line()).isEqualTo("GET /up?deep=1 HTTP/1.1");
    assertThat(check.header("Host")).isEqualTo("shop.example");
    assertThat(statesAfter(500, 302, 500, 404, 500, 200, 500, 200, 204))
        .containsExactly(0, 0, 0, 0, UNHEALTHY, UNHEALTHY, UNHEALTHY, UNHEALTHY, WARMING);
    assertThat(log()).contains("is unhealthy: it responded 500", "is healthy again");
  }

  @Test
  void statusesSayWhatPasses() throws Exception {
    start(shop("health: { path: /up, statuses: [401], fails: 1 }", backend.url()));
    answerCheck(401);
    assertThat(statesAfter(401, 200)).containsExactly(READY, UNHEALTHY);
  }

  @Test
  void aCheckThatIsNotAnsweredInTimeFails() throws Exception {
    start(shop("health: { path: /up, fails: 1 }", backend.url()));
    Wire silent = backend.accept();
    silent.read();
    clock.advance(ofSeconds(3));
    assertThat(silent.rest()).isEmpty();
    assertThat(state(backend.url())).isEqualTo(UNHEALTHY);
    assertThat(log()).contains("within health.timeout");
  }

  @Test
  void anUnhealthyServerGetsNoRequestsEvenAfterAReload() throws Exception {
    health.set(503);
    String[] servers = {checked.url(), server("b").url()};
    start(shop("health: { path: /up, fails: 1 }", servers));
    awaitLog("is unhealthy");
    assertThat(answers(4)).isEqualTo("bbbb");
    gateway.apply(policy(shop("health: { path: /up, fails: 9 }", servers)));
    assertThat(answers(4)).isEqualTo("bbbb");
    gateway.apply(policy(shop("slow_start: 0", servers)));
    assertThat(answers(4)).matches("abab|baba");
  }

  @Test
  void withEveryServerUnhealthyCallersGet503AndTheServersRest() throws Exception {
    health.set(503);
    start(shop("health: { path: /up, fails: 1 }", checked.url(), deadUrl()));
    awaitMetric(2 * UNHEALTHY, "weir_server_state");
    assertThat(answers(2)).isEqualTo("[503][503]");
    assertThat(checked.requests()).allMatch(request -> request.target().equals("/up"));
    assertThat(log()).contains("is unhealthy: it refused the connection");
    health.set(200);
    passTimeUntil(ofSeconds(5), () -> answers(1).equals("a"));
  }

  @Test
  void anEjectedServerServesOnceTheOthersAreUnhealthy() throws Exception {
    Backend failing =
        server("b")
            .answering(request -> Wire.response(request.target().equals("/up") ? 200 : 500, ""));
    String keys = "retries: 0, eject: { for: 1h }, health: { path: /up, fails: 1, timeout: 1h }";
    start(shop(keys, failing.url(), checked.url()));
    answers(6);
    assertThat(state(failing.url())).isEqualTo(EJECTED);
    failing.answering(200, "b");
    health.set(500);
    passTimeUntil(ofSeconds(5), () -> state(checked.url()) == UNHEALTHY);
    assertThat(answers(2)).isEqualTo("bb");
  }

  @Test
  void theChecksOfManyServersAreSpreadOut() {
    HealthCheckStagger stagger = new HealthCheckStagger();
    long[] delays = LongStream.range(0, 1020).map(i -> stagger.delay(0)).toArray();
    assertThat(delays[19]).isZero();
    assertThat(delays[1019]).isEqualTo(ofSeconds(5).toNanos());
    assertThat(stagger.delay(ofSeconds(6).toNanos())).isZero();
  }

  private int[] statesAfter(int... statuses) throws Exception {
    int[] states = new int[statuses.length];
    for (int i = 0; i < statuses.length; i++) {
      clock.advance(ofSeconds(6));
      answerCheck(statuses[i]);
      states[i] = state(backend.url());
    }
    return states;
  }

  private Message answerCheck(int status) throws Exception {
    Wire check = backend.accept();
    Message request = check.read();
    check.send(Wire.response(status, ""));
    assertThat(check.rest()).isEmpty();
    return request;
  }
}
