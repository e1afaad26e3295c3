package dev.weir.token;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FairWorkQueueTest {
  private final List<Runnable> work = new ArrayList<>();
  private final List<String> served = new ArrayList<>();
  private final FairWorkQueue queue = new FairWorkQueue(work::add, TokenService.MAX_WAITING);

  @Test
  void aFloodIsCutOffAndDelaysAnotherClientByOneJob() {
    long taken = IntStream.range(0, 10_000).filter(i -> offer("flood")).count();
    assertThat(offer("good")).isTrue();
    work.forEach(Runnable::run);

    assertThat(taken).isEqualTo((TokenService.MAX_WAITING / 4));
    assertThat(served.indexOf("good")).isEqualTo(1);
    assertThat(offer("flood")).isTrue();
  }

  @Test
  void aFloodFromManyClientsIsBoundedToo() {
    assertThat(IntStream.range(0, 10_000).filter(i -> offer("c" + i)).count()).isEqualTo(8192);
  }

  private boolean offer(String client) {
    boolean entered = queue.enter(client);
    if (entered) {
      queue.run(
          client,
          () -> {
            served.add(client);
            queue.leave(client);
          });
    }
    return entered;
  }
}
