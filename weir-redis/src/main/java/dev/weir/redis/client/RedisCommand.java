package dev.weir.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One command, and then its reply: bytes, a {@code Long}, a list of those, or null. It fails with
 * {@link RedisErrorException} if Redis replies with an error.
 */
final class RedisCommand extends CompletableFuture<@Nullable Object> {
  private static final int MOST_PREFIX_BYTES = 16;

  private final byte[][] words;

  RedisCommand(byte[]... words) {
    this.words = words;
  }

  static RedisCommand of(String... words) {
    return new RedisCommand(Arrays.stream(words).map(RedisCommand::bytes).toArray(byte[][]::new));
  }

  static byte[] bytes(Object word) {
    return word.toString().getBytes(UTF_8);
  }

  /** Netty's encoder would make three buffers for each word, and a call has hundreds. */
  ByteBuf encode(ByteBufAllocator allocator) {
    int size = MOST_PREFIX_BYTES;
    for (byte[] word : words) {
      size += word.length + MOST_PREFIX_BYTES;
    }
    ByteBuffer out = ByteBuffer.allocate(size);
    putLength(out.put((byte) '*'), words.length);
    for (byte[] word : words) {
      putLength(out.put((byte) '$'), word.length);
      out.put(word).put((byte) '\r').put((byte) '\n');
    }
    return allocator.ioBuffer(out.position()).writeBytes(out.array(), 0, out.position());
  }

  private static void putLength(ByteBuffer out, int length) {
    putDigits(out, length);
    out.put((byte) '\r').put((byte) '\n');
  }

  private static void putDigits(ByteBuffer out, int number) {
    if (number >= 10) {
      putDigits(out, number / 10);
    }
    out.put((byte) ('0' + number % 10));
  }
}
