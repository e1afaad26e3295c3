package dev.weir;

import dev.weir.overload.BaselineLatency;
import dev.weir.overload.ConcurrencyGate;
import dev.weir.overload.ConcurrencySlot;
import dev.weir.overload.ConcurrencySlotOutcome;
import dev.weir.time.Clock;

/**
 * A wait for a slot at a gate, and then the slot. Two threads may ask at once, for a timer and for
 * a freed slot: the gate tells both the same, and only the first response is kept.
 */
final class PendingSlotDecision extends PendingDecision<Permit> implements Permit.OutcomeListener {
  private final ConcurrencyGate gate;
  private final ConcurrencySlot pass;

  /** The patience is in nanoseconds, or {@link ConcurrencySlot#AS_LOAD_ALLOWS}. */
  PendingSlotDecision(
      ConcurrencyGate gate, BaselineLatency kind, int priority, long patience, Clock clock) {
    super(clock);
    this.gate = gate;
    this.pass = new ConcurrencySlot(kind, priority, 0, this::ask);
    pass.setPatience(patience);
    outcome.whenComplete(
        (permit, failure) -> {
          if (failure != null) {
            gate.leave(pass, ConcurrencySlotOutcome.UNUSED, 0, clock.nanos());
          }
        });
  }

  @Override
  void ask() {
    long now = clock.nanos();
    switch (gate.poll(pass, now)) {
      case WAITING -> at(pass.lookAgainAt(), this::ask);
      case ADMITTED -> outcome.complete(new Permit(this, 0, now));
      case SHED -> outcome.complete(new Permit(Decision.Reason.OVERLOADED, Decision.GUESS_NANOS));
      case NEW, ENDED -> {}
    }
  }

  @Override
  public void ended(long serial, long startedAt, Permit.PermitOutcome permitOutcome) {
    ConcurrencySlotOutcome result =
        switch (permitOutcome) {
          case SUCCESS -> ConcurrencySlotOutcome.SUCCEEDED;
          case FAILURE -> ConcurrencySlotOutcome.FAILED;
          case TIMEOUT -> ConcurrencySlotOutcome.TIMED_OUT;
          case IGNORED -> ConcurrencySlotOutcome.UNUSED;
        };
    long now = clock.nanos();
    gate.leave(pass, result, now - startedAt, now);
  }
}
