package dev.weir.policy.form;

/** The parts of the policy language that this version lacks. Each is an error, never ignored. */
final class Unsupported {
  private Unsupported() {}

  static boolean key(String section, String key) {
    return section.equals("limit") && key.equals("learn");
  }

  static String cause(String what) {
    return what + " is not supported by this version of Weir";
  }
}
