package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.limit.Reading;
import dev.weir.limit.SharedKey;
import dev.weir.redis.link.Link;
import dev.weir.share.StoreControls;
import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Counters go through the outbox, behind the charges and refunds that were made before. */
final class RedisControls implements StoreControls {
  /** Answers the time, whether the text differs from the known one, and if so the text. */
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

  private final Link link;
  private final Ledger ledger;
  private final Function<SharedKey, Counter> counters;
  private final Link.Script swap;
  private final byte[][] overridesKey;

  RedisControls(Link link, Ledger ledger, String prefix, Function<SharedKey, Counter> counters) {
    this.link = link;
    this.ledger = ledger;
    this.counters = counters;
    this.swap = link.script(SWAP);
    this.overridesKey = new byte[][] {(prefix + ":1:overrides").getBytes(UTF_8)};
  }

  @Override
  public CompletionStage<Reading> read(SharedKey key) {
    return ask(key, false);
  }

  @Override
  public CompletionStage<Reading> forget(SharedKey key) {
    return ask(key, true);
  }

  @Override
  public CompletionStage<Document> swapOverrides(byte[] known, byte @Nullable [] next) {
    byte[] digest = Base16.digest(known).getBytes(UTF_8);
    return link.poll(swap, overridesKey, digest, next == null ? new byte[0] : next)
        .thenApply(RedisControls::document);
  }

  private static Document document(byte[] answer) {
    ByteBuffer in = ByteBuffer.wrap(answer);
    long millis = (long) in.getDouble();
    return new Document(
        in.get() == 0 ? null : Arrays.copyOfRange(answer, in.position(), answer.length), millis);
  }

  private CompletionStage<Reading> ask(SharedKey key, boolean forget) {
    Line line = Line.inspect(counters.apply(key), key.space().period(), forget);
    CompletableFuture<Reading> reading = new CompletableFuture<>();
    Order order =
        new Order(link.timer(), line) {
          @Override
          void answered(boolean decided) {
            if (decided && ledger.isReadable(line)) {
              reading.complete(line.reading());
            } else {
              reading.completeExceptionally(new IOException("the store gave no answer"));
            }
          }
        };
    ledger.outbox(line).add(order);
    return reading;
  }
}
