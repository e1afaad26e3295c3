package dev.weir.suggest;

import java.util.Locale;

/** Numbers as the comments give them. */
final class Words {
  private Words() {}

  static String number(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }
}
