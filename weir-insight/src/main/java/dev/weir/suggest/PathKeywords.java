package dev.weir.suggest;

import java.util.regex.Pattern;

/** What the words of a path tell, on any site. Each test takes one segment, in lower case. */
final class PathKeywords {
  private static final Pattern NAMESPACE = Pattern.compile("apis?|rest|v\\d{1,2}([a-z]+\\d?)?");

  private static final Pattern LOGIN =
      Pattern.compile(
          "(.*[-_.])?(log[-_]?[io]n|sign[-_]?in|sessions?|o?auth2?|authenticate|tokens?"
              + "|password|t?otp|[2m]fa)([-_.].*)?");

  private static final Pattern ACTION =
      Pattern.compile(
          "me|self|current|new|search|export|import|bulk|batch|count|feed|login|logout|register");

  private static final Pattern TITLE = Pattern.compile("(?s)(?=.*[^-0-9a-f])([^-]+-){3}.*");

  private PathKeywords() {}

  /** Whether it is four words or more, and no UUID. */
  static boolean isTitle(String segment) {
    return TITLE.matcher(segment).matches();
  }

  /** Whether what follows is a kind of thing, and not one thing's name. */
  static boolean isNamespace(String segment) {
    return NAMESPACE.matcher(segment).matches();
  }

  static boolean isLogin(String segment) {
    return LOGIN.matcher(segment).matches();
  }

  /** Whether it is the site's own word where names stand too, as in {@code /users/me}. */
  static boolean isAction(String segment) {
    return ACTION.matcher(segment).matches();
  }
}
