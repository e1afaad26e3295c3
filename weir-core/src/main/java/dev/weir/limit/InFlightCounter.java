package dev.weir.limit;

/** Permits that time does not free: each is in use until it is given back. */
final class InFlightCounter extends CountingAlgorithm {
  private static final int USED = 0;

  @Override
  int words() {
    return 1;
  }

  @Override
  long settle(CounterArray cells, int cell, long now) {
    return cells.get(cell, USED);
  }

  /** A request may end at any moment. */
  @Override
  long timeUntil(CounterArray cells, int cell, long target, long now) {
    return 1;
  }

  @Override
  long take(CounterArray cells, int cell, long cost, long serial, long now) {
    cells.set(cell, USED, cells.get(cell, USED) + cost);
    return 0;
  }

  @Override
  void giveBack(CounterArray cells, int cell, Charge charge, long now) {
    release(cells, cell, charge.cost);
  }

  @Override
  void release(CounterArray cells, int cell, long permits) {
    cells.set(cell, USED, cells.get(cell, USED) - permits);
  }
}
