package dev.weir.gateway.kit;

import dev.weir.gateway.Gateway;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.Policy;
import dev.weir.testkit.Await;
import dev.weir.time.Clock;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/**
 * A gateway on a fake clock before a backend, both on loopback. In a policy, BACKEND stands for the
 * backend's URL, and the ports are free ones unless it names its own.
 */
public abstract class GatewayFixture {
  protected static final Instant START = Instant.parse("2026-03-02T10:00:00Z");
  protected static final String PLAIN = "routes: { api: { path: /**, to: BACKEND } }\n";

  protected final FakeClock clock = new FakeClock(START);
  protected final Backend backend = new Backend();
  protected Gateway gateway;
  private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>(List.of(backend));

  protected String transport() {
    return "auto";
  }

  protected String text(String policy) {
    String full = policy.replace("BACKEND", '"' + backend.url() + '"');
    for (String line :
        List.of(
            "listen: 127.0.0.1:0",
            "admin: { listen: 127.0.0.1:0 }",
            "threads: 1",
            "transport: " + transport())) {
      String key = line.substring(0, line.indexOf(':') + 1);
      if (full.lines().noneMatch(own -> own.startsWith(key))) {
        full += "\n" + line;
      }
    }
    return full + "\n";
  }

  protected Policy policy(String policy) {
    try {
      return PolicyLoader.load(text(policy), "weir.yaml", name -> null).policy();
    } catch (PolicyException e) {
      throw new AssertionError(e.getMessage(), e);
    }
  }

  protected void start(String policy) throws IOException {
    start(policy, clock);
  }

  protected void start(String policy, Clock clock) throws IOException {
    gateway = closing(Gateway.start(policy(policy), clock));
  }

  protected <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  protected int port() {
    return gateway.addresses().get(0).port();
  }

  protected Wire connect() {
    return closing(Wire.to(port()));
  }

  /** One request on a connection of its own. */
  protected Message ask(String line, String... fields) {
    return askAt(port(), line, fields);
  }

  protected List<Integer> statuses(int times, String line, String... fields) {
    return IntStream.range(0, times).mapToObj(i -> ask(line, fields).status()).toList();
  }

  protected Message admin(String path, String... fields) {
    String[] all = Arrays.copyOf(fields, fields.length + 1);
    all[fields.length] = "Host: localhost";
    return askAt(gateway.adminAddress().port(), "GET " + path, all);
  }

  protected static Message askAt(int port, String line, String... fields) {
    try (Wire wire = Wire.to(port)) {
      return wire.ask(line, fields);
    }
  }

  /** The sum of the samples of this metric that have all of these labels. */
  protected double metric(String name, String... labels) {
    return admin("/metrics")
        .body()
        .lines()
        .filter(line -> line.startsWith(name + "{") || line.startsWith(name + " "))
        .filter(line -> Arrays.stream(labels).allMatch(label -> line.contains(quoted(label))))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .sum();
  }

  protected void awaitMetric(double value, String name, String... labels) {
    Await.until(name + List.of(labels) + " is " + value, () -> metric(name, labels) == value);
  }

  /** Moves the clock on in steps until something is done, whenever its timer happened to start. */
  protected void passTimeUntil(Duration step, BooleanSupplier done) {
    Await.until(
        "time has run out",
        () -> {
          if (done.getAsBoolean()) {
            return true;
          }
          clock.advance(step);
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
          return false;
        });
  }

  private static String quoted(String label) {
    return label.replaceFirst("=(.*)", "=\"$1\"");
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
    Leaks.assertNone();
  }
}
