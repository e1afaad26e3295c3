package dev.weir.route;

/** One proxy's entry in a {@code Forwarded} header (RFC 7239). */
final class ForwardedElement {
  private ForwardedElement() {}

  /** A parameter's value without its quotes; empty if the element has none, or has it twice. */
  static String parameter(String element, String name) {
    String found = null;
    for (String pair : element.split(";", -1)) {
      int equals = pair.indexOf('=');
      if (equals > 0 && pair.substring(0, equals).strip().equalsIgnoreCase(name)) {
        found = found == null ? pair.substring(equals + 1).strip().replace("\"", "") : "";
      }
    }
    return found == null ? "" : found;
  }
}
