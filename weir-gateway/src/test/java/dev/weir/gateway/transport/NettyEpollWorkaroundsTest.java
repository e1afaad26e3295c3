package dev.weir.gateway.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.policy.ServerSettings;
import dev.weir.time.FakeClock;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoEvent;
import io.netty.channel.epoll.EpollIoHandle;
import io.netty.channel.epoll.EpollIoOps;
import io.netty.channel.unix.FileDescriptor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "epoll is Linux's")
class NettyEpollWorkaroundsTest {
  @Test
  void aSocketThatWaitedForNothingCanBeReadAgain() throws Exception {
    try (WorkerEventLoopGroup loops =
        WorkerEventLoopGroup.start(
            "test",
            1,
            ServerSettings.Transport.EPOLL,
            ResourceLimits.ofProcess(),
            new FakeClock())) {
      FileDescriptor[] pipe = FileDescriptor.pipe();
      CompletableFuture<IoEvent> heard = new CompletableFuture<>();
      EpollIoHandle handle =
          new EpollIoHandle() {
            @Override
            public FileDescriptor fd() {
              return pipe[0];
            }

            @Override
            public void handle(IoRegistration registration, IoEvent event) {
              registration.cancel();
              heard.complete(event);
            }

            @Override
            public void close() {}
          };
      IoRegistration registration = ((IoEventLoop) loops.get(0).events()).register(handle).get();
      List.of(EpollIoOps.EPOLLIN, EpollIoOps.NONE, EpollIoOps.EPOLLIN)
          .forEach(registration::submit);
      pipe[1].close();
      assertThat(heard.get(20, TimeUnit.SECONDS)).isInstanceOf(EpollIoEvent.class);
      pipe[0].close();
    }
  }
}
