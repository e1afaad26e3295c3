package dev.weir.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CrashTest {
  private static final int WRITES = 10_000;
  private static final int CALLERS = 48;

  @TempDir Path folder;
  private final List<GatewayProcess> gateways = new ArrayList<>();
  private final ExecutorService callers = Executors.newCachedThreadPool();
  private final Map<String, String> promised = new ConcurrentHashMap<>();
  private final AtomicInteger sent = new AtomicInteger();
  private final AtomicInteger declined = new AtomicInteger();
  private volatile int port;

  @AfterEach
  void stop() {
    callers.shutdownNow();
    gateways.forEach(GatewayProcess::close);
  }

  @Test
  void everyWriteThatGot202ArrivesThoughGatewaysAndTheBrokerAreKilled() throws Exception {
    Rabbit rabbit = Rabbit.shared();
    int upstreamPort = Ports.free();
    String routes =
        """
        routes:
          orders:
            path: /orders
            to: http://127.0.0.1:%d
            fallback:
              - queue: { amqp: "%s", name: crash, pace: 20000/s }
              - respond: { status: 503, text: later }
        """
            .formatted(upstreamPort, rabbit.url());
    GatewayProcess first = start(routes);
    port = first.port();
    List<? extends Future<?>> calls =
        IntStream.range(0, CALLERS).mapToObj(i -> callers.submit(this::keepWriting)).toList();

    Await.until("some writes are promised", () -> promised.size() > 3_000);
    first.close();
    GatewayProcess second = start(routes);
    port = second.port();

    Await.until("more writes are promised", () -> promised.size() > 6_000);
    rabbit.kill();
    int declinedBefore = declined.get();
    Await.until("the next fallback answers", () -> declined.get() > declinedBefore + CALLERS);
    start(routes);
    rabbit.start();
    for (Future<?> call : calls) {
      call.get();
    }

    Map<String, String> arrived = new ConcurrentHashMap<>();
    try (Backend upstream = new Backend(upstreamPort)) {
      upstream.answering(
          request -> {
            arrived.put(request.header("Idempotency-Key"), request.body());
            return Wire.response(201, "");
          });
      Await.until("delivery is under way", () -> arrived.size() > WRITES / 2);
      second.close();
      Await.until("all have arrived", () -> arrived.keySet().containsAll(promised.keySet()));
    }
    assertThat(promised).hasSizeGreaterThanOrEqualTo(WRITES);
    assertThat(arrived.entrySet().containsAll(promised.entrySet())).isTrue();
    assertThat(rabbit.ready("crash.dead")).isZero();
    assertThat(second.log().contains(Rabbit.PASSWORD)).isFalse();
  }

  @Test
  void aPolicyWithoutAQueueLoadsNothingOfTheAmqpClient() throws IOException {
    GatewayProcess gateway = start("routes: { all: { path: /**, respond: { text: hello } } }");
    try (Wire wire = Wire.to(gateway.port())) {
      assertThat(wire.ask("GET /").status()).isEqualTo(200);
    }

    assertThat(gateway.log().lines())
        .anyMatch(line -> line.contains(QueueRegistry.class.getName()))
        .noneMatch(line -> line.contains("com.rabbitmq"));
  }

  private GatewayProcess start(String routes) throws IOException {
    GatewayProcess gateway = new GatewayProcess(folder, routes);
    gateways.add(gateway);
    return gateway;
  }

  private void keepWriting() {
    while (isWriting()) {
      try (Wire wire = Wire.to(port)) {
        while (isWriting()) {
          write(wire);
        }
      } catch (UncheckedIOException killed) {
        pause();
      }
    }
  }

  private boolean isWriting() {
    return promised.size() < WRITES && !Thread.currentThread().isInterrupted();
  }

  private void write(Wire wire) {
    String body = "order " + sent.incrementAndGet();
    Message answer =
        wire.send(Wire.request("POST /orders", "Content-Length: " + body.length()) + body).read();
    if (answer.status() == 202) {
      promised.put(answer.json().get("id").asString(), body);
    } else {
      assertThat(answer.body()).isEqualTo("later");
      declined.incrementAndGet();
      pause();
    }
  }

  private static void pause() {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(200));
  }
}
