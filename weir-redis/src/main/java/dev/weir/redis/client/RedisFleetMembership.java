package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Counts the gateways that share a prefix. {@code PREFIX:1:nodes} is a sorted set of their random
 * names, scored by the second of Redis's clock at which each last sent a heartbeat.
 */
final class RedisFleetMembership {
  /**
   * Returns the count, negated if this node was not in the set. Its first write lets it run on a
   * full server.
   */
  private static final RedisClient.LuaScript BEAT =
      new RedisClient.LuaScript(
          """
          redis.call('ZREM', KEYS[1], '')
          local now = tonumber(redis.call('TIME')[1])
          local added = redis.call('ZADD', KEYS[1], now, ARGV[1])
          redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now - 10)
          redis.call('ZREMRANGEBYSCORE', KEYS[1], now + 10, '+inf')
          redis.call('PEXPIRE', KEYS[1], 10000)
          return tostring(redis.call('ZCARD', KEYS[1]) * (1 - 2 * added))
          """);

  private static final RedisClient.LuaScript LEAVE =
      new RedisClient.LuaScript("redis.call('ZREM', KEYS[1], ARGV[1]) return ''");

  /** After a gap the others need time to sign in again, so a lower count waits this many beats. */
  private static final int DOUBTED_BEATS = 20;

  private final RedisClient client;
  private final byte[][] key;
  private final byte[] name = UUID.randomUUID().toString().getBytes(UTF_8);
  private volatile int nodes;
  private int doubted;

  RedisFleetMembership(RedisClient client, String prefix) {
    this.client = client;
    this.key = new byte[][] {(prefix + ":1:nodes").getBytes(UTF_8)};
  }

  int nodes() {
    return Math.max(1, nodes);
  }

  CompletionStage<?> beat() {
    return client.call(BEAT, key, RedisClient.IGNORE, name).whenComplete(this::counted);
  }

  CompletionStage<?> leave() {
    return client.call(LEAVE, key, RedisClient.IGNORE, name);
  }

  private void counted(byte[] reply, @Nullable Throwable failure) {
    int count = failure == null ? Integer.parseInt(new String(reply, UTF_8)) : 0;
    doubted = count <= 0 && nodes > 0 ? DOUBTED_BEATS : Math.max(0, doubted - 1);
    nodes = Math.max(Math.abs(count), doubted > 0 ? nodes : 0);
  }
}
