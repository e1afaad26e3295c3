package dev.weir.gateway.loop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Wire;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;

class LoopsTest extends GatewayFixture {
  /** Repeated, since a ring that is torn down carelessly crashes the JVM only now and then. */
  @RepeatedTest(10)
  void closingWithBusyConnectionsEndsEachOfThem() throws Exception {
    backend.answering(200, "ok");
    start(PLAIN + "threads: 4");
    List<Wire> callers = IntStream.range(0, 100).mapToObj(i -> connect()).toList();
    callers.forEach(caller -> caller.ask("GET /"));
    callers.subList(0, 50).forEach(Wire::close);
    gateway.close();
    assertThat(callers.subList(50, 100)).map(Wire::rest).containsOnly("");
  }
}
