package dev.weir.gateway.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value in the store, in format 1: a byte for the version, then {@code vary} and {@code servers},
 * and for a response its status, its age when asked for, its life, its headers and its body. Texts
 * and the body each follow their length.
 *
 * @param vary if there is no entry, the headers by which the responses under this name vary
 * @param servers the {@link CacheNamespace#servers} that the response came from, as {@link
 *     CacheNamespace#lineage}
 */
record SerializedCacheEntry(List<String> vary, String servers, @Nullable CacheEntry entry) {
  private static final byte VERSION = 1;

  static SerializedCacheEntry signpost(List<String> vary) {
    return new SerializedCacheEntry(vary, "", null);
  }

  byte[] encode() {
    byte[] names = String.join("\n", vary).getBytes(UTF_8);
    byte[] lineage = servers.getBytes(UTF_8);
    int size = 1 + 2 * Integer.BYTES + names.length + lineage.length;
    if (entry == null) {
      return start(size, names, lineage).array();
    }
    byte[] serializedHeaders = entry.serializedHeaders().getBytes(UTF_8);
    size += 3 * Integer.BYTES + 2 * Long.BYTES + serializedHeaders.length + entry.body().length;
    return start(size, names, lineage)
        .putInt(entry.status())
        .putLong(entry.askedAt() - entry.bornAt())
        .putLong(entry.expiresAt() - entry.bornAt())
        .putInt(serializedHeaders.length)
        .put(serializedHeaders)
        .putInt(entry.body().length)
        .put(entry.body())
        .array();
  }

  /** Null for another version's value, or a damaged one. */
  static @Nullable SerializedCacheEntry decode(byte[] bytes, long askedAt) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    try {
      if (in.get() != VERSION) {
        return null;
      }
      List<String> vary = new String(part(in), UTF_8).lines().toList();
      String servers = new String(part(in), UTF_8);
      if (!in.hasRemaining()) {
        return new SerializedCacheEntry(vary, servers, null);
      }
      int status = in.getInt();
      long bornAt = askedAt - in.getLong();
      long expiresAt = bornAt + in.getLong();
      String serializedHeaders = new String(part(in), UTF_8);
      return new SerializedCacheEntry(
          vary,
          servers,
          new CacheEntry(status, serializedHeaders, part(in), askedAt, bornAt, expiresAt));
    } catch (BufferUnderflowException cutShort) {
      return null;
    }
  }

  private static ByteBuffer start(int size, byte[] names, byte[] lineage) {
    ByteBuffer out = ByteBuffer.allocate(size).put(VERSION);
    return out.putInt(names.length).put(names).putInt(lineage.length).put(lineage);
  }

  private static byte[] part(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0 || length > in.remaining()) {
      throw new BufferUnderflowException();
    }
    byte[] part = new byte[length];
    in.get(part);
    return part;
  }
}
