package dev.weir.redis;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import dev.weir.limit.Reading;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing asked of one counter and, once the script has answered, how it went. A line that took
 * permits is their receipt. The constants are the script's own.
 */
final class Line {
  static final int MOST_BYTES = 79;
  static final int IN_FLIGHT = 4;

  // What follows a line: its request's end, or more of it. The third is for a line on its own.
  static final int LAST = 0;
  static final int MORE = 1;
  static final int IF_PLENTY = 2;

  private static final int ENFORCE = 0;
  private static final int SHADOW = 1;
  private static final int HELD = 2;
  private static final int ADJUST = 3;
  private static final int READ = 4;
  private static final int FORGET = 5;

  private static final int TAKEN = 1;
  private static final int VIOLATED = 2;
  private static final int REVOKED = 3;
  private static final int UNKNOWN = 4;
  private static final int BRIEF = 8;
  private static final double NEVER = 0x1p53;

  /** What many lines of a batch have in common, so that it is sent once. */
  record Terms(int role, int kind, long count, long burst, long period, long cost, long maxWait) {
    private void write(ByteBuffer out) {
      out.put((byte) role).put((byte) kind).putDouble((double) count).putDouble((double) burst);
      out.putDouble((double) period).putDouble((double) cost).putDouble((double) maxWait);
    }
  }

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

  /** Of a receipt: a call that went unanswered may have given it back, so nothing else may. */
  volatile boolean maybeReturned;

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

  /** Gives back so much of a lease, dated so that the script counts no refill against it. */
  Line returnUnspent(long back) {
    Line line = adjust(back, 0);
    line.takenAt = NEVER;
    return line;
  }

  /** Asks for a {@link #reading}, of a counter as it is or once it has been made whole. */
  static Line inspect(Counter counter, Period period, boolean forget) {
    return new Line(forget ? FORGET : READ, counter, new Rate(0, period, 0), 0, 0, null, 0);
  }

  /** The script answers an inspection in the places of a charge's numbers. */
  Reading reading() {
    return new Reading(remaining, wait, reset * 1000);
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

  /**
   * Writes the question, and its terms unless they are among those written, which it numbers. For a
   * fixed window, the period is the number of its calendar.
   */
  void write(ByteBuffer out, int link, int key, long period, Map<Terms, Integer> written) {
    int kind = counter.family().kind;
    Terms terms = new Terms(role, kind, rate.count(), rate.burst(), period, cost, maxWait);
    Integer number = written.putIfAbsent(terms, written.size() + 1);
    out.put((byte) link).putShort((short) key);
    out.putShort((short) (number == null ? written.size() : number));
    if (number == null) {
      terms.write(out);
    }
    if (role >= HELD) {
      Line receipt = earlier == null ? this : earlier;
      out.putDouble(receipt.born).putDouble(receipt.mark).putDouble(receipt.takenAt);
      out.putDouble((double) back);
    }
  }

  /** Reads the answer that the server gave when its clock read so many microseconds. */
  void read(ByteBuffer in, double clock) {
    int first = in.get();
    boolean brief = (first & BRIEF) != 0;
    result = first & ~BRIEF;
    remaining = (long) in.getDouble();
    reset = (long) in.getDouble();
    born = in.getDouble();
    mark = in.getDouble();
    double micros = brief ? 0 : in.getDouble();
    wait = micros == NEVER ? Long.MAX_VALUE : (long) micros;
    takenAt = brief ? clock : in.getDouble();
  }
}
