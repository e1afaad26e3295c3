package dev.weir.log;

import dev.weir.caller.KeyRecorder;
import dev.weir.policy.Source;
import dev.weir.request.AbsoluteUrl;
import dev.weir.request.Address;
import dev.weir.request.Text;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes one log's entries from the {@link Parts} of its lines, whichever parser found those. */
final class Entries {
  /** What stands in for a field that was sent with different values. */
  private static final List<String> DIFFERENT = List.of("#1", "#2");

  private static final String CLIENT = Recorded.CLIENT.fieldName();
  private static final String PLAN = Recorded.PLAN.fieldName();

  private final LogFile file;
  private final boolean keepsReferer;
  private final boolean keepsUserAgent;
  private final @Nullable String defaultHost;
  private final Timing timing = new Timing();
  private Skip failure = Skip.BAD_MEMBER;

  Entries(LogFile file, Set<LogField> wanted, @Nullable String defaultHost) {
    this.file = file;
    this.keepsReferer = wanted.contains(LogField.REFERER);
    this.keepsUserAgent = wanted.contains(LogField.USER_AGENT);
    this.defaultHost = defaultHost;
  }

  /** Why the latest {@link #from} gave null. */
  Skip failure() {
    return failure;
  }

  @Nullable LogEntry from(Parts parts, long line) {
    RequestLine request = request(parts);
    if (request == null) {
      boolean placed = parts.has(Role.REQUEST) || parts.has(Role.METHOD);
      return fail(placed && !parts.hasValue(Role.METHOD) ? Skip.NO_REQUEST : Skip.BAD_MEMBER);
    }
    Skip untimed = timing.read(parts);
    if (untimed != null) {
      return fail(untimed);
    }
    String forwardedFor = parts.sent(Role.FORWARDED_FOR);
    Address peer = address(parts);
    boolean addressed = parts.has(Role.ADDRESS) || parts.has(Role.ADDRESS_AND_PORT);
    if (forwardedFor != null && (!addressed || parts.server() == Server.ENVOY)) {
      // The last hop stands in for a missing address. Envoy adds its own peer before it logs.
      int comma = forwardedFor.lastIndexOf(',');
      Address last = Address.tryParse(forwardedFor, comma + 1, forwardedFor.length());
      if (!addressed || (last != null && last.equals(peer) && hasPort(parts))) {
        peer = last;
        forwardedFor = comma < 0 ? null : forwardedFor.substring(0, comma);
      }
    }
    int status = status(parts);
    if (peer == null || status < 0) {
      return fail(peer == null && !addressed ? Skip.NO_CALLER : Skip.BAD_MEMBER);
    }
    Recorded recorded = recorded(parts);
    // What made the target bad may have been in a part that is not logged.
    if (recorded.route() == null && "invalid".equals(recorded.outcome())) {
      return fail(Skip.BAD_TARGET);
    }
    AbsoluteUrl url = request.target().startsWith("/") ? null : AbsoluteUrl.split(request.target());
    String host = url == null ? parts.repeated(Role.HOST) : url.host();
    boolean hasHost = parts.has(Role.HOST) || defaultHost != null || parts.server() == Server.ALB;
    return new LogEntry(
        file,
        line,
        timing.startMillis(),
        peer,
        null,
        request.method(),
        recorded.target(url == null ? request.target() : url.target()),
        status,
        (hasHost ? LogField.HOST.bit() : 0)
            | bit(parts, Role.REFERER, LogField.REFERER)
            | bit(parts, Role.USER_AGENT, LogField.USER_AGENT)
            | bit(parts, Role.FORWARDED_FOR, LogField.FORWARDED_FOR),
        host == null ? defaultHost : host,
        keepsReferer ? parts.sent(Role.REFERER) : null,
        keepsUserAgent ? parts.repeated(Role.USER_AGENT) : null,
        forwardedFor,
        recorded);
  }

  private static int bit(Parts parts, Role role, LogField field) {
    return parts.has(role) || parts.has(Role.HEADERS) ? field.bit() : 0;
  }

  private static @Nullable RequestLine request(Parts parts) {
    String whole = parts.sent(Role.REQUEST);
    if (whole != null) {
      return RequestLine.parse(whole, 0, whole.length());
    }
    String method = parts.repeated(Role.METHOD);
    String target = parts.hasValue(Role.TARGET) ? parts.sent(Role.TARGET) : pathAndQuery(parts);
    return method == null || target == null || !RequestLine.isMethod(method)
        ? null
        : new RequestLine(method, target);
  }

  private static @Nullable String pathAndQuery(Parts parts) {
    String decoded = parts.sent(Role.DECODED_PATH);
    String path = decoded == null ? parts.sent(Role.PATH) : encoded(decoded);
    String query = parts.sent(Role.QUERY);
    return path == null || query == null ? path : path + "?" + query;
  }

  private static String encoded(String path) {
    StringBuilder sent = new StringBuilder(path.length());
    for (int i = 0; i < path.length(); i++) {
      char c = path.charAt(i);
      if (c <= ' ' || c > '~' || "%?#;\\".indexOf(c) >= 0) {
        sent.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      } else {
        sent.append(c);
      }
    }
    return sent.toString();
  }

  private static @Nullable Address address(Parts parts) {
    String line = parts.line();
    if (parts.hasValue(Role.ADDRESS_AND_PORT)) {
      int start = parts.start(Role.ADDRESS_AND_PORT);
      int colon = line.lastIndexOf(':', parts.end(Role.ADDRESS_AND_PORT) - 1);
      return colon < start ? null : Address.tryParse(line, start, colon);
    }
    return parts.hasValue(Role.ADDRESS)
        ? Address.tryParse(line, parts.start(Role.ADDRESS), parts.end(Role.ADDRESS))
        : null;
  }

  /** Envoy gives port 0 to an address that it took from {@code X-Forwarded-For}. */
  private static boolean hasPort(Parts parts) {
    return !parts.line().startsWith(":0", parts.end(Role.ADDRESS) - 2);
  }

  /** -1 if it is unreadable. Only a format of the user's own may have no place for it. */
  private static int status(Parts parts) {
    if (!parts.hasValue(Role.STATUS)) {
      return parts.has(Role.STATUS) || parts.server() == Server.NGINX ? LogEntry.UNANSWERED : -1;
    }
    long status = parts.number(Role.STATUS, 0);
    return status == parts.server().hungUp()
        ? LogEntry.UNANSWERED
        : status < 1000 ? (int) status : -1;
  }

  private Recorded recorded(Parts parts) {
    boolean hasQuery = parts.has(Role.REQUEST) || parts.has(Role.TARGET) || parts.has(Role.QUERY);
    if (parts.server() != Server.WEIR) {
      String headers = parts.raw(Role.HEADERS);
      return new Recorded(
          timing.durationMicros(),
          null,
          null,
          false,
          hasQuery,
          parts.kept(),
          Map.of(),
          Recorded.UNHASHED,
          headers == null ? null : new SentHeaders(headers, parts.server()));
    }
    Map<String, List<String>> keys = fields(parts, Role.KEYS);
    // The hash would hide the text from the rules that test it.
    if (parts.has(Role.USER_AGENT)) {
      keys.remove("header:user-agent");
    }
    addKey(keys, CLIENT, parts, Role.CLIENT);
    addKey(keys, PLAN, parts, Role.PLAN);
    keys.replaceAll((name, values) -> values.contains(KeyRecorder.AMBIGUOUS) ? DIFFERENT : values);
    return new Recorded(
        timing.durationMicros(),
        parts.repeated(Role.OUTCOME),
        parts.repeated(Role.ROUTE),
        true,
        hasQuery,
        compact(fields(parts, Role.KEPT)),
        compact(keys),
        parts.repeated(Role.SEED),
        null);
  }

  private static Map<String, List<String>> compact(Map<String, List<String>> fields) {
    return fields.isEmpty() ? Map.of() : Map.copyOf(fields);
  }

  /** The members of an object whose names are {@link Source#fieldName}s. */
  private static Map<String, List<String>> fields(Parts parts, Role role) {
    Map<String, List<String>> fields = new HashMap<>(4);
    if (parts.hasValue(role)) {
      JsonCursor json = new JsonCursor(parts.line(), parts.start(role), parts.end(role));
      for (boolean more = json.firstName(); more; more = json.nextName()) {
        String name = Text.fromBytes(json.token());
        List<String> values = json.values();
        values.replaceAll(Text::fromBytes);
        fields.put(name, List.copyOf(values));
      }
    }
    return fields;
  }

  private static void addKey(Map<String, List<String>> keys, String name, Parts parts, Role role) {
    if (parts.has(role)) {
      String value = parts.sent(role);
      keys.put(name, value == null ? List.of() : List.of(Text.fromBytes(value)));
    }
  }

  private @Nullable LogEntry fail(Skip skip) {
    failure = skip;
    return null;
  }
}
