package dev.weir.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.RefusedException;
import dev.weir.guard.BadPolicyException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class GuardedTest {
  @TempDir Path folder;
  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();

  public record Order(String customer) {}

  static class Prices {
    @Guarded(route = "each", key = "#order.customer", fallback = "unknown")
    public String plain(Order order) {
      return "ran";
    }

    private String unknown(Order order, RefusedException cause) {
      return order.customer() + " " + cause.reason();
    }

    @Guarded(route = "each", key = "#user", fallback = "stale")
    public CompletionStage<String> stage(String user) {
      return completedFuture("ran");
    }

    CompletionStage<String> stale(String user) {
      return completedFuture("stale");
    }

    @Guarded(route = "each", key = "'user ' + #p0")
    public Mono<String> mono(int user) {
      return Mono.deferContextual(values -> Mono.just(values.get("word")));
    }

    @Guarded(route = "frail", ignore = IllegalArgumentException.class, fallback = "whenRefused")
    public String fail(Exception with) throws Exception {
      throw with;
    }

    String whenRefused(Exception with, RefusedException cause) {
      return cause.reason().name();
    }
  }

  private <T> T start(Class<T> bean) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("weir.yaml"),
            """
        routes:
          each: { in_code: true, limits: { a: { per: client, rate: "${RATE}" } } }
          frail: { in_code: true, breaker: { open_when: [{ consecutive_failures: 1 }] } }
        """);
    context
        .getEnvironment()
        .getPropertySources()
        .addFirst(
            new MapPropertySource("test", Map.of("weir.policy", file.toString(), "RATE", "1/h")));
    context.register(WeirAutoConfiguration.class, bean);
    context.refresh();
    return context.getBean(bean);
  }

  @AfterEach
  void stop() {
    context.close();
  }

  @Test
  void eachKeyIsCountedAndTheFallbackAnswersARefusal() throws IOException {
    Prices prices = start(Prices.class);
    assertThat(Stream.of("ann", "bob", "ann").map(name -> prices.plain(new Order(name))))
        .containsExactly("ran", "ran", "ann RATE_LIMITED");
    assertThat(Stream.of("cy", "cy").map(name -> prices.stage(name).toCompletableFuture().join()))
        .containsExactly("ran", "stale");
  }

  @Test
  void aMonoIsChargedForEachSubscriberAndKeepsItsContext() throws IOException {
    Prices prices = start(Prices.class);
    prices.mono(1);
    Mono<String> mono = prices.mono(1).contextWrite(values -> values.put("word", "ran"));
    assertThat(mono.block()).isEqualTo("ran");
    assertThatThrownBy(mono::block).isInstanceOf(RefusedException.class);
  }

  @Test
  void exceptionsPassUnchangedAndOnlyFailuresOpenTheBreaker() throws Exception {
    Prices prices = start(Prices.class);
    for (Exception thrown : List.of(new IllegalArgumentException(), new IOException())) {
      assertThatThrownBy(() -> prices.fail(thrown)).isSameAs(thrown);
    }
    assertThat(prices.fail(new IOException())).isEqualTo("BREAKER_OPEN");
  }

  static class WrongRoute {
    @Guarded(route = "eahc")
    void run() {}
  }

  static class WrongFallback {
    @Guarded(route = "each", fallback = "other")
    void run() {}
  }

  static class UnfitFallback {
    @Guarded(route = "each", fallback = "other")
    void run() {}

    void other(int more) {}
  }

  static class WrongParameter {
    @Guarded(route = "each", key = "#usr")
    void run(String user) {}
  }

  static class NoHash {
    @Guarded(route = "each", key = "user")
    void run(String user) {}
  }

  static class WrongProperty {
    @Guarded(route = "each", key = "#order.custmer")
    void run(Order order) {}
  }

  static class Unreadable {
    @Guarded(route = "each", key = "#user +")
    void run(String user) {}
  }

  static class Hidden {
    @Guarded(route = "each")
    private void run() {}
  }

  static class Many {
    @Guarded(route = "each")
    Flux<String> run() {
      return Flux.empty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WrongRoute: there is no route 'eahc'",
        "WrongFallback: there is no fallback method 'other'",
        "UnfitFallback: must return void, and take the method's parameters",
        "WrongParameter: has no parameter #usr; there are [#user, #p0]",
        "NoHash: as in #user",
        "WrongProperty: reads 'custmer', which Order does not have",
        "Unreadable: cannot be read",
        "Hidden: cannot intercept a private",
        "Many: the end of a Flux cannot be followed"
      })
  void aMistakeFailsTheStartUp(String row) throws ClassNotFoundException {
    String[] cells = row.split(": ", 2);
    Class<?> bean = Class.forName(GuardedTest.class.getName() + "$" + cells[0]);
    assertThatThrownBy(() -> start(bean))
        .rootCause()
        .isInstanceOf(BadPolicyException.class)
        .hasMessageContainingAll(cells[0] + ".run", cells[1]);
  }
}
