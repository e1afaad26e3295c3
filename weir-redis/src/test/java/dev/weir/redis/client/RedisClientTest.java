package dev.weir.redis.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weir.testkit.Await;
import dev.weir.testkit.Redis;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RedisClientTest extends LinkFixture {
  private final Redis redis = closing(Redis.start());

  @Test
  void aHealthyServerAnswersTheFirstCallAndKeepsTheOrder() {
    RedisClient link = open(redis.url() + "/3", PATIENT, null);
    List<CompletableFuture<byte[]>> sent =
        IntStream.range(0, 500).mapToObj(i -> send(link, "k")).toList();
    for (int i = 0; i < sent.size(); i++) {
      assertThat(sent.get(i).join()).asString().isEqualTo("" + (i + 1));
    }
    assertThat(redis.run("-n", "3", "GET", "k")).isEqualTo("500");
    assertThat(link.run(link.script("return nil"), keys("k")).toCompletableFuture().join())
        .isNull();
    assertThat(link.calls()).isEqualTo(501);
    assertThat(link.isCluster()).isFalse();
    assertThat(log).isEmpty();
  }

  @Test
  void flushedScriptsAndClosedConnectionsAreNoOutage() {
    RedisClient link = up(redis.url(), PATIENT);
    assertThat(count(link, "k")).isEqualTo(1);
    redis.run("SCRIPT", "FLUSH");
    assertThat(count(link, "k")).isEqualTo(2);
    redis.run("CLIENT", "KILL", "TYPE", "normal");
    Await.until("a call passes", () -> count(link, "k") == 3);
    assertThat(log).isEmpty();
  }

  @Test
  void aFailingScriptFailsAloneAndIsReportedOnce() {
    RedisClient link = up(redis.url(), PATIENT);
    redis.run("LPUSH", "list", "a");
    assertThat(List.of(count(link, "list"), count(link, "list"), count(link, "k")))
        .containsExactly(-1, -1, 1);
    assertThat(log).singleElement().asString().contains("WRONGTYPE");
  }

  @Test
  void aServerThatIsAbsentAtTheStartIsFoundLater() {
    redis.kill();
    RedisClient link = open(redis.url(), PATIENT, null);
    assertThat(link.isUp()).isFalse();
    assertThat(send(link, "k")).isCompletedExceptionally();
    redis.restart();
    awaitLog("is back");
    assertThat(count(link, "k")).isEqualTo(1);
    assertThat(log).hasSize(2).first().asString().contains("nothing accepts connections");
  }

  @Test
  void onlyTheFirstCallsWaitOnAFrozenServerAndTheirAnswersComeLate() {
    RedisClient link = up(redis.url(), BRIEF);
    CompletableFuture<byte[]> late = new CompletableFuture<>();
    redis.freeze();
    assertThatThrownBy(
            () -> link.run(COUNT, keys("k"), late::complete, null).toCompletableFuture().join())
        .hasMessageContaining("no response within 300ms");
    Await.until("the breaker opens with no more calls", () -> !link.isUp());
    assertThat(send(link, "k")).isCompletedExceptionally();
    redis.thaw();
    assertThat(late.join()).asString().isEqualTo("1");
    awaitLog("is back");
    assertThat(redis.run("GET", "k")).isEqualTo("1");
    assertThat(log).hasSize(3).first().asString().contains("on_failure decided some requests");
  }

  @Test
  void aCallIsNeverSentAgainAfterItsConnectionBreaks() {
    RedisClient link = up(redis.url(), PATIENT);
    redis.freeze();
    CompletableFuture<byte[]> lost = send(link, "k");
    redis.restart();
    assertThatThrownBy(lost::join).hasCauseInstanceOf(RedisCallException.class);
    Await.until("a call passes", () -> count(link, "other") > 0);
    assertThat(redis.run("EXISTS", "k")).isEqualTo("0");
  }

  @Test
  void aPauseOfOurOwnIsNoOutage() {
    RedisClient link = up(redis.url(), BRIEF);
    RedisClient.LuaScript slow = link.script("for i = 1, 1e6 do end return ''");
    CompletableFuture<?> pause =
        link.run(slow, keys("k"))
            .thenRun(() -> LockSupport.parkNanos(BRIEF.toNanos() * 4))
            .toCompletableFuture();
    List<CompletableFuture<byte[]>> sent =
        IntStream.range(0, 50).mapToObj(i -> send(link, "k")).toList();
    pause.exceptionally(failure -> null).join();
    sent.forEach(call -> call.exceptionally(failure -> null).join());
    assertThat(logged("is unavailable")).isZero();
  }

  @Test
  void aFullServerIsLoggedOnceAndStaysReachable() {
    RedisClient link = up(redis.url(), PATIENT);
    redis.run("CONFIG", "SET", "maxmemory", "1");
    assertThat(List.of(count(link, "k"), count(link, "k"))).containsOnly(-1);
    assertThat(link.isUp()).isTrue();
    assertThat(link.isFailing()).isFalse();
    assertThat(link.isFull()).isTrue();
    assertThat(link.newKeysPerClient()).isZero();
    assertThat(log).singleElement().asString().contains("Redis is full");

    redis.run("CONFIG", "SET", "maxmemory", "0");
    Await.until("the recovery is logged", () -> logged("enough free memory") == 1);
    assertThat(link.isFull()).isFalse();
    assertThat(link.newKeysPerClient()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void callsThatKeepFailingShowAlthoughProbesPass() {
    RedisClient link = up(redis.url(), PATIENT);
    redis.run("LPUSH", "list", "a");
    count(link, "list");
    count(link, "list");
    assertThat(link.isFailing()).isTrue();
    count(link, "k");
    assertThat(link.isFailing()).isFalse();
  }

  @Test
  void aServerThatIsBusyWithAnotherScriptIsAway() {
    RedisClient link = up(redis.url(), PATIENT);
    redis.run("CONFIG", "SET", "lua-time-limit", "10");
    CompletableFuture<String> endless =
        CompletableFuture.supplyAsync(() -> redis.run("EVAL", "while true do end", "0"));
    awaitLog("BUSY");
    redis.run("SCRIPT", "KILL");
    endless.join();
    awaitLog("is back");
    assertThat(count(link, "k")).isEqualTo(1);
  }

  @Test
  void aServerThatIsLoadingIsAway() {
    Redis loading =
        closing(
            Redis.start(
                "enable-debug-command yes",
                "key-load-delay 1000",
                "rdbcompression no",
                "loading-process-events-interval-bytes 1024"));
    loading.run("DEBUG", "POPULATE", "1200", "key", "1024");
    up(loading.url(), PATIENT);
    loading.run("DEBUG", "RELOAD");
    awaitLog("is back");
    assertThat(log).hasSize(2).first().asString().contains("LOADING");
  }

  @Test
  void nodesAreCountedRememberedAndLeave() {
    RedisClient first = up(redis.url(), PATIENT);
    RedisClient second = up(redis.url(), PATIENT);
    Await.until("both are counted", () -> first.nodes() == 2 && second.nodes() == 2);
    second.close();
    assertThat(send(second, "k")).failsWithin(PATIENT);
    Await.until("one has left", () -> first.nodes() == 1);

    // As another gateway writes it, and as one that died long ago did.
    long now = Long.parseLong(redis.run("TIME").lines().findFirst().orElseThrow());
    redis.run("ZADD", "t:1:nodes", "" + now, "alive", "" + (now - 60), "dead");
    Await.until("the live one is counted", () -> first.nodes() == 2);
    redis.restart();
    Await.until("a heartbeat arrives", () -> redis.run("ZCARD", "t:1:nodes").equals("1"));
    assertThat(count(first, "k")).isEqualTo(1);
    assertThat(first.nodes()).isEqualTo(2);
  }
}
