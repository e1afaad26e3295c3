package dev.weir.gateway.examples;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.gateway.kit.Backend;
import dev.weir.gateway.kit.Message;
import dev.weir.gateway.kit.Wire;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShopExampleTest extends ExampleFixture {
  private static final int ITEMS = 200;

  private final Backend stock = closing(new Backend());
  private final Random random = new Random(7);
  private Wire shopper;

  @BeforeEach
  void run() throws Exception {
    backend.answering(201, "ordered");
    stock.answering(200, "in stock");
    run("shop.yaml", Map.of("ORDERS_URL", backend.url(), "STOCK_URL", stock.url()));
    shopper = connect();
  }

  @Test
  void theShopTakesAThousandOrdersASecond() {
    assertThat(IntStream.range(0, 1100).filter(user -> order(user, 1).status() == 201))
        .hasSize(1000);
    assertThat(order(2000, 1).body()).contains("orders/all");
    clock.advance(ofMillis(1010));
    assertThat(order(2000, 1).status()).isEqualTo(201);
  }

  @Test
  void aUserPlacesTenOrdersAMinuteAndAFloodCostsOthersNothing() {
    assertThat(IntStream.range(0, 1100).filter(i -> order(1, 1).status() == 201)).hasSize(10);
    assertThat(order(2, 1).status()).isEqualTo(201);
    clock.advance(ofSeconds(59));
    assertThat(order(1, 1).body()).contains("orders/per-user");
    clock.advance(ofSeconds(1));
    assertThat(order(1, 1).status()).isEqualTo(201);
  }

  @Test
  void theStockBreakerOpensAtFortyErrorsInAHundredCalls() {
    lookUp(61);
    stock.answering(500, "");
    lookUp(39);
    assertThat(isOpen("stock")).isFalse();
    lookUp(1);
    assertThat(isOpen("stock")).isTrue();
    lookUp(10);
    assertThat(stock.requests()).hasSize(101);
  }

  @ParameterizedTest
  @CsvSource({"999, false", "1000, true"})
  void theStockBreakerOpensOnAMeanOfOneSecond(int millis, boolean opens) {
    stock.answering(
        request -> {
          clock.advance(ofMillis(millis));
          return Wire.response(200, "in stock");
        });
    lookUp(100);
    assertThat(isOpen("stock")).isEqualTo(opens);
  }

  @Test
  void cachedStockKeepsNinetyFivePercentOfOrdersSucceedingWhileTheServiceIsDown() throws Exception {
    checkStockForEachOrder();
    assertThat(shop(1000)).isEqualTo(1000);
    stock.close();
    // Only an item that nobody had ordered before can fail.
    assertThat(shop(1000)).isBetween(950, 999);
    assertThat(metric("weir_breaker_opened_total", "route=stock")).isPositive();
    assertThat(metric("weir_fallbacks_total", "route=stock", "kind=cache")).isGreaterThan(949);
  }

  @Test
  void withNothingCachedTheSameOutageFailsEveryOrder() throws Exception {
    checkStockForEachOrder();
    stock.close();
    assertThat(shop(50)).isZero();
  }

  /** The order service: it takes an order only if Weir tells it that the item is in stock. */
  private void checkStockForEachOrder() {
    Wire weir = connect();
    backend.answering(
        order -> {
          Message level =
              weir.ask("GET /stock/" + order.header("X-Item"), "X-User: " + order.header("X-User"));
          return Wire.response(level.body().equals("in stock") ? 201 : 500, "");
        });
  }

  /** Ten orders a second from many users, the item of rank r in proportion to 1/r. */
  private int shop(int orders) {
    int succeeded = 0;
    for (int i = 0; i < orders; i++) {
      clock.advance(ofMillis(100));
      int item = (int) Math.pow(ITEMS + 1, random.nextDouble());
      succeeded += order(random.nextInt(100_000), item).status() == 201 ? 1 : 0;
    }
    return succeeded;
  }

  private Message order(int user, int item) {
    return shopper.ask("POST /orders", "X-User: user" + user, "X-Item: " + item);
  }

  private void lookUp(int times) {
    IntStream.range(0, times).forEach(i -> shopper.ask("GET /stock/1"));
  }
}
