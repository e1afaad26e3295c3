package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.share.StoreSettings;
import dev.weir.testkit.Await;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

abstract class LinkFixture {
  static final RedisClient.LuaScript COUNT =
      new RedisClient.LuaScript("return tostring(redis.call('INCR', KEYS[1]))");
  static final Duration PATIENT = Duration.ofSeconds(10);
  static final Duration BRIEF = Duration.ofMillis(300);

  final List<String> log = new CopyOnWriteArrayList<>();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  RedisClient open(String url, Duration timeout, Path ca) {
    return closing(RedisClient.open(new StoreSettings(List.of(url), "t", timeout, ca), log::add));
  }

  RedisClient up(String url, Duration timeout) {
    RedisClient link = open(url, timeout, null);
    Await.until("the link is up", link::isUp);
    return link;
  }

  static CompletableFuture<byte[]> send(RedisClient link, String key) {
    return link.run(COUNT, keys(key)).toCompletableFuture();
  }

  static byte[][] keys(String key) {
    return new byte[][] {key.getBytes(UTF_8)};
  }

  /** The key's next number, or -1 if the call fails. */
  static int count(RedisClient link, String key) {
    try {
      return Integer.parseInt(new String(send(link, key).join(), UTF_8));
    } catch (CompletionException failed) {
      return -1;
    }
  }

  void awaitLog(String part) {
    try {
      Await.until("", () -> logged(part) > 0);
    } catch (AssertionError never) {
      throw new AssertionError("no '" + part + "' in " + log, never);
    }
  }

  long logged(String part) {
    return log.stream().filter(line -> line.contains(part)).count();
  }

  @AfterEach
  void closeAll() throws Exception {
    for (AutoCloseable resource : opened) {
      resource.close();
    }
  }
}
