package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.CounterStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A request whose keys lie in several slots of a Cluster. It is decided here, on its lane, by the
 * same rule as in the script, and what it took for nothing is given back.
 *
 * <p>All of its limits are asked at once. Were all also taken at once, two requests could each get
 * one limit's last permit and both be refused. So in that first round only the tightest limit is
 * taken, and any that has room for a thousand more such requests. The others are only looked at,
 * and are then taken one by one, tightest first.
 */
final class CrossSlotCharge {
  private static final Comparator<Part> TIGHTEST_FIRST =
      Comparator.<Part, Boolean>comparing(part -> part.charge.shadow())
          .thenComparingLong(part -> part.line.rate.burst() / part.line.cost)
          .thenComparingLong(part -> part.line.counter.family().digest());

  private final RedisReceipts ledger;
  private final CounterStore.Listener listener;
  private final long deadline;
  private final List<Part> parts = new ArrayList<>();
  private final List<Charge> heldBefore = new ArrayList<>(0);
  private int unanswered;
  private boolean failed;

  /** No round starts once {@link System#nanoTime} has passed the deadline. */
  CrossSlotCharge(RedisReceipts ledger, CounterStore.Listener listener, long deadline) {
    this.ledger = ledger;
    this.listener = listener;
    this.deadline = deadline;
  }

  void start(Charge[] charges, CounterOperation[] lines) {
    for (int i = 0; i < lines.length; i++) {
      if (charges[i].held()) {
        heldBefore.add(charges[i]);
      } else {
        parts.add(new Part(charges[i], lines[i]));
      }
    }
    parts.sort(TIGHTEST_FIRST);
    unanswered = parts.size();
    if (parts.isEmpty()) {
      listener.lane().execute(this::proceed);
    }
    for (int i = 0; i < parts.size(); i++) {
      ask(parts.get(i), i == 0 ? CounterOperation.LAST : CounterOperation.IF_PLENTY);
    }
  }

  private void ask(Part part, int ending) {
    ledger.outboxes.send(new Question(part, ending), listener.ioThread());
  }

  private void proceed() {
    if (failed) {
      fail();
      return;
    }
    long hold = 0;
    for (Part part : parts) {
      hold =
          Math.max(hold, part.reserves() && part.line.wait != Long.MAX_VALUE ? part.line.wait : 0);
    }
    boolean refused = false;
    for (Part part : parts) {
      refused |= part.isViolated(hold) && !part.charge.shadow();
    }
    for (Part part : parts) {
      if (!refused && part.isWanted(hold) && !part.line.taken()) {
        takeNext(part);
        return;
      }
    }
    finish(hold, refused);
  }

  private void takeNext(Part part) {
    if (System.nanoTime() - deadline > 0) {
      fail();
      return;
    }
    unanswered = 1;
    part.line = CounterOperation.of(part.line.counter, part.charge);
    ask(part, CounterOperation.LAST);
  }

  private void finish(long hold, boolean refused) {
    for (Part part : parts) {
      CounterOperation line = part.line;
      boolean kept = !refused && part.isWanted(hold);
      long back = line.taken() && !kept ? line.cost : 0;
      long remaining = Math.min(line.rate.burst(), line.remaining + back);
      part.charge.stand(part.isViolated(hold), line.wait, remaining, line.reset);
      if (kept) {
        ledger.hold(part.charge, line);
      } else {
        ledger.undo(line);
      }
    }
    if (refused) {
      heldBefore.forEach(charge -> ledger.settle(charge, 0));
    }
    listener.answered(true);
  }

  private void fail() {
    for (Part part : parts) {
      if (part.answered) {
        ledger.undo(part.line);
      }
    }
    listener.answered(false);
  }

  /** A charge, and the latest that was asked for it. */
  private static final class Part {
    final Charge charge;
    CounterOperation line;

    /** Until it is, the line is not this lane's to read or to undo. */
    boolean answered;

    Part(Charge charge, CounterOperation line) {
      this.charge = charge;
      this.line = line;
    }

    boolean reserves() {
      return line.maxWait > 0 && !charge.shadow();
    }

    boolean isViolated(long hold) {
      return line.wait > (line.maxWait > 0 ? line.maxWait : hold);
    }

    boolean isWanted(long hold) {
      return !isViolated(hold) && (hold == 0 || reserves());
    }
  }

  private final class Question extends ScriptRequest {
    private final Part part;
    private final int ending;

    Question(Part part, int ending) {
      super(listener.lane(), part.line);
      this.part = part;
      this.ending = ending;
    }

    @Override
    int ending() {
      return ending;
    }

    @Override
    void answered(boolean decided) {
      part.answered = decided && ledger.isReadable(lines[0]);
      failed |= !part.answered;
      if (--unanswered == 0) {
        proceed();
      }
    }

    @Override
    void abandon() {
      ledger.undo(lines[0]);
    }
  }
}
