package dev.weir.overload;

/**
 * How many slots each client has had lately or waits for. Clients are hashed into a fixed table, so
 * a flood of names costs no memory. Time is counted in admissions, and each round halves what came
 * before.
 */
final class ClientConcurrencyShares {
  static final int CLIENTS = 4096;
  static final int LEVELS = 20;

  private static final int MIN_ROUND = 64;
  private static final int TURNOVERS_IN_ROUND = 8;

  private final int[] counts = new int[CLIENTS];
  private final int[] rounds = new int[CLIENTS];
  private final int[] waiting = new int[CLIENTS];
  private int round;
  private int admittedInRound;

  void addWaiting(int client, int calls) {
    waiting[client] += calls;
  }

  void admitted(int client, int limit) {
    counts[client] = count(client) + 1;
    rounds[client] = round;
    if (++admittedInRound > MIN_ROUND + TURNOVERS_IN_ROUND * limit) {
      admittedInRound = 0;
      round++;
    }
  }

  /** From 0 for a client that has had nothing; each level has had about twice the last. */
  int level(int client) {
    int calls = count(client) + waiting[client];
    return Math.min(LEVELS - 1, Integer.SIZE - Integer.numberOfLeadingZeros(calls));
  }

  private int count(int client) {
    int age = round - rounds[client];
    return age >= 0 && age < Integer.SIZE ? counts[client] >>> age : 0;
  }
}
