package dev.weir.gateway.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.request.IpAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WritesTest extends CacheFixture {
  @Test
  void writeDropsEveryCallersEntryAndALaterReadBringsBackOnlyItsOwn() {
    passOld();
    pass(get(), BOB, response(200), "old");
    cache.onWrite(request("PUT /a"), response(204));
    assertThat(body(get(), ANN)).isNull();

    pass(get(), ANN, response(200), "new");
    assertThat(body(get(), ANN)).isEqualTo("new");
    assertThat(body(get(), BOB)).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DELETE /shop/a   | 200 | X: 1                                      | true
          POST /Shop//a/   | 303 | X: 1                                      | true
          POST /shop/a     | 403 | X: 1                                      | false
          POST /shop/a     | 500 | X: 1                                      | false
          POST /shop/a?x=1 | 200 | X: 1                                      | false
          POST /shop       | 201 | Location: /shop/a#top                     | true
          POST /shop/b?c/d | 201 | Location: a                               | true
          POST /x/y        | 200 | Content-Location: ../shop/a               | true
          POST /shop       | 201 | Location: https://SHOP.example:443/shop/a | true
          POST /shop       | 201 | Location: //shop.example/shop/a           | true
          POST /shop       | 201 | Location: http://other.example/shop/a     | false
          POST /shop       | 201 | Location: %zz no url                      | false
          """)
  void successfulWriteDropsTheUrlsThatItNames(String line, int status, String field, boolean gone) {
    pass(request("GET /shop/a"), ANN, response(200), "old");
    cache.onWrite(request(line), response(status, field));

    assertThat(body(request("GET /shop/a"), ANN)).isEqualTo(gone ? null : "old");
  }

  @Test
  void readWhoseBodyIsInFlightDuringAWriteIsNotStored() {
    CacheResponseRecorder read = begin(get(), ANN, response(200));
    cache.onWrite(request("PUT /a"), response(200));
    finish(read, "old");

    assertThat(body(get(), ANN)).isNull();
  }

  @Test
  void readThatWasSentBeforeAWriteAndAnsweredAfterItIsNotStored() {
    long sentAt = clock.nanos();
    clock.advance(Duration.ofMillis(1));
    cache.onWrite(request("PUT /a"), response(200));
    pass(get(), BOB, response(200), "new");
    finish(
        routes
            .get("api")
            .record(
                get(), new CacheClientIdentity(ANN), response(200), true, sentAt, clock.nanos()),
        "old");

    assertThat(body(get(), ANN)).isNull();
    assertThat(body(get(), BOB)).isEqualTo("new");
  }

  @Test
  void writeOnAnotherThreadNeverLeavesTheOldBody() {
    for (int i = 0; i < 3000; i++) {
      IpAddress caller = new IpAddress(0, i % 3);
      CacheResponseRecorder read = begin(get(), caller, response(200));
      CompletableFuture<Void> stored = CompletableFuture.runAsync(() -> finish(read, "old"));
      cache.onWrite(request("PUT /a"), response(200));
      stored.join();

      assertThat(body(get(), caller)).isNull();
    }
  }

  @Test
  void writesToOtherUrlsDoNotWearEntriesAway() {
    passOld();
    for (int i = 0; i < 200_000; i++) {
      cache.onWrite(request("PUT /b/" + i), response(200));
    }

    assertThat(body(get(), ANN)).isEqualTo("old");
  }
}
