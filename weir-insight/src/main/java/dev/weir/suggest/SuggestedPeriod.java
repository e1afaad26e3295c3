package dev.weir.suggest;

/** The window of a limit. */
enum SuggestedPeriod {
  MINUTE(60, "min", "a minute", 10 * 60),
  HOUR(3600, "h", "an hour", 3 * 3600);

  final int seconds;
  final String unit;
  final String words;

  /** A shorter log has not shown what clients do in such a window. */
  final int leastLogSeconds;

  SuggestedPeriod(int seconds, String unit, String words, int leastLogSeconds) {
    this.seconds = seconds;
    this.unit = unit;
    this.words = words;
    this.leastLogSeconds = leastLogSeconds;
  }
}
