package dev.weir.request;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The one spelling of a host that routes and keys use. */
public final class HostNormalizer {
  private HostNormalizer() {}

  /**
   * The host in lower case, without its port or trailing dot; empty if there is none. An IPv6
   * address keeps its brackets.
   */
  public static String normalize(@Nullable CharSequence host) {
    if (host == null) {
      return "";
    }
    String text = host.toString();
    int colon = text.indexOf(':', text.startsWith("[") ? text.indexOf(']') : 0);
    int end = colon < 0 ? text.length() : colon;
    while (end > 0 && text.charAt(end - 1) == '.') {
      end--;
    }
    return text.substring(0, end).toLowerCase(Locale.ROOT);
  }
}
