package dev.weir.redis.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.weir.redis.client.RedisClient;
import dev.weir.share.SharedByteStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/**
 * The Java side of {@code bytes.lua}. All keys share one slot of a Cluster, which gives them one
 * clock and one exact total, and lets a call carry any number of changes.
 */
final class RedisByteStore implements SharedByteStore {
  private final RedisClient client;
  private final RedisClient.LuaScript script;
  private final byte[][] keys;

  RedisByteStore(RedisClient client, String prefix) {
    this.client = client;
    try (InputStream lua = requireNonNull(RedisByteStore.class.getResourceAsStream("bytes.lua"))) {
      script = client.script(new String(lua.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    keys =
        Stream.of("facts", "names", "ends")
            .map(key -> text(prefix + ":v1:{" + prefix + "}:" + key))
            .toArray(byte[][]::new);
  }

  @Override
  public CompletionStage<Long> drop(List<Invalidation> drops, Duration memory) {
    List<byte[]> args = new ArrayList<>(List.of(text("drop"), text(memory.toMillis())));
    drops.forEach(drop -> args.addAll(List.of(text(drop.name()), text(drop.ageMicros()))));
    return run(args).thenApply(time -> ByteBuffer.wrap(time).getLong());
  }

  @Override
  public CompletionStage<List<Boolean>> put(List<StoredValue> values, long maxTotalBytes) {
    List<byte[]> args = new ArrayList<>(List.of(text("put"), text(maxTotalBytes)));
    for (StoredValue value : values) {
      args.addAll(
          List.of(
              text(value.name()), text(value.datesFrom()), text(value.expiresAt()), value.bytes()));
    }
    return run(args)
        .thenApply(flags -> new String(flags, UTF_8).chars().mapToObj(c -> c == '1').toList());
  }

  @Override
  public CompletionStage<LookupResult> get(String name, int maxBytes) {
    return run(List.of(text("get"), text(name), text(maxBytes))).thenApply(RedisByteStore::found);
  }

  @Override
  public void close() {
    client.close();
  }

  private static LookupResult found(byte[] reply) {
    ByteBuffer in = ByteBuffer.wrap(reply);
    return new LookupResult(
        in.getLong(),
        in.getLong(),
        in.get() == 0 ? null : Arrays.copyOfRange(reply, in.position(), reply.length));
  }

  private CompletionStage<byte[]> run(List<byte[]> args) {
    return client.run(script, keys, args.toArray(byte[][]::new));
  }

  private static byte[] text(Object value) {
    return value.toString().getBytes(UTF_8);
  }
}
