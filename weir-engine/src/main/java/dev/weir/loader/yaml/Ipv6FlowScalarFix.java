package dev.weir.loader.yaml;

import java.util.regex.Pattern;

/**
 * YAML 1.2 allows {@code [127.0.0.1, ::1]}, but the library takes no value in brackets that starts
 * with a colon. So that colon passes through the parser as a Unicode noncharacter.
 */
final class Ipv6FlowScalarFix {
  private static final char STAND_IN = '\uFDD0';
  private static final Pattern LEADING = Pattern.compile("(?<=[\\[,\\s]):(?=:[0-9A-Fa-f/\\]])");

  private Ipv6FlowScalarFix() {}

  static String hide(String text) {
    return text.contains("::") ? LEADING.matcher(text).replaceAll(String.valueOf(STAND_IN)) : text;
  }

  static String restore(String value) {
    return value.replace(STAND_IN, ':');
  }
}
