package dev.weir.gateway.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Log;
import dev.weir.time.FakeClock;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class AcceptorTest {
  @Test
  void aFailingAcceptPausesTheSocketAndIsLoggedOnce() {
    try (Log log = new Log()) {
      EmbeddedChannel socket = new EmbeddedChannel(new Acceptor(same -> same, new FakeClock()));
      socket.freezeTime();
      for (int i = 0; i < 1000; i++) {
        socket.pipeline().fireExceptionCaught(new IOException("Too many open files"));
      }
      assertThat(socket.config().isAutoRead()).isFalse();
      assertThat(log.lines("Too many open files")).hasSize(1);
      socket.advanceTimeBy(1, TimeUnit.SECONDS);
      socket.runScheduledPendingTasks();
      assertThat(socket.config().isAutoRead()).isTrue();
    }
  }
}
