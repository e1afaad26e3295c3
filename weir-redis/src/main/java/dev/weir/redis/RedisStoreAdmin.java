package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.CounterReading;
import dev.weir.limit.SharedCounterKey;
import dev.weir.redis.client.RedisClient;
import dev.weir.share.StoreAdmin;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Counters go through the batcher, behind the charges and refunds that were made before. */
final class RedisStoreAdmin implements StoreAdmin {
  /** Returns the time, whether the text differs from the known one, and if so the text. */
  private static final String SWAP =
      """
      local month = 30 * 86400
      local text = redis.call('GET', KEYS[1]) or ''
      local changed = redis.sha1hex(text) ~= ARGV[1]
      if not changed and ARGV[2] ~= '' then
        text, changed = ARGV[2], true
        redis.call('SET', KEYS[1], text, 'EX', month)
      elseif text ~= '' and redis.call('TTL', KEYS[1]) < month - 86400 then
        redis.call('EXPIRE', KEYS[1], month)
      end
      local time = redis.call('TIME')
      return struct.pack('>dB', time[1] * 1000 + time[2] / 1000, changed and 1 or 0)
        .. (changed and text or '')
      """;

  private final RedisClient client;
  private final RedisHeldPermits receipts;
  private final Function<SharedCounterKey, RedisCounterKey> counters;
  private final RedisClient.LuaScript swap;
  private final byte[][] overridesKey;

  RedisStoreAdmin(
      RedisClient client,
      RedisHeldPermits receipts,
      String prefix,
      Function<SharedCounterKey, RedisCounterKey> counters) {
    this.client = client;
    this.receipts = receipts;
    this.counters = counters;
    this.swap = client.script(SWAP);
    this.overridesKey = new byte[][] {(prefix + ":1:overrides").getBytes(UTF_8)};
  }

  @Override
  public CompletionStage<CounterReading> read(SharedCounterKey key) {
    return ask(key, false);
  }

  @Override
  public CompletionStage<CounterReading> forget(SharedCounterKey key) {
    return ask(key, true);
  }

  @Override
  public CompletionStage<OverridesDocument> swapOverrides(byte[] known, byte @Nullable [] next) {
    byte[] digest = RedisClient.sha1(known);
    return client
        .poll(swap, overridesKey, digest, next == null ? new byte[0] : next)
        .thenApply(RedisStoreAdmin::document);
  }

  private static OverridesDocument document(byte[] reply) {
    ByteBuffer in = ByteBuffer.wrap(reply);
    long millis = (long) in.getDouble();
    return new OverridesDocument(
        in.get() == 0 ? null : Arrays.copyOfRange(reply, in.position(), reply.length), millis);
  }

  private CompletionStage<CounterReading> ask(SharedCounterKey key, boolean forget) {
    RedisCounterOperation operation =
        RedisCounterOperation.inspect(counters.apply(key), key.space().period(), forget);
    CompletableFuture<CounterReading> reading = new CompletableFuture<>();
    RedisScriptRequest request =
        new RedisScriptRequest(client.timer(), operation) {
          @Override
          void completed(boolean decided) {
            if (decided && receipts.isReadable(operation)) {
              reading.complete(operation.reading());
            } else {
              reading.completeExceptionally(new IOException("the store gave no response"));
            }
          }
        };
    receipts.batchers.shared(operation).add(request);
    return reading;
  }
}
