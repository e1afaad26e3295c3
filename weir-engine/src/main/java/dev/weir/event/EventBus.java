package dev.weir.event;

import dev.weir.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Where every part of a node reports its changes of state. Thread-safe. */
public final class EventBus {
  private final Clock clock;
  private final List<Consumer<StateChangeEvent>> listeners = new CopyOnWriteArrayList<>();

  public EventBus(Clock clock) {
    this.clock = clock;
  }

  /** The listener runs on the reporter's thread, perhaps under its lock, so it must not block. */
  public void listen(Consumer<StateChangeEvent> listener) {
    listeners.add(listener);
  }

  /** Reports a change that takes effect now. */
  public void report(
      StateChangeEvent.EventKind kind, String subject, String trigger, String effect) {
    report(new StateChangeEvent(kind, subject, trigger, effect, clock.nanos()));
  }

  public void report(StateChangeEvent event) {
    listeners.forEach(listener -> listener.accept(event));
  }
}
