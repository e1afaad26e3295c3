package dev.weir.redis;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Rate;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One thing asked of one counter and, once the script has answered, how it went. A line that took
 * permits is their receipt. The constants are the script's own.
 */
final class Line {
  static final int MOST_BYTES = 77;
  static final int IN_FLIGHT = 4;

  // What follows a line: its request's end, or more of it. The third is for a line on its own.
  static final int LAST = 0;
  static final int MORE = 1;
  static final int IF_PLENTY = 2;

  private static final int ENFORCE = 0;
  private static final int SHADOW = 1;
  private static final int HELD = 2;
  private static final int ADJUST = 3;

  private static final int TAKEN = 1;
  private static final int VIOLATED = 2;
  private static final int REVOKED = 3;
  private static final int UNKNOWN = 4;
  private static final double NEVER = 0x1p53;

  final Counter counter;
  final Rate rate;
  final long cost;
  final long maxWait;
  private final int role;

  /** The receipt of what goes back, and how much of it. */
  final @Nullable Line earlier;

  private final long back;

  private int result;
  long wait;
  long remaining;
  long reset;
  private double born;
  private double mark;
  private double takenAt;

  /** Of a receipt: whether an answer that came too late has given its permits back already. */
  volatile boolean returned;

  private Line(
      int role,
      Counter counter,
      Rate rate,
      long cost,
      long maxWait,
      @Nullable Line earlier,
      long back) {
    this.role = role;
    this.counter = counter;
    this.rate = rate;
    this.cost = cost;
    this.maxWait = maxWait;
    this.earlier = earlier;
    this.back = back;
  }

  /** Asks for a charge. One that is held already is only looked at, or revoked by a refusal. */
  static Line of(Counter counter, Charge charge) {
    Line held = charge.sharedReceipt() instanceof Line receipt ? receipt : null;
    int role = charge.held() ? HELD : charge.shadow() ? SHADOW : ENFORCE;
    long cost = charge.cost();
    return new Line(role, counter, charge.rate(), cost, charge.maxWaitMicros(), held, cost);
  }

  /** Gives back so much of this receipt, then takes so much more, whether or not that fits. */
  Line adjust(long back, long more) {
    Line line = new Line(ADJUST, counter, rate, more, maxWait, null, back);
    line.born = born;
    line.mark = mark;
    line.takenAt = takenAt;
    return line;
  }

  static int kindOf(Algorithm algorithm) {
    return switch (algorithm) {
      case TOKEN_BUCKET -> 0;
      case LEAKY_BUCKET -> 1;
      case FIXED_WINDOW -> 2;
      case SLIDING_WINDOW -> 3;
      case IN_FLIGHT -> IN_FLIGHT;
    };
  }

  boolean taken() {
    return result == TAKEN;
  }

  boolean violated() {
    return result == VIOLATED;
  }

  boolean revoked() {
    return result == REVOKED;
  }

  /** Whether some key of its request holds a value in another format. Nothing was done. */
  boolean unreadable() {
    return result == UNKNOWN;
  }

  /** Writes the question. For a fixed window, the period is the number of its calendar. */
  void write(ByteBuffer out, int link, int key, long period) {
    out.put((byte) role).put((byte) link).put((byte) counter.family().kind).putShort((short) key);
    out.putDouble((double) rate.count()).putDouble((double) rate.burst());
    out.putDouble((double) period).putDouble((double) cost).putDouble((double) maxWait);
    if (role >= HELD) {
      Line receipt = earlier == null ? this : earlier;
      out.putDouble(receipt.born).putDouble(receipt.mark).putDouble(receipt.takenAt);
      out.putDouble((double) back);
    }
  }

  void read(ByteBuffer in) {
    result = in.get();
    double micros = in.getDouble();
    wait = micros == NEVER ? Long.MAX_VALUE : (long) micros;
    remaining = (long) in.getDouble();
    reset = (long) in.getDouble();
    born = in.getDouble();
    mark = in.getDouble();
    takenAt = in.getDouble();
  }
}
