package dev.weir.policy.form;

import java.util.List;
import java.util.Map;

/** The parts of the policy language that this version lacks. Each is an error, never ignored. */
public final class Unsupported {
  /** Keys by section. */
  private static final Map<String, String> KEYS = Map.of("limit", "learn");

  private Unsupported() {}

  static boolean key(String section, String key) {
    return List.of(KEYS.getOrDefault(section, "").split(" ")).contains(key) && !key.isEmpty();
  }

  static String cause(String what) {
    return what + " is not supported by this version of Weir";
  }
}
