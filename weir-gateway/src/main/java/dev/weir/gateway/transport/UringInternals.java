package dev.weir.gateway.transport;

import io.netty.channel.Channel;
import io.netty.channel.IoOps;
import io.netty.channel.uring.IoUringIoOps;
import io.netty.channel.uring.IoUringSocketChannel;
import java.lang.reflect.Field;

/** What {@link UringBackpressureHandler} needs of Netty, and Netty has no public call for. */
final class UringInternals {
  private static final Class<?> STREAM = IoUringSocketChannel.class.getSuperclass();
  private static final Field RING = field(STREAM, "bufferRing");
  private static final Field CLOSING = field(STREAM.getSuperclass(), "delayedClose");
  private static final Field OPCODE = field(IoUringIoOps.class, "opcode");

  private UringInternals() {}

  /** Has a connection read into buffers of its own. It must have no receive out. */
  static void leaveRing(Channel connection) {
    try {
      RING.set(connection, null);
    } catch (IllegalAccessException e) {
      throw changed(e);
    }
  }

  /** Whether a close has begun. The connection stays active until its reads and writes end. */
  static boolean isClosing(Channel connection) {
    try {
      return CLOSING.get(connection) != null;
    } catch (IllegalAccessException e) {
      throw changed(e);
    }
  }

  static byte opcode(IoOps operation) {
    try {
      return OPCODE.getByte(operation);
    } catch (IllegalAccessException e) {
      throw changed(e);
    }
  }

  private static Field field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw changed(e);
    }
  }

  private static LinkageError changed(ReflectiveOperationException cause) {
    return new LinkageError("This version of Netty's io_uring transport is not supported", cause);
  }
}
