package dev.weir.event;

import dev.weir.time.Clock;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Where every part of a node reports its changes of state. Thread-safe. */
public final class Events {
  private final Clock clock;
  private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();

  public Events(Clock clock) {
    this.clock = clock;
  }

  /** The listener runs on the reporter's thread, perhaps under its lock, so it must not block. */
  public void listen(Consumer<Event> listener) {
    listeners.add(listener);
  }

  /** Reports a change that takes effect now. */
  public void report(Event.Kind kind, String subject, String trigger, String effect) {
    report(new Event(kind, subject, trigger, effect, clock.nanos()));
  }

  public void report(Event event) {
    listeners.forEach(listener -> listener.accept(event));
  }
}
