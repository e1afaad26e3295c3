package dev.weir.gateway.upstream;

import static dev.weir.gateway.kit.Wire.request;
import static dev.weir.gateway.kit.Wire.response;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which idle connections a request may take if it cannot be sent twice. */
class IdleTimeoutTest extends UpstreamFixture {
  private static final long SECOND = 1_000_000_000;

  private void write(int times, int pauseSeconds) {
    for (int i = 0; i < times; i++) {
      clock.advance(Duration.ofSeconds(pauseSeconds));
      assertThat(ask("POST /").status()).isEqualTo(200);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 10, 40})
  void spacedWritesSoonShareAConnectionThatTheServerLeavesOpen(int pauseSeconds) throws Exception {
    backend.answering(200, "ok");
    start(PLAIN);

    write(12, pauseSeconds);

    assertThat(backend.connections()).isEqualTo(2);
  }

  @Test
  void aKeepAliveHeaderIsFollowedFromTheFirstResponse() throws Exception {
    backend.answering(request -> response(200, "ok", "Keep-Alive: max=100, timeout=5"));
    start(PLAIN);

    write(3, 3);
    assertThat(backend.connections()).isEqualTo(1);
    write(3, 4);
    assertThat(backend.connections()).isEqualTo(4);
  }

  @Test
  void aWriteStaysClearOfTheTimeAtWhichTheServerClosedAnIdleConnection() throws Exception {
    start(PLAIN);
    Wire client = connect();
    Wire first = writeOnANewConnection(client);
    clock.advance(Duration.ofSeconds(8));
    first.close();
    awaitMetric(0, "weir_server_connections");
    Wire second = writeOnANewConnection(client);

    clock.advance(Duration.ofSeconds(5));
    writeOn(client.send(request("POST /")), second);
    clock.advance(Duration.ofSeconds(7));
    writeOnANewConnection(client);
  }

  private Wire writeOnANewConnection(Wire client) throws InterruptedException {
    return writeOn(client.send(request("POST /")), backend.accept());
  }

  private static Wire writeOn(Wire client, Wire server) {
    server.read();
    server.send(response(200, "ok"));
    assertThat(client.read().status()).isEqualTo(200);
    return server;
  }

  @Test
  void theEarliestCloseCountsUntilAFarLongerSurvivalShowsItToHaveBeenARestart() {
    IdleTimeoutEstimate estimate = new IdleTimeoutEstimate();

    estimate.onClosedByServer(4 * SECOND);
    estimate.onClosedByServer(8 * SECOND);
    assertThat(estimate.isSafe(3 * SECOND, null)).isTrue();
    assertThat(estimate.isSafe(4 * SECOND, "timeout=60")).isFalse();

    estimate.onStillOpen(20 * SECOND);
    assertThat(estimate.isSafe(15 * SECOND, null)).isTrue();
    assertThat(estimate.isSafe(16 * SECOND, null)).isFalse();
  }

  @Test
  void aTimeoutUnderASecondIsLearnedToo() {
    IdleTimeoutEstimate estimate = new IdleTimeoutEstimate();

    estimate.onClosedByServer(SECOND / 2);

    assertThat(estimate.isSafe(SECOND / 5, null)).isTrue();
    assertThat(estimate.isSafe(SECOND / 2, null)).isFalse();
  }
}
