package dev.weir.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.budget.ResourceLimits;
import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.fallback.queue.WriteQueue;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HttpProtocol;
import dev.weir.gateway.http.RemotePeer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Fallback;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings;
import dev.weir.request.IpAddress;
import dev.weir.testkit.Await;
import dev.weir.time.Clock;
import io.netty.handler.codec.http.HttpMethod;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * {@link QueueRegistry} before the real broker, with a queue of its own and a scripted upstream.
 */
abstract class QueueFixture {
  static final IpAddress ADDRESS = IpAddress.parse("203.0.113.7");

  record Delivery(String route, RequestHead request, String body) {}

  final Rabbit rabbit = Rabbit.shared();
  final String name = "orders-" + UUID.randomUUID();
  final String dead = name + ".dead";
  final List<Delivery> deliveries = new CopyOnWriteArrayList<>();
  volatile Function<String, CompletableFuture<Integer>> upstream;
  private final AtomicLong skipped = new AtomicLong();
  final QueueRegistry queues =
      new QueueRegistry(
          (write, request, body) -> {
            String route = write.route();
            String text = new String(body, UTF_8);
            Function<String, CompletableFuture<Integer>> rule = upstream;
            deliveries.add(new Delivery(route, request, text));
            return rule.apply(text);
          },
          () -> System.nanoTime() + skipped.get());
  private WorkerEventLoopGroup loops;
  private WriteQueue queue;

  @BeforeEach
  void startLoop() throws Exception {
    answer(body -> 200);
    loops =
        WorkerEventLoopGroup.start(
            "queue-test",
            1,
            ServerSettings.Transport.NIO,
            ResourceLimits.ofProcess(),
            Clock.system());
  }

  @AfterEach
  void closeQueues() {
    queues.close();
    loops.close();
  }

  void answer(Function<String, Integer> status) {
    upstream = status.andThen(CompletableFuture::completedFuture);
  }

  /** Moves delivery's clock on in steps until something is done. */
  void hurryUntil(Duration step, BooleanSupplier done) {
    Await.until(
        "time has run out",
        () -> {
          skipped.addAndGet(step.toNanos());
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
          return done.getAsBoolean();
        });
  }

  static Policy policy(String text) {
    try {
      return PolicyLoader.load(text, "weir.yaml", variable -> null).policy();
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  void apply(String settings) {
    apply(rabbit.url(), settings);
  }

  void apply(String url, String settings) {
    Policy policy =
        policy(
            """
            routes:
              orders:
                path: /**
                to: http://127.0.0.1:9
                fallback: [queue: { amqp: "%s", name: %s, %s }]
            """
                .formatted(url, name, settings));
    queues.apply(policy);
    Route route = policy.routes().get(0);
    queue = queues.queue((Fallback.Queue) route.fallbacks().get(0), route);
  }

  static RequestHead post(String target, String... lines) {
    HeaderList fields = new HeaderList();
    for (String line : lines) {
      int colon = line.indexOf(':');
      fields.add(line.substring(0, colon), line.substring(colon + 1).trim());
    }
    RemotePeer proxy = new RemotePeer(IpAddress.parse("10.0.0.1"), "10.0.0.1", true);
    return new RequestHead(
        HttpMethod.POST, target, "shop.test", HttpProtocol.HTTP_1_1, fields, -1, true, proxy);
  }

  /** The message's id, or null if it was declined. */
  String offer(String body) {
    return offering(post("/orders"), body).join();
  }

  CompletableFuture<String> offering(RequestHead request, String body) {
    CompletableFuture<String> id = new CompletableFuture<>();
    var loop = loops.get(0);
    byte[] bytes = body.getBytes(UTF_8);
    loop.execute(
        () ->
            queue.offer(
                request,
                bytes,
                ADDRESS,
                "acme",
                "request-1",
                placeholder -> null,
                loop,
                given -> {
                  if (!loop.events().inEventLoop()) {
                    id.completeExceptionally(new AssertionError("answered off the loop"));
                  }
                  id.complete(given);
                }));
    return id;
  }

  void publish(BasicProperties properties, String body) {
    rabbit.call(
        channel -> {
          channel.confirmSelect();
          channel.basicPublish("", name, properties, body.getBytes(UTF_8));
          return channel.waitForConfirms();
        });
  }

  GetResponse take(String from) {
    return rabbit.call(channel -> channel.basicGet(from, true));
  }

  List<String> bodies() {
    return deliveries.stream().map(Delivery::body).toList();
  }

  double metric(String suffix) {
    return queues.snapshots().stream()
        .filter(metric -> metric.getMetadata().getName().equals("weir_queue_" + suffix))
        .flatMap(metric -> metric.getDataPoints().stream())
        .mapToDouble(
            point ->
                point instanceof CounterDataPointSnapshot counter
                    ? counter.getValue()
                    : ((GaugeDataPointSnapshot) point).getValue())
        .sum();
  }

  void awaitMetric(String suffix, double value) {
    Await.until(suffix + " is " + value, () -> metric(suffix) == value);
  }
}
