package dev.weir;

import dev.weir.overload.Baseline;
import dev.weir.overload.Gate;
import dev.weir.overload.Pass;
import dev.weir.overload.Result;
import dev.weir.time.Clock;

/**
 * A wait for a slot at a gate, and then the slot. Two threads may ask at once, for a timer and for
 * a freed slot: the gate tells both the same, and only the first answer is kept.
 */
final class SlotWait extends Wait<Permit> implements Permit.Issuer {
  private final Gate gate;
  private final Pass pass;

  /** The patience is in nanoseconds, or {@link Pass#AS_LOAD_ALLOWS}. */
  SlotWait(Gate gate, Baseline kind, int priority, long patience, Clock clock) {
    super(clock);
    this.gate = gate;
    this.pass = new Pass(kind, priority, 0, this::ask);
    pass.setPatience(patience);
    outcome.whenComplete(
        (permit, failure) -> {
          if (failure != null) {
            gate.leave(pass, Result.UNUSED, 0, clock.nanos());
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
  public void ended(long serial, long startedAt, Permit.Ending ending) {
    Result result =
        switch (ending) {
          case SUCCESS -> Result.ANSWERED;
          case FAILURE -> Result.FAILED;
          case TIMEOUT -> Result.TIMED_OUT;
          case IGNORED -> Result.UNUSED;
        };
    long now = clock.nanos();
    gate.leave(pass, result, now - startedAt, now);
  }
}
