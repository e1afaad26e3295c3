package dev.weir.log;

import java.util.List;

/**
 * Every header of a request, as the object of JSON that Caddy or Kong logged. Few are ever asked
 * for, so it is searched each time and never taken apart.
 */
public final class LoggedHeaders {
  private final String object;
  private final LogProducer server;

  LoggedHeaders(String object, LogProducer server) {
    this.object = object;
    this.server = server;
  }

  /** A header's lines, by its lower-case name. One that is redacted has none. */
  List<String> lines(String name) {
    JsonCursor json = new JsonCursor(object, 0, object.length());
    List<String> values = find(json, name) ? json.values() : List.of();
    return isRedacted(values) ? List.of() : values;
  }

  /** Whether the request had this header, and the log does not say with what value. */
  boolean hides(String name) {
    JsonCursor json = new JsonCursor(object, 0, object.length());
    return find(json, name) && isRedacted(json.values());
  }

  /** Whether this line is a sign that its log shows the header whenever it is sent. */
  boolean vouchesFor(String name) {
    return !server.redacts(name) || !lines(name).isEmpty();
  }

  int length() {
    return object.length();
  }

  private boolean find(JsonCursor json, String name) {
    for (boolean more = json.firstName(); more; more = json.nextName()) {
      if (json.tokenEnd() - json.tokenStart() == name.length()
          && object.regionMatches(true, json.tokenStart(), name, 0, name.length())) {
        return true;
      }
      json.value();
    }
    return false;
  }

  /** Older versions of Caddy leave the list empty. */
  private static boolean isRedacted(List<String> values) {
    return values.isEmpty() || values.contains("REDACTED");
  }
}
