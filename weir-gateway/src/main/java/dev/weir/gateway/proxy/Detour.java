package dev.weir.gateway.proxy;

import dev.weir.engine.Admission;
import org.jspecify.annotations.Nullable;

/** Takes a request to a fallback's upstream, through that upstream's own gate if it has one. */
final class Detour implements Counterpart {
  private final Exchange exchange;
  private final String upstream;
  private final Destination to;
  private @Nullable Admission waiting;

  Detour(Exchange exchange, String upstream, Destination to) {
    this.exchange = exchange;
    this.upstream = upstream;
    this.to = to;
  }

  void start() {
    waiting = exchange.ticket.admissionTo(upstream, this::ask);
    if (waiting == null) {
      exchange.attempt(to, null);
    } else {
      exchange.await(this);
      ask();
    }
  }

  private void ask() {
    Admission admission = waiting;
    if (admission == null) {
      return;
    }
    switch (admission.advance(exchange.loop.nanos())) {
      case WAITING -> {}
      case ADMITTED -> {
        waiting = null;
        exchange.attempt(to, admission);
      }
      default -> {
        waiting = null;
        exchange.fallBack();
      }
    }
  }

  @Override
  public boolean isWaiting() {
    return waiting != null;
  }

  @Override
  public void cancel() {
    if (waiting != null) {
      waiting.abandon(exchange.loop.now());
    }
  }
}
