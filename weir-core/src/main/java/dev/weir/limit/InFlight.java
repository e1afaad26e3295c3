package dev.weir.limit;

/** Permits that time does not free: each is in use until it is given back. */
final class InFlight extends Meter {
  private static final int USED = 0;

  @Override
  int words() {
    return 1;
  }

  @Override
  long settle(Cells cells, int cell, long now) {
    return cells.get(cell, USED);
  }

  /** A request may end at any moment. */
  @Override
  long timeUntil(Cells cells, int cell, long target, long now) {
    return 1;
  }

  @Override
  long take(Cells cells, int cell, long cost, long serial, long now) {
    cells.set(cell, USED, cells.get(cell, USED) + cost);
    return 0;
  }

  @Override
  void giveBack(Cells cells, int cell, Charge charge, long now) {
    cells.set(cell, USED, cells.get(cell, USED) - charge.cost);
  }
}
