package dev.weir.gateway.fallback.cache;

import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * An answer that is copied as it passes. It holds room in the cache until {@link #complete} or
 * {@link #abandon}, so one of them must come; whatever follows the first does nothing.
 */
public final class Recording {

  private final Shelf shelf;
  private final Key url;
  private final Audience audience;
  private final Key key;
  private final Entry head;
  private final Consumer<Fate> onFate;
  private byte[] body = Entry.NO_BODY;
  private int length;
  private long reserved;
  private boolean over;

  Recording(Shelf shelf, Key url, Audience audience, Key key, Entry head, Consumer<Fate> onFate) {
    this.shelf = shelf;
    this.url = url;
    this.audience = audience;
    this.key = key;
    this.head = head;
    this.onFate = onFate;
  }

  /** Copies the readable bytes, and leaves the buffer as it was. */
  public void add(ByteBuf data) {
    int more = data.readableBytes();
    long needed = (long) length + more;
    if (!over && (needed <= body.length || makeRoom(needed))) {
      data.getBytes(data.readerIndex(), body, length, more);
      length += more;
    }
  }

  /** Stores the answer, whose body has ended properly and without trailers. */
  public void complete() {
    if (!over) {
      Entry entry = head.withBody(length == body.length ? body : Arrays.copyOf(body, length));
      abandon();
      boolean stored = shelf.put(url, audience, key, entry, entry.askedAt());
      onFate.accept(stored ? Fate.STORED : Fate.OVERTAKEN);
    }
  }

  /** Stores nothing, and leaves any older entry in place. */
  public void abandon() {
    if (!over) {
      over = true;
      body = Entry.NO_BODY;
      shelf.release(reserved);
    }
  }

  /** Grows to hold a body of this size, or else ends the recording. */
  boolean makeRoom(long needed) {
    long most = shelf.maxEntryBytes() - head.bytes();
    if (needed > most) {
      shelf.drop(key, head.askedAt());
      return giveUp(Fate.TOO_LARGE);
    }
    int capacity = (int) Math.min(most, Math.max(needed, 2L * body.length));
    long total = (long) head.bytes() + capacity;
    if (!shelf.reserve(total - reserved)) {
      return giveUp(Fate.NO_ROOM);
    }
    reserved = total;
    body = Arrays.copyOf(body, capacity);
    return true;
  }

  private boolean giveUp(Fate fate) {
    abandon();
    onFate.accept(fate);
    return false;
  }
}
