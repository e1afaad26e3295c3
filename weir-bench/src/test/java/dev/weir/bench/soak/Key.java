package dev.weir.bench.soak;

/**
 * What a request is counted by. It carries its own birth, so a backend can work out its bound.
 *
 * @param gateway the one that it is sent to, or 0 if it goes to all
 * @param outages those of Redis that had ended at its birth
 * @param second of the soak, at or before its birth
 */
record Key(Route route, int gateway, int outages, long second) {
  static Key parse(String text) {
    String[] parts = text.split("-");
    return new Key(
        Route.valueOf(parts[0]),
        Integer.parseInt(parts[1]),
        Integer.parseInt(parts[2]),
        Long.parseLong(parts[3]));
  }

  @Override
  public String toString() {
    return route + "-" + gateway + "-" + outages + "-" + second;
  }
}
