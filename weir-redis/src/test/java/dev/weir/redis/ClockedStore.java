package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import dev.weir.redis.client.RedisClient;
import dev.weir.testkit.Await;
import dev.weir.testkit.Ports;
import dev.weir.testkit.Redis;
import dev.weir.time.FakeClock;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The real store on a real Redis, which answers at once and is told the time by a fake clock. Keys
 * expire by that clock too, so a key that would go too soon shows as a wrong answer.
 */
public final class ClockedStore implements CounterStore, AutoCloseable {
  private static final String BEFORE_THE_SCRIPT =
      """
      local real = redis.call
      local told = tonumber(real('GET', 'test:now'))
      local redis = { call = function(command, ...)
        local words = { ... }
        if command == 'TIME' then
          return { math.floor(told / 1e6), told % 1e6 }
        elseif command == 'SET' then
          real('HSET', 'test:ends', words[1], told + words[4] * 1e6)
          return real('SET', words[1], words[2])
        elseif command == 'MGET' or command == 'GET' then
          for _, key in ipairs(words) do
            if tonumber(real('HGET', 'test:ends', key) or told + 1) <= told then
              real('DEL', key)
            end
          end
        end
        return real(command, ...)
      end }
      redis.pcall = redis.call
      """;

  final Redis redis;
  private final RedisClient link;
  private final RedisClient.LuaScript command;
  private final RedisStore store;
  private FakeClock clock;
  private long told;

  private ClockedStore(Redis redis) {
    this.redis = redis;
    this.link = RedisClient.open(Node.settings(redis.url(), Node.PATIENT), line -> {});
    this.command = link.script("redis.call(unpack(ARGV))");
    this.store =
        new RedisStore(
            Node.settings(redis.url(), Node.PATIENT),
            line -> {},
            BEFORE_THE_SCRIPT + RedisStore.script(),
            Duration.ofDays(36_500));
    Await.until("both links are up", () -> link.isUp() && store.isUp());
  }

  public static ClockedStore single() {
    return new ClockedStore(Redis.start());
  }

  /** A Cluster of one, where requests are split by slot but every script can reach the time. */
  public static ClockedStore cluster() {
    Redis redis = Redis.start("cluster-enabled yes", "cluster-port " + Ports.free());
    redis.run("CLUSTER", "ADDSLOTSRANGE", "0", "16383");
    Await.until("the cluster is up", () -> redis.run("CLUSTER", "INFO").contains("state:ok"));
    return new ClockedStore(redis);
  }

  /** Empties Redis, which follows this clock's wall time from now on. */
  public ClockedStore reset(FakeClock clock) {
    run("FLUSHALL");
    this.clock = clock;
    told = -1;
    return this;
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    tell(nowNanos);
    if (!Node.decide(store, Arrays.copyOf(charges, count))) {
      throw new AssertionError("The store failed: " + redis.run("INFO", "errorstats"));
    }
    return true;
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    tell(nowNanos);
    store.giveBack(charge, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    tell(nowNanos);
    store.settle(charge, cost, nowNanos);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    tell(nowNanos);
    store.adjust(charge, permits, nowNanos);
  }

  @Override
  public void close() {
    store.close();
    link.close();
    redis.close();
  }

  private void tell(long nanos) {
    long micros = clock.epochMillisAt(nanos) * 1000 + nanos / 1000 % 1000;
    if (micros != told) {
      run("SET", "test:now", Long.toString(micros));
      told = micros;
    }
  }

  /** Runs a command after all that the store has been told. */
  private void run(String... words) {
    store.drain();
    byte[][] args =
        Stream.of(words).map(word -> word.getBytes(StandardCharsets.UTF_8)).toArray(byte[][]::new);
    link.run(command, new byte[][] {args[0]}, args).toCompletableFuture().join();
  }
}
