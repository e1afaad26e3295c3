package dev.weir.gateway.proxy;

import dev.weir.gateway.budget.EventLoopResourceBudget;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What has been read of a request's body. A copy is kept only of one that may be sent twice, queued
 * or searched for a key, and only within {@code max_buffer}.
 */
final class RequestBody {
  private static final byte[] EMPTY = new byte[0];

  private final EventLoopResourceBudget budget;
  private final long maxBytes;
  private boolean copying;
  private boolean collecting;
  private byte[] copy = EMPTY;
  private int copied;
  private long received;
  private boolean overflowed;
  private @Nullable HttpHeaders trailers;

  RequestBody(EventLoopResourceBudget budget, long maxBytes, boolean exists, boolean copying) {
    this.budget = budget;
    this.maxBytes = Math.min(maxBytes, Integer.MAX_VALUE / 2);
    this.copying = exists && copying;
    this.trailers = exists ? null : EmptyHttpHeaders.INSTANCE;
  }

  /**
   * From here on the copy is all that there is, so it takes the part that overflows it too. The
   * reader must then stop.
   */
  void collect(boolean collecting) {
    this.collecting = collecting;
  }

  /** Notes a part, without consuming it, and gives the size so far. */
  long add(ByteBuf data) {
    int size = data.readableBytes();
    if (copying || collecting) {
      // A copy that is kept only for a retry is the first thing to go when memory is short.
      overflowed |= copied + (long) size > maxBytes || (!collecting && budget.isShortOfMemory());
      if (overflowed && !collecting) {
        release();
      } else {
        append(data, size);
      }
    }
    received += size;
    return received;
  }

  private void append(ByteBuf data, int size) {
    if (size > copy.length - copied) {
      int capacity = (int) Math.max(copied + size, Math.min(maxBytes, 2L * copy.length));
      budget.add(capacity - copy.length);
      copy = Arrays.copyOf(copy, capacity);
    }
    data.getBytes(data.readerIndex(), copy, copied, size);
    copied += size;
  }

  void end(HttpHeaders trailers) {
    this.trailers = trailers;
  }

  /** Whether it can be sent from its start. */
  boolean isWhole() {
    return copied == received;
  }

  boolean hasEnded() {
    return trailers != null;
  }

  boolean hasOverflowed() {
    return overflowed;
  }

  long heldBytes() {
    return copy.length;
  }

  HttpHeaders trailers() {
    return trailers == null ? EmptyHttpHeaders.INSTANCE : trailers;
  }

  /** A view of the copy. */
  ByteBuf readSoFar() {
    return Unpooled.wrappedBuffer(copy, 0, copied);
  }

  byte[] bytes() {
    return Arrays.copyOf(copy, copied);
  }

  /** It will not be sent again. */
  void release() {
    if (copying || copied > 0) {
      copying = false;
      copy = EMPTY;
      copied = 0;
    }
  }
}
