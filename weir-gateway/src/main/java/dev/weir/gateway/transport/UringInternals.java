package dev.weir.gateway.transport;

import io.netty.channel.Channel;
import io.netty.channel.IoOps;
import io.netty.channel.uring.IoUringIoOps;
import io.netty.channel.uring.IoUringSocketChannel;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;

/** What {@link UringBackpressureHandler} needs of Netty, and Netty has no public call for. */
final class UringInternals {
  /** Finds a field that a class declares. */
  interface FieldFinder {
    Field find(Class<?> owner, String name) throws NoSuchFieldException;
  }

  private final Field ring;
  private final Field closing;
  private final Field opcode;

  /** Fails unless each field exists, has its expected type, and may be used. */
  UringInternals(FieldFinder fields) throws ReflectiveOperationException {
    Class<?> stream = IoUringSocketChannel.class.getSuperclass();
    ring = open(fields.find(stream, "bufferRing"), "IoUringBufferRing");
    closing = open(fields.find(stream.getSuperclass(), "delayedClose"), "DelayedClose");
    opcode = open(fields.find(IoUringIoOps.class, "opcode"), "byte");
  }

  /** Has a connection read into buffers of its own. It must have no receive out. */
  void leaveRing(Channel connection) {
    try {
      ring.set(connection, null);
    } catch (IllegalAccessException e) {
      throw lostAccess(e);
    }
  }

  /** Whether a close has begun. The connection stays active until its reads and writes end. */
  boolean isClosing(Channel connection) {
    try {
      return closing.get(connection) != null;
    } catch (IllegalAccessException e) {
      throw lostAccess(e);
    }
  }

  byte opcode(IoOps operation) {
    try {
      return opcode.getByte(operation);
    } catch (IllegalAccessException e) {
      throw lostAccess(e);
    }
  }

  private static Field open(Field field, String type) throws ReflectiveOperationException {
    if (!field.getType().getSimpleName().equals(type) || Modifier.isStatic(field.getModifiers())) {
      throw new NoSuchFieldException(field.getName() + " of type " + type);
    }
    if (!field.trySetAccessible()) {
      throw new IllegalAccessException(field.getName() + " is closed to reflection");
    }
    return field;
  }

  private static LinkageError lostAccess(IllegalAccessException cause) {
    return new LinkageError("A field that was opened at start is closed", cause);
  }
}
