package dev.weir.policy.form;

import java.util.List;
import java.util.Map;

/** The parts of the policy language that this version lacks. Each is an error, never ignored. */
public final class Unsupported {
  /** Keys by section. {@code KEY.*} is the form of a key that has keys of its own. */
  private static final Map<String, String> KEYS =
      Map.of(
          "top level",
          "decision_service tracing access_log",
          "client",
          "priority",
          "limit",
          "surge learn cost.*",
          "upstream",
          "concurrency load",
          "group",
          "priority",
          "route",
          "priority");

  private static final List<String> PREFIXES = List.of("body:");

  private Unsupported() {}

  /**
   * Refuses a value by how it starts.
   *
   * @throws IllegalArgumentException if this version lacks it
   */
  public static void checkPrefix(String text) {
    for (String prefix : PREFIXES) {
      if (text.regionMatches(true, 0, prefix, 0, prefix.length())) {
        throw new IllegalArgumentException(cause("'" + prefix + "'"));
      }
    }
  }

  static boolean key(String section, String key) {
    return List.of(KEYS.getOrDefault(section, "").split(" ")).contains(key) && !key.isEmpty();
  }

  static boolean keysUnder(String section, String key) {
    return KEYS.getOrDefault(section, "").contains(" " + key + ".*");
  }

  static String cause(String what) {
    return what + " is not supported by this version of Weir";
  }
}
