package dev.weir.client;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.client.FakeHttp.Head;
import dev.weir.time.FakeClock;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoliteClientTest {
  private record Sent(HttpRequest request, long millis, CompletableFuture<Head> answer) {}

  private final FakeClock clock = new FakeClock();
  private final List<Sent> sent = new ArrayList<>();

  /** The answer to every request, or null for the test to give each one. */
  private Head always;

  private final PoliteClient.Builder builder =
      PoliteClient.builder(new FakeHttp(this::serve)).clock(clock).seed(1);
  private PoliteClient client = builder.build();

  @Test
  void aRetryWaitsAsLongAsTheServerAsksAndIsCounted() {
    var result = get();
    answer(0, 429, "Retry-After: 8");
    clock.advance(ofSeconds(20));
    answer(1, 200);
    assertThat(status(result)).isEqualTo(200);
    assertThat(sent.get(1).millis).isBetween(8000L, 9000L);
    assertThat(client.counts())
        .isEqualTo(new PoliteClient.Counts(1, 1, 0, 1, ofMillis(sent.get(1).millis)));
  }

  @Test
  void aDateIsJudgedByTheAnswersOwn() {
    get();
    answer(
        0,
        503,
        "Retry-After: Fri, 03 Jan 2020 10:00:05 GMT",
        "Date: Fri, 03 Jan 2020 10:00:00 GMT");
    clock.advance(ofSeconds(20));
    assertThat(sent.get(1).millis).isBetween(5000L, 6000L);
  }

  @Test
  void backOffDoublesAndTheHandlerSeesOnlyTheLastAnswer() {
    always = FakeHttp.head(502, "Retry-After: soon");
    List<Long> handled = new ArrayList<>();
    var result =
        client.sendAsync(
            request().build(),
            answer -> {
              handled.add((long) sent.size());
              return BodyHandlers.discarding().apply(answer);
            });
    clock.advance(ofSeconds(60));
    assertThat(status(result)).isEqualTo(502);
    assertThat(handled).containsExactly(6L);
    for (int i = 0; i < 5; i++) {
      assertThat(sent.get(i + 1).millis - sent.get(i).millis).isBetween(1L, 500L << i);
    }
    assertThat(sent.get(5).millis).isGreaterThan(5 * 500);
  }

  @Test
  void aFailingServerGetsATenthMoreAtMost() {
    always = FakeHttp.head(503);
    var results = get(500);
    clock.advance(ofSeconds(9));
    assertThat(results).allMatch(result -> status(result) == 503);
    assertThat(sent).hasSizeBetween(510, 550);
    assertThat(client.counts().overBudget()).isEqualTo(500);
  }

  @Test
  void aFailureBeforeAnyAnswerIsRetriedAndTheLastIsThrown() {
    clock.skipWaits();
    client =
        PoliteClient.builder(
                new FakeHttp(request -> CompletableFuture.failedFuture(new ConnectException("no"))))
            .clock(clock)
            .build();
    assertThatThrownBy(() -> client.send(request().build(), BodyHandlers.discarding()))
        .isInstanceOf(ConnectException.class);
    assertThat(client.counts().retries()).isEqualTo(5);
  }

  @Test
  void writesAreSentOnceWhateverHappens() {
    for (String method : List.of("POST", "PUT", "PATCH", "DELETE")) {
      var refused = send(request().method(method, BodyPublishers.ofString("x")));
      answer(sent.size() - 1, 429, "Retry-After: 1");
      clock.advance(ofSeconds(5));
      var broken = send(request().method(method, BodyPublishers.noBody()));
      sent.get(sent.size() - 1).answer.completeExceptionally(new IOException("reset"));
      clock.advance(ofSeconds(5));
      assertThat(status(refused)).isEqualTo(429);
      assertThat(broken).isCompletedExceptionally();
    }
    assertThat(sent).hasSize(8);
  }

  @Test
  void anIdempotentWriteIsRepeatedOnlyIfItsBodyIsInMemory() {
    client = builder.idempotent(request -> true).maxRetries(1).build();
    always = FakeHttp.head(503);
    var stream = BodyPublishers.ofInputStream(InputStream::nullInputStream);
    send(request().PUT(stream));
    send(request().PUT(BodyPublishers.fromPublisher(stream, 5)));
    clock.advance(ofSeconds(5));
    assertThat(sent).hasSize(2);
    send(request().PUT(BodyPublishers.ofString("x")));
    clock.advance(ofSeconds(5));
    assertThat(sent).hasSize(4);
  }

  @Test
  void aPauseHoldsItsOriginAloneAndEndsInARamp() {
    pause(10);
    get(20);
    send(HttpRequest.newBuilder(URI.create("http://api.test:81/")));
    assertThat(sent).hasSize(2);
    while (sent.size() == 2) {
      clock.advance(ofMillis(10));
    }
    assertThat(sent).hasSize(3);
    assertThat(sent.get(2).millis).isBetween(10_000L, 11_000L);
    answer(2, 200);
    assertThat(sent).hasSize(5);
    answer(4, 200);
    answer(3, 200);
    assertThat(sent).hasSize(9);
  }

  @Test
  void aSpentBucketIsPacedAndNotWaitedOut() {
    get();
    answer(0, 200, quota(60, 0, 60));
    get(3);
    clock.advance(ofSeconds(3));
    assertThat(sent).extracting(Sent::millis).containsExactly(0L, 1000L, 2000L, 3000L);
  }

  @Test
  void noMoreGoAtOnceThanAreLeft() {
    get();
    answer(0, 200, quota(60, 4, 56));
    get(10);
    assertThat(sent).hasSize(5);
  }

  @Test
  void oneRefusalShowsAWindowWhoseResetIsThenWaitedFor() {
    get();
    answer(0, 429, quota(60, 0, 30));
    clock.advance(ofSeconds(40));
    assertThat(sent.get(1).millis).isBetween(30_000L, 31_000L);
    answer(1, 200, quota(60, 0, 50));
    get();
    clock.advance(ofSeconds(60));
    assertThat(sent.get(2).millis).isEqualTo(90_000);
  }

  @Test
  void aWaitPastTheCapOrTheTimeoutIsNotBegun() {
    always = FakeHttp.head(429, "Retry-After: 10");
    assertThat(status(send(request().timeout(ofSeconds(10))))).isEqualTo(429);
    client = builder.maxWait(ofSeconds(9)).build();
    assertThat(status(get())).isEqualTo(429);
    assertThat(clock.waiting()).isZero();
  }

  @Test
  void aRetryGetsWhatIsLeftOfTheTimeout() {
    send(request().timeout(ofSeconds(10)).header("X-Own", "kept"));
    answer(0, 429, "Retry-After: 4");
    clock.advance(ofSeconds(6));
    HttpRequest retry = sent.get(1).request;
    assertThat(retry.timeout().orElseThrow()).isBetween(ofSeconds(5), ofSeconds(6));
    assertThat(retry.headers().firstValue("X-Own")).contains("kept");
  }

  @Test
  void anAbsurdPauseDoesNotCutTheOriginOff() {
    pause(Long.MAX_VALUE);
    always = FakeHttp.head(200, quota(1, 0, 5));
    assertThat(status(get())).isEqualTo(200);
    var paced = get();
    assertThat(paced).isNotDone();
    clock.advance(ofSeconds(5));
    assertThat(status(paced)).isEqualTo(200);
  }

  @Test
  void aCallWhoseTurnDoesNotComeTimesOutUnsent() {
    client = builder.maxWait(ofSeconds(15)).build();
    always = FakeHttp.head(200, quota(1, 0, 10));
    var last = get(3).get(2);
    clock.advance(ofSeconds(15));
    assertThatThrownBy(() -> last.getNow(null)).hasCauseInstanceOf(HttpTimeoutException.class);
    assertThat(sent).hasSize(2);
  }

  @Test
  void cancellingEndsAnyWaitAndFreesItsTimer() {
    var retrying = get();
    answer(0, 429, "Retry-After: 10");
    var held = get().thenApply(HttpResponse::statusCode);
    retrying.cancel(false);
    held.cancel(true);
    assertThat(clock.waiting()).isZero();
    clock.advance(ofSeconds(60));
    assertThat(sent).hasSize(1);
  }

  @Test
  void anInterruptEndsAWait() throws Exception {
    pause(10);
    CompletableFuture<Exception> thrown = new CompletableFuture<>();
    Thread caller =
        new Thread(
            () -> {
              try {
                client.send(request().build(), BodyHandlers.discarding());
              } catch (IOException | InterruptedException e) {
                thrown.complete(e);
              }
            });
    caller.start();
    while (clock.waiting() == 0 && caller.isAlive()) {
      caller.join(1);
    }
    caller.interrupt();
    caller.join();
    assertThat(thrown.getNow(null)).isInstanceOf(InterruptedException.class);
    assertThat(clock.waiting()).isZero();
  }

  @Test
  void keysArePacedApartAndOnlyTheLastTenThousandAreKept() {
    client = builder.paceBy(request -> request.uri().getPath()).build();
    pause(60);
    always = FakeHttp.head(200);
    assertThat(get()).isNotDone();
    for (int i = 0; i < 10_000; i++) {
      assertThat(send(HttpRequest.newBuilder(URI.create("http://api.test/" + i)))).isDone();
    }
    assertThat(get()).isDone();
  }

  @Test
  void aFullLineRefusesAtOnce() {
    pause(60);
    assertThat(get(PerHostCallQueue.MAX_WAITING)).noneMatch(CompletableFuture::isDone);
    assertThatThrownBy(() -> get().getNow(null))
        .hasMessageContaining("already waiting for api.test");
  }

  private CompletableFuture<Head> serve(HttpRequest request) {
    CompletableFuture<Head> answer =
        always == null ? new CompletableFuture<>() : CompletableFuture.completedFuture(always);
    sent.add(new Sent(request, clock.nanos() / 1_000_000, answer));
    return answer;
  }

  private void pause(long seconds) {
    send(request().POST(BodyPublishers.noBody()));
    answer(0, 429, "Retry-After: " + seconds);
  }

  private void answer(int index, int status, String... fields) {
    sent.get(index).answer.complete(FakeHttp.head(status, fields));
  }

  private static String[] quota(int limit, int left, int reset) {
    return new String[] {
      "X-RateLimit-Limit: " + limit, "X-RateLimit-Remaining: " + left, "X-RateLimit-Reset: " + reset
    };
  }

  private static HttpRequest.Builder request() {
    return HttpRequest.newBuilder(URI.create("http://api.test/"));
  }

  private CompletableFuture<HttpResponse<Void>> send(HttpRequest.Builder request) {
    return client.sendAsync(request.build(), BodyHandlers.discarding());
  }

  private CompletableFuture<HttpResponse<Void>> get() {
    return send(request());
  }

  private List<CompletableFuture<HttpResponse<Void>>> get(int times) {
    return Stream.generate(this::get).limit(times).toList();
  }

  private static int status(CompletableFuture<HttpResponse<Void>> result) {
    assertThat(result).isDone();
    return result.join().statusCode();
  }
}
