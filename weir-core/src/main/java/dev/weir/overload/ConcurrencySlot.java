package dev.weir.overload;

import org.jspecify.annotations.Nullable;

/** One call's place at a {@link ConcurrencyGate}. It is used once. */
public final class ConcurrencySlot {
  /** The call's state. */
  public enum SlotState {
    NEW,
    WAITING,
    ADMITTED,
    SHED,
    /** It has given up its slot or its place in the queue. */
    ENDED
  }

  /** The usual patience, which the gate chooses. */
  public static final long AS_LOAD_ALLOWS = -1;

  final BaselineLatency kind;
  final int priority;
  final int client;
  final Runnable decided;

  volatile SlotState state = SlotState.NEW;
  long patience = AS_LOAD_ALLOWS;
  long arrivedAt;
  long admittedAt;
  int inFlightAtAdmission;
  long deadline;
  long lookAgainAt;
  long retryNanos;

  /** Its place in the queue. */
  int level;

  @Nullable ConcurrencySlot older;
  @Nullable ConcurrencySlot newer;

  /** Links the passes whose owners are to be told, once the gate's lock is free. */
  @Nullable ConcurrencySlot nextDecided;

  /**
   * Describes a call.
   *
   * @param priority higher lasts longer
   * @param client a well-mixed hash of who is calling, which the client cannot choose
   * @param decided runs, on any thread, when another call's step ends this one's wait
   */
  public ConcurrencySlot(BaselineLatency kind, int priority, long client, Runnable decided) {
    this.kind = kind;
    this.priority = priority;
    this.client = (int) client & (ClientConcurrencyShares.CLIENTS - 1);
    this.decided = decided;
  }

  /** Before the first poll: how many nanoseconds the call will wait, whatever the load. */
  public void setPatience(long nanos) {
    patience = nanos;
  }

  /**
   * When a call that waits should ask {@link ConcurrencyGate#poll} again, unless it is notified
   * first.
   */
  public long lookAgainAt() {
    return lookAgainAt;
  }

  /** For a call that was shed, what is left of the pause that the backend asked for, or 0. */
  public long retryNanos() {
    return retryNanos;
  }
}
