package dev.weir.route;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a part of a regex would compile to. RE2/J has no caps of its own: it writes each repeat out
 * in full, and recurses once for each branch, both as it compiles and as it matches.
 *
 * @param copies the most that nested repeats make of one item
 * @param items characters and classes, with repeats written out
 * @param branches steps that take no character, with repeats written out
 */
record RegexSizeEstimator(long copies, long items, long branches) {
  private static final int MAX_COPIES = 10_000;
  private static final int MAX_ITEMS = 100_000;
  private static final int MAX_BRANCHES = 3_000;

  private static final RegexSizeEstimator NOTHING = new RegexSizeEstimator(1, 0, 0);
  private static final RegexSizeEstimator BRANCH = new RegexSizeEstimator(1, 0, 1);

  /** What is never closed takes all the rest, so that nothing is read twice. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)\\\\Q(?<quoted>.*?)(?:\\\\E|\\z)|\\\\[xpP]\\{[^}]*+}?"
              + "|(?<open>\\((?:\\?:)?)|(?<branch>[|?*+^$]|\\\\[bBAz])|\\\\."
              + "|\\[\\^?]?(?:\\[:\\w++:]|\\\\.|[^]])*+]?"
              + "|\\{(?:\\d++,)?(?<count>\\d{1,4}),?}|.");

  /**
   * Measures a regex without compiling it.
   *
   * @throws IllegalArgumentException if it is too large
   */
  static void check(String regex) {
    Deque<RegexSizeEstimator> outer = new ArrayDeque<>();
    RegexSizeEstimator before = NOTHING;
    RegexSizeEstimator last = NOTHING;
    for (Matcher token = TOKEN.matcher(regex); token.find(); ) {
      if (token.group("count") != null) {
        last = last.times(Math.max(1, Integer.parseInt(token.group("count"))));
      } else if (token.group("open") != null) {
        outer.push(before.plus(last));
        before = BRANCH;
        last = NOTHING;
      } else if (token.group().equals(")") && !outer.isEmpty()) {
        last = before.plus(last).plus(BRANCH);
        before = outer.pop();
      } else {
        String quoted = token.group("quoted");
        before = before.plus(last);
        last =
            token.group("branch") != null
                ? BRANCH
                : new RegexSizeEstimator(1, quoted == null ? 1 : quoted.length(), 0);
      }
      before.plus(last).plus(new RegexSizeEstimator(1, 0, outer.size())).requireSmall();
    }
  }

  private RegexSizeEstimator plus(RegexSizeEstimator next) {
    return new RegexSizeEstimator(
        Math.max(copies, next.copies), items + next.items, branches + next.branches);
  }

  private RegexSizeEstimator times(int count) {
    return new RegexSizeEstimator(copies * count, items * count, branches * count + 1);
  }

  private void requireSmall() {
    if (copies > MAX_COPIES) {
      throw tooLarge(
          "its nested repeats multiply to over " + MAX_COPIES + "; use + or * instead of one");
    }
    if (items > MAX_ITEMS) {
      throw tooLarge("with its repeats written out, it has over " + MAX_ITEMS + " characters");
    }
    if (branches > MAX_BRANCHES) {
      throw tooLarge(
          "with its repeats written out, it has over "
              + MAX_BRANCHES
              + " operators, such as ( ) | ? and *");
    }
  }

  private static IllegalArgumentException tooLarge(String cause) {
    return new IllegalArgumentException("too large a regex: " + cause);
  }
}
