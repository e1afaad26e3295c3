package dev.weir.gateway.cache;

import dev.weir.gateway.http.FilterHeaders;
import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.Headers;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A response that is copied as it passes. It holds room in the cache until {@link #onEnd} or {@link
 * #onAbort}, so one of them must come; whatever follows the first does nothing.
 */
public final class CacheResponseRecorder implements BodyObserver {

  private final CacheStore localStore;
  private final CacheEntryLocation address;
  private final CacheEntry head;
  private final Consumer<CacheWriteResult> onWriteResult;
  private byte[] body = CacheEntry.NO_BODY;
  private int length;
  private long reserved;
  private boolean over;

  CacheResponseRecorder(
      CacheStore localStore,
      CacheEntryLocation address,
      CacheEntry head,
      Consumer<CacheWriteResult> onWriteResult) {
    this.localStore = localStore;
    this.address = address;
    this.head = head;
    this.onWriteResult = onWriteResult;
  }

  @Override
  public void onData(ByteBuffer data) {
    int more = data.remaining();
    long needed = (long) length + more;
    if (!over && (needed <= body.length || makeRoom(needed))) {
      data.get(body, length, more);
      length += more;
    }
  }

  /** Stores the response, unless it has trailers. */
  @Override
  public void onEnd(Headers trailers) {
    if (!FilterHeaders.listOf(trailers).isEmpty()) {
      onAbort();
    } else if (!over) {
      CacheEntry entry = head.withBody(length == body.length ? body : Arrays.copyOf(body, length));
      onAbort();
      boolean stored = localStore.put(address, entry, entry.askedAt());
      onWriteResult.accept(stored ? CacheWriteResult.STORED : CacheWriteResult.OVERTAKEN);
    }
  }

  /** Stores nothing, and leaves any older entry in place. */
  @Override
  public void onAbort() {
    if (!over) {
      over = true;
      body = CacheEntry.NO_BODY;
      localStore.release(reserved);
    }
  }

  /** Grows to hold a body of this size, or else ends the recording. */
  boolean makeRoom(long needed) {
    long most = localStore.maxEntryBytes() - head.bytes();
    if (needed > most) {
      localStore.drop(address.key(), head.askedAt());
      return giveUp(CacheWriteResult.TOO_LARGE);
    }
    int capacity = (int) Math.min(most, Math.max(needed, 2L * body.length));
    long total = (long) head.bytes() + capacity;
    if (!localStore.reserve(total - reserved)) {
      return giveUp(CacheWriteResult.NO_ROOM);
    }
    reserved = total;
    body = Arrays.copyOf(body, capacity);
    return true;
  }

  private boolean giveUp(CacheWriteResult result) {
    onAbort();
    onWriteResult.accept(result);
    return false;
  }
}
