package dev.weir.redis;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Charge;
import dev.weir.limit.CounterReading;
import dev.weir.limit.ExactMath;
import dev.weir.limit.LeaseCharge;
import dev.weir.limit.Period;
import dev.weir.limit.Rate;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One thing asked of one counter and, once the script has replied, its result. An operation that
 * took permits is their receipt. The constants are the script's own.
 */
final class RedisCounterOperation {
  static final int MAX_BYTES = 87;
  static final int IN_FLIGHT = 4;
  private static final int TOKEN = 0;
  private static final int LEAKY = 1;

  // What follows an operation: its request's end, or more of it. The third is for an operation on
  // its own.
  static final int LAST = 0;
  static final int MORE = 1;
  static final int IF_PLENTY = 2;

  private static final int ENFORCE = 0;
  private static final int SHADOW = 1;
  private static final int READ = 2;
  private static final int FORGET = 3;
  private static final int HELD = 4;
  private static final int ADJUST = 5;
  private static final int RELEASE = 6;

  private static final int TAKEN = 1;
  private static final int VIOLATED = 2;
  private static final int REVOKED = 3;
  private static final int UNKNOWN = 4;
  private static final int BRIEF = 8;
  private static final double NEVER = 0x1p53;

  /** What many operations of a batch have in common, so that it is sent once. */
  record SharedArguments(
      int role,
      int kind,
      long count,
      long burst,
      long period,
      long cost,
      long maxWait,
      long spendableFor) {
    private void write(ByteBuffer out) {
      out.put((byte) role).put((byte) kind).putDouble((double) count).putDouble((double) burst);
      out.putDouble((double) period).putDouble((double) cost).putDouble((double) maxWait);
      out.putDouble((double) spendableFor);
    }
  }

  final RedisCounterKey counter;
  final Rate rate;
  final long cost;
  final long maxWait;
  private final int role;

  /** The receipt of what goes back, and how much of it. */
  final @Nullable RedisCounterOperation earlier;

  private final long back;

  private long spendableFor;
  private int result;
  private long used;

  /** The count that the counter was last used at. */
  private long countInUse;

  long wait;
  long remaining;
  long reset;
  boolean noRoom;
  private double born;
  private double mark;
  private double takenAt;

  /** Of a receipt: a call that went unconfirmed may have given it back, so nothing else may. */
  volatile boolean maybeReturned;

  private RedisCounterOperation(
      int role,
      RedisCounterKey counter,
      Rate rate,
      long cost,
      long maxWait,
      @Nullable RedisCounterOperation earlier,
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
  static RedisCounterOperation of(RedisCounterKey counter, Charge charge) {
    RedisCounterOperation held =
        charge.sharedReceipt() instanceof RedisCounterOperation receipt ? receipt : null;
    int role = charge.held() ? HELD : charge.shadow() ? SHADOW : ENFORCE;
    long cost = charge.cost();
    RedisCounterOperation operation =
        new RedisCounterOperation(
            role, counter, charge.rate(), cost, charge.maxWaitMicros(), held, cost);
    operation.spendableFor = LeaseCharge.spendableForMicros(charge);
    return operation;
  }

  /** Takes so many permits whether or not they fit or, if negative, frees the oldest so many. */
  static RedisCounterOperation withoutReceipt(RedisCounterKey counter, Rate rate, long permits) {
    return new RedisCounterOperation(
        RELEASE, counter, rate, Math.max(0, permits), 0, null, Math.max(0, -permits));
  }

  /** Whether the script needs its functions for giving permits back. */
  boolean givesBack() {
    return role >= HELD;
  }

  /** Gives back so much of this receipt, then takes so much more, whether or not that fits. */
  RedisCounterOperation adjust(long back, long more) {
    RedisCounterOperation operation =
        new RedisCounterOperation(ADJUST, counter, rate, more, maxWait, null, back);
    operation.born = born;
    operation.mark = mark;
    operation.takenAt = takenAt;
    return operation;
  }

  /** Gives back so much of a lease, dated so that the script counts no refill against it. */
  RedisCounterOperation returnUnspent(long back) {
    RedisCounterOperation operation = adjust(back, 0);
    operation.takenAt = NEVER;
    return operation;
  }

  /** Asks for a {@link #reading}, of a counter as it is or once it has been reset. */
  static RedisCounterOperation inspect(RedisCounterKey counter, Period period, boolean forget) {
    return new RedisCounterOperation(
        forget ? FORGET : READ, counter, new Rate(0, period, 0), 0, 0, null, 0);
  }

  CounterReading reading() {
    return new CounterReading(used, countInUse, reset * 1000);
  }

  static int kindOf(Algorithm algorithm) {
    return switch (algorithm) {
      case TOKEN_BUCKET -> TOKEN;
      case LEAKY_BUCKET -> LEAKY;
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

  /**
   * Whether some key of its request holds a value in another format, or is new to a server that is
   * full. Nothing was done.
   */
  boolean unreadable() {
    return result == UNKNOWN;
  }

  /**
   * Writes the operation, and its terms unless they are among those written, which it numbers. For
   * a fixed window, the period is the number of its calendar.
   */
  void write(
      ByteBuffer out,
      int continuation,
      int key,
      long period,
      Map<SharedArguments, Integer> written) {
    int kind = counter.family().kind;
    SharedArguments terms =
        new SharedArguments(
            role, kind, rate.count(), rate.burst(), period, cost, maxWait, spendableFor);
    Integer number = written.putIfAbsent(terms, written.size() + 1);
    out.put((byte) continuation).putShort((short) key);
    out.putShort((short) (number == null ? written.size() : number));
    if (number == null) {
      terms.write(out);
    }
    if (givesBack()) {
      RedisCounterOperation receipt = earlier == null ? this : earlier;
      out.putDouble((double) back);
      out.putDouble(receipt.born).putDouble(receipt.mark).putDouble(receipt.takenAt);
    }
  }

  /** Reads the reply that the server gave when its clock read so many microseconds. */
  void read(ByteBuffer in, double clock, boolean serverFull) {
    noRoom = serverFull;
    int first = in.get();
    boolean brief = (first & BRIEF) != 0;
    result = first & ~BRIEF;
    used = (long) in.getDouble();
    long part = (long) in.getDouble();
    born = in.getDouble();
    mark = in.getDouble();
    double micros = brief ? 0 : in.getDouble();
    wait = micros == NEVER ? Long.MAX_VALUE : (long) micros;
    takenAt = brief ? clock : in.getDouble();
    countInUse = brief ? rate.count() : (long) in.getDouble();
    remaining = rate.count() == 0 ? 0 : Math.max(0, permitsLeft(part));
    reset = used == 0 ? 0 : timeUntilReset(part);
  }

  private long permitsLeft(long part) {
    RedisLimitKeys family = counter.family();
    return switch (family.kind) {
      case TOKEN -> rate.burst() - used;
      case LEAKY ->
          Math.min(
              rate.burst(),
              1
                  + ExactMath.quotient(maxWait, rate.count(), used > 0 ? part : 0, family.period)
                  - used);
      default -> rate.count() - used;
    };
  }

  private long timeUntilReset(long part) {
    RedisLimitKeys family = counter.family();
    return switch (family.kind) {
      case TOKEN, LEAKY ->
          ExactMath.quotient(used, family.period, countInUse - 1 - part, countInUse);
      case IN_FLIGHT -> 1;
      default -> (long) (mark - takenAt);
    };
  }
}
