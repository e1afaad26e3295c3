package dev.weir.redis;

import dev.weir.limit.WindowBoundaries;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One call of the script: its keys, each named once, its packed argument and its reply. */
final class RedisScriptBatch {
  private static final int CALENDAR_BYTES = 32;
  private static final long SECOND_MILLIS = 1000;
  private static final long HOUR_MILLIS = 3_600_000;

  final List<RedisScriptRequest> requests;
  final byte[][] keys;
  final byte[] argument;

  /** Whether the script is to write although Redis is full, and to make no new key. */
  final boolean serverFull;

  /**
   * Packs so many operations in all, for a server whose clock is thought to read so many millis.
   */
  RedisScriptBatch(
      List<RedisScriptRequest> requests, int operations, long serverMillis, boolean serverFull) {
    this.requests = requests;
    this.serverFull = serverFull;
    boolean givesBack = false;
    Map<RedisCounterKey, Integer> numbers = new HashMap<>(operations * 2);
    Map<RedisCounterOperation.SharedArguments, Integer> terms = new HashMap<>();
    List<WindowBoundaries> calendars = new ArrayList<>(0);
    byte[][] named = new byte[operations][];
    ByteBuffer body = buffer(new byte[operations * RedisCounterOperation.MAX_BYTES]);
    for (RedisScriptRequest request : requests) {
      for (int i = 0; i < request.operations.length; i++) {
        RedisCounterOperation operation = request.operations[i];
        givesBack |= operation.givesBack();
        Integer number = numbers.putIfAbsent(operation.counter, numbers.size() + 1);
        if (number == null) {
          named[numbers.size() - 1] = operation.counter.key();
        }
        int continuation =
            i == request.operations.length - 1 ? request.ending() : RedisCounterOperation.MORE;
        long period = period(operation.counter.family(), calendars);
        operation.write(
            body, continuation, number == null ? numbers.size() : number, period, terms);
      }
    }
    keys = Arrays.copyOf(named, numbers.size());
    argument = new byte[4 + calendars.size() * CALENDAR_BYTES + body.position()];
    ByteBuffer out =
        buffer(argument).put((byte) (givesBack ? 1 : 0)).put((byte) (serverFull ? 1 : 0));
    out.putShort((short) calendars.size());
    for (WindowBoundaries boundaries : calendars) {
      writeCalendar(out, boundaries, serverMillis);
    }
    out.put(body.flip());
  }

  /** The server's clock when it gave this reply. */
  static long millisOf(byte[] reply) {
    return (long) buffer(reply).getDouble() / 1000;
  }

  /**
   * Leaves the reply in the operations. False if there is none, and nothing was done, because the
   * server's clock lay outside a calendar.
   */
  boolean read(byte[] reply) {
    ByteBuffer in = buffer(reply);
    double clock = in.getDouble();
    if (!in.hasRemaining()) {
      return false;
    }
    for (RedisScriptRequest request : requests) {
      for (RedisCounterOperation operation : request.operations) {
        operation.read(in, clock, serverFull);
      }
    }
    return true;
  }

  private static long period(RedisLimitKeys family, List<WindowBoundaries> calendars) {
    WindowBoundaries boundaries = family.boundaries;
    if (boundaries == null) {
      return family.period;
    }
    if (!calendars.contains(boundaries)) {
      calendars.add(boundaries);
    }
    return calendars.indexOf(boundaries) + 1L;
  }

  /**
   * A span of time and the boundaries in it, as the first and a step. It covers two windows, or up
   * to an hour of short ones if the zone's offset holds that long.
   */
  private static void writeCalendar(
      ByteBuffer out, WindowBoundaries boundaries, long serverMillis) {
    long from = serverMillis - SECOND_MILLIS;
    ZoneOffsetTransition change =
        boundaries.zone().getRules().nextTransition(Instant.ofEpochMilli(from));
    long steadyUntil = change == null ? Long.MAX_VALUE : change.toEpochSecond() * 1000;
    if (steadyUntil <= serverMillis + SECOND_MILLIS) {
      from = serverMillis;
    }
    long first = boundaries.after(from);
    long step = boundaries.after(first) - first;
    long steps = (Math.min(steadyUntil, from + HOUR_MILLIS) - first) / step;
    out.putDouble(from * 1e3).putDouble(first * 1e3).putDouble(step * 1e3);
    out.putDouble((first + Math.max(1, steps) * step) * 1e3);
  }

  private static ByteBuffer buffer(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
