package dev.weir.loader.schema;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the word that was probably meant. */
public final class SpellingSuggester {
  private static final int MAX_LISTED = 24;

  private SpellingSuggester() {}

  /** The end of a message about an unknown word: the closest choice, or all if they are few. */
  public static String among(String word, Collection<String> choices) {
    String meant = closest(word, choices);
    if (meant != null) {
      return ask(meant);
    }
    return choices.isEmpty() || choices.size() > MAX_LISTED ? "" : "; expected " + either(choices);
  }

  /** The choice within a slip or two of the word, ignoring case, dashes and underscores. */
  public static @Nullable String closest(String word, Collection<String> choices) {
    String wanted = simplify(word);
    int fewest = Math.min(3, Math.max(1, wanted.length() / 3)) + 1;
    String best = null;
    for (String choice : choices) {
      String simple = simplify(choice);
      if (Math.abs(simple.length() - wanted.length()) < fewest) {
        int slips = distance(wanted, simple, fewest);
        if (slips < fewest && slips < wanted.length()) {
          fewest = slips;
          best = choice;
        }
      }
    }
    return best;
  }

  public static String ask(String meant) {
    return "; did you mean '" + meant + "'?";
  }

  /** {@code 'a', 'b' or 'c'}. */
  public static String either(Collection<String> words) {
    List<String> all = List.copyOf(words);
    int last = all.size() - 1;
    String others = last == 0 ? "" : String.join("', '", all.subList(0, last)) + "' or '";
    return "'" + others + all.get(last) + "'";
  }

  private static String simplify(String word) {
    return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").replace(" ", "");
  }

  /** Insertions, deletions, changes and swaps of neighbours; no more than {@code cap} is told. */
  private static int distance(String a, String b, int cap) {
    int same = 0;
    while (same < a.length() && same < b.length() && a.charAt(same) == b.charAt(same)) {
      same++;
    }
    if (same == a.length() || same == b.length() || cap <= 1) {
      return Math.min(cap, Math.max(a.length(), b.length()) - same);
    }
    String restA = a.substring(same + 1);
    String restB = b.substring(same + 1);
    int rest = distance(restA, restB, cap - 1);
    rest = Math.min(rest, distance(a.substring(same), restB, cap - 1));
    rest = Math.min(rest, distance(restA, b.substring(same), cap - 1));
    if (restA.indexOf(b.charAt(same)) == 0 && restB.indexOf(a.charAt(same)) == 0) {
      rest = Math.min(rest, distance(restA.substring(1), restB.substring(1), cap - 1));
    }
    return 1 + rest;
  }
}
