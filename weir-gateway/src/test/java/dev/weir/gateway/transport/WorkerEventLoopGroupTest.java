package dev.weir.gateway.transport;

import static io.netty.channel.ChannelOption.TCP_NODELAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Wire;
import dev.weir.policy.ServerSettings.Transport;
import io.netty.channel.Channel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkerEventLoopGroupTest extends GatewayFixture {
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

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "NIO"})
  void smallWritesAreNotDelayed(Transport transport) throws Exception {
    CompletableFuture<Boolean> accepted = new CompletableFuture<>();
    try (WorkerEventLoopGroup loops =
        WorkerEventLoopGroup.start("test", 1, transport, ResourceLimits.ofProcess(), clock)) {
      Channel port =
          loops.listen(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
              (loop, channel) -> accepted.complete(channel.config().getOption(TCP_NODELAY)));
      Channel made =
          loops.connect(loops.get(0), (InetSocketAddress) port.localAddress()).sync().channel();
      assertThat(made.config().getOption(TCP_NODELAY)).isTrue();
      assertThat(accepted.get()).isTrue();
    }
  }
}
