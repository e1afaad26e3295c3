package dev.weir.bench.soak;

/** What a caller asks the backend to do with its request. */
record Plan(Act act, int bytes, int delayMillis) {
  static final Plan ORDINARY = new Plan(Act.ANSWER, 10, 0);

  enum Act {
    ANSWER,
    EVENTS,
    READ_SLOWLY,
    ANSWER_EARLY,
    ANSWER_AND_CLOSE,
    FAIL,
    STAY_SILENT,
    RESET,
    BREAK_OFF
  }

  static Plan parse(String text) {
    String[] parts = text.split(" ");
    return new Plan(Act.valueOf(parts[0]), Integer.parseInt(parts[1]), Integer.parseInt(parts[2]));
  }

  @Override
  public String toString() {
    return act + " " + bytes + " " + delayMillis;
  }
}
