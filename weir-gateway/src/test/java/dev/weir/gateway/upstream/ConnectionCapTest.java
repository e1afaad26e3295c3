package dev.weir.gateway.upstream;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Wire;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class ConnectionCapTest extends UpstreamFixture {
  @Test
  void requestsWaitInOrderForTheConnectionAndAFullLineIsRefused() throws Exception {
    start(shop("max_connections: 1, max_waiting: 2", backend.url()));
    Wire[] callers = {inFlight(1), inFlight(2), inFlight(3)};
    assertThat(ask("GET /4").status()).isEqualTo(503);
    Wire only = backend.accept();
    for (int i = 0; i < callers.length; i++) {
      only.send(Wire.response(200, only.read().target()));
      assertThat(callers[i].read().body()).isEqualTo("/" + (i + 1));
    }
    assertThat(backend.connections()).isEqualTo(1);
  }

  @Test
  void anIdleConnectionOnAnotherLoopMakesWay() throws Exception {
    start(shop("max_connections: 1", server("a").url()) + "threads: 4");
    assertThat(answers(12)).isEqualTo("a".repeat(12));
    assertThat(metric("weir_server_connections")).isEqualTo(1);
  }

  @Test
  void aWaitThatRunsOutIs503AndNoFaultOfTheServers() throws Exception {
    String backup = with(server("z").url(), "backup: true");
    start(shop("max_connections: 1, retries: 0, eject: { after: 1 }", backend.url(), backup));
    inFlight(1);
    backend.accept().read();
    Wire waiting = inFlight(2);
    clock.advance(ofSeconds(6));
    assertThat(waiting.read().status()).isEqualTo(503);
    assertThat(state(backend.url())).isEqualTo(READY);
  }

  @Test
  void aCallerThatLeavesTheLineFreesItsPlaceAndARaisedCapServesTheRest() throws Exception {
    start(shop("max_connections: 1, max_waiting: 1", backend.url()));
    inFlight(1);
    backend.accept().read();
    inFlight(2).close();
    awaitMetric(1, "weir_server_in_flight");
    inFlight(2);
    gateway.apply(policy(shop("max_connections: 2", backend.url())));
    assertThat(backend.accept().read().target()).isEqualTo("/2");
  }

  @Test
  void aFailedDialGivesItsPlaceBack() throws Exception {
    start(shop("max_connections: 1", deadUrl()));
    assertThat(answers(3)).isEqualTo("[502]".repeat(3));
  }

  @Test
  void theCapHoldsAcrossLoopsUnderLoadAndNobodyStarves() throws Exception {
    AtomicInteger busy = new AtomicInteger();
    AtomicInteger most = new AtomicInteger();
    backend.answering(
        request -> {
          most.accumulateAndGet(busy.incrementAndGet(), Math::max);
          LockSupport.parkNanos(200_000);
          busy.decrementAndGet();
          return Wire.response(200, "a");
        });
    start(shop("max_connections: 2", backend.url()) + "threads: 3");
    Load load = closing(new Load(port(), 12));
    load.awaitEachCaller(40);
    int sent = load.stop().get(200);
    assertThat(load.stop()).containsOnlyKeys(200);
    assertThat(most.get()).isBetween(1, 2);
    assertThat(backend.connections()).isLessThan(sent / 2);
  }

  /** Begins the request that makes so many in flight. */
  private Wire inFlight(int count) {
    Wire caller = begin("/" + count);
    awaitMetric(count, "weir_server_in_flight");
    return caller;
  }
}
