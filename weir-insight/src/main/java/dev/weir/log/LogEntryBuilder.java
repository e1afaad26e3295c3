package dev.weir.log;

import dev.weir.identity.LoggableKeys;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.AbsoluteUrl;
import dev.weir.request.IpAddress;
import dev.weir.request.Latin1Text;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes one log's entries from the {@link LogLineOffsets} of its lines, whichever parser found
 * those.
 */
final class LogEntryBuilder {
  /** What stands in for a field that was sent with different values. */
  private static final List<String> DIFFERENT = List.of("#1", "#2");

  private static final String CLIENT = ExtraLogFields.CLIENT.fieldName();
  private static final String PLAN = ExtraLogFields.PLAN.fieldName();

  private final LogFile file;
  private final boolean keepsReferer;
  private final boolean keepsUserAgent;
  private final @Nullable String defaultHost;
  private final RequestTiming timing = new RequestTiming();
  private SkipReason failure = SkipReason.BAD_MEMBER;

  LogEntryBuilder(LogFile file, Set<LogField> wanted, @Nullable String defaultHost) {
    this.file = file;
    this.keepsReferer = wanted.contains(LogField.REFERER);
    this.keepsUserAgent = wanted.contains(LogField.USER_AGENT);
    this.defaultHost = defaultHost;
  }

  /** Why the latest {@link #from} gave null. */
  SkipReason failure() {
    return failure;
  }

  @Nullable LogEntry from(LogLineOffsets parts, long line) {
    RequestLine request = request(parts);
    if (request == null) {
      boolean placed = parts.has(LogLineRole.REQUEST) || parts.has(LogLineRole.METHOD);
      return fail(
          placed && !parts.hasValue(LogLineRole.METHOD)
              ? SkipReason.NO_REQUEST
              : SkipReason.BAD_MEMBER);
    }
    SkipReason untimed = timing.read(parts);
    if (untimed != null) {
      return fail(untimed);
    }
    String forwardedFor = parts.sent(LogLineRole.FORWARDED_FOR);
    IpAddress peer = address(parts);
    boolean addressed = parts.has(LogLineRole.ADDRESS) || parts.has(LogLineRole.ADDRESS_AND_PORT);
    if (forwardedFor != null && (!addressed || parts.server() == LogProducer.ENVOY)) {
      // The last hop stands in for a missing address. Envoy adds its own peer before it logs.
      int comma = forwardedFor.lastIndexOf(',');
      IpAddress last = IpAddress.tryParse(forwardedFor, comma + 1, forwardedFor.length());
      if (!addressed || (last != null && last.equals(peer) && hasPort(parts))) {
        peer = last;
        forwardedFor = comma < 0 ? null : forwardedFor.substring(0, comma);
      }
    }
    int status = status(parts);
    if (peer == null || status < 0) {
      return fail(peer == null && !addressed ? SkipReason.NO_CLIENT : SkipReason.BAD_MEMBER);
    }
    ExtraLogFields recorded = recorded(parts);
    // What made the target bad may have been in a part that is not logged.
    if (recorded.route() == null && "invalid".equals(recorded.outcome())) {
      return fail(SkipReason.BAD_TARGET);
    }
    AbsoluteUrl url = request.target().startsWith("/") ? null : AbsoluteUrl.split(request.target());
    String host = url == null ? parts.repeated(LogLineRole.HOST) : url.host();
    boolean hasHost =
        parts.has(LogLineRole.HOST) || defaultHost != null || parts.server() == LogProducer.ALB;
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
            | bit(parts, LogLineRole.REFERER, LogField.REFERER)
            | bit(parts, LogLineRole.USER_AGENT, LogField.USER_AGENT)
            | bit(parts, LogLineRole.FORWARDED_FOR, LogField.FORWARDED_FOR),
        host == null ? defaultHost : host,
        keepsReferer ? parts.sent(LogLineRole.REFERER) : null,
        keepsUserAgent ? parts.repeated(LogLineRole.USER_AGENT) : null,
        forwardedFor,
        recorded);
  }

  private static int bit(LogLineOffsets parts, LogLineRole role, LogField field) {
    return parts.has(role) || parts.has(LogLineRole.HEADERS) ? field.bit() : 0;
  }

  private static @Nullable RequestLine request(LogLineOffsets parts) {
    String whole = parts.sent(LogLineRole.REQUEST);
    if (whole != null) {
      return RequestLine.parse(whole, 0, whole.length());
    }
    String method = parts.repeated(LogLineRole.METHOD);
    String target =
        parts.hasValue(LogLineRole.TARGET) ? parts.sent(LogLineRole.TARGET) : pathAndQuery(parts);
    return method == null || target == null || !RequestLine.isMethod(method)
        ? null
        : new RequestLine(method, target);
  }

  private static @Nullable String pathAndQuery(LogLineOffsets parts) {
    String decoded = parts.sent(LogLineRole.DECODED_PATH);
    String path = decoded == null ? parts.sent(LogLineRole.PATH) : encoded(decoded);
    String query = parts.sent(LogLineRole.QUERY);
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

  private static @Nullable IpAddress address(LogLineOffsets parts) {
    String line = parts.line();
    if (parts.hasValue(LogLineRole.ADDRESS_AND_PORT)) {
      int start = parts.start(LogLineRole.ADDRESS_AND_PORT);
      int colon = line.lastIndexOf(':', parts.end(LogLineRole.ADDRESS_AND_PORT) - 1);
      return colon < start ? null : IpAddress.tryParse(line, start, colon);
    }
    return parts.hasValue(LogLineRole.ADDRESS)
        ? IpAddress.tryParse(line, parts.start(LogLineRole.ADDRESS), parts.end(LogLineRole.ADDRESS))
        : null;
  }

  /** Envoy gives port 0 to an address that it took from {@code X-Forwarded-For}. */
  private static boolean hasPort(LogLineOffsets parts) {
    return !parts.line().startsWith(":0", parts.end(LogLineRole.ADDRESS) - 2);
  }

  /** -1 if it is unreadable. Only a format of the user's own may have no place for it. */
  private static int status(LogLineOffsets parts) {
    if (!parts.hasValue(LogLineRole.STATUS)) {
      return parts.has(LogLineRole.STATUS) || parts.server() == LogProducer.NGINX
          ? LogEntry.NO_RESPONSE
          : -1;
    }
    long status = parts.number(LogLineRole.STATUS, 0);
    return status == parts.server().clientClosed()
        ? LogEntry.NO_RESPONSE
        : status < 1000 ? (int) status : -1;
  }

  private ExtraLogFields recorded(LogLineOffsets parts) {
    boolean hasQuery =
        parts.has(LogLineRole.REQUEST)
            || parts.has(LogLineRole.TARGET)
            || parts.has(LogLineRole.QUERY);
    if (parts.server() != LogProducer.WEIR) {
      String headers = parts.raw(LogLineRole.HEADERS);
      return new ExtraLogFields(
          timing.durationMicros(),
          null,
          null,
          false,
          hasQuery,
          parts.kept(),
          Map.of(),
          ExtraLogFields.UNHASHED,
          headers == null ? null : new LoggedHeaders(headers, parts.server()));
    }
    Map<String, List<String>> keys = fields(parts, LogLineRole.KEYS);
    // The hash would hide the text from the rules that test it.
    if (parts.has(LogLineRole.USER_AGENT)) {
      keys.remove("header:user-agent");
    }
    addKey(keys, CLIENT, parts, LogLineRole.CLIENT);
    addKey(keys, PLAN, parts, LogLineRole.PLAN);
    keys.replaceAll((name, values) -> values.contains(LoggableKeys.AMBIGUOUS) ? DIFFERENT : values);
    return new ExtraLogFields(
        timing.durationMicros(),
        parts.repeated(LogLineRole.OUTCOME),
        parts.repeated(LogLineRole.ROUTE),
        true,
        hasQuery,
        compact(fields(parts, LogLineRole.KEPT)),
        compact(keys),
        parts.repeated(LogLineRole.SEED),
        null);
  }

  private static Map<String, List<String>> compact(Map<String, List<String>> fields) {
    return fields.isEmpty() ? Map.of() : Map.copyOf(fields);
  }

  /** The members of an object whose names are {@link RequestAttribute#fieldName}s. */
  private static Map<String, List<String>> fields(LogLineOffsets parts, LogLineRole role) {
    Map<String, List<String>> fields = new HashMap<>(4);
    if (parts.hasValue(role)) {
      JsonCursor json = new JsonCursor(parts.line(), parts.start(role), parts.end(role));
      for (boolean more = json.firstName(); more; more = json.nextName()) {
        String name = Latin1Text.fromBytes(json.token());
        List<String> values = json.values();
        values.replaceAll(Latin1Text::fromBytes);
        fields.put(name, List.copyOf(values));
      }
    }
    return fields;
  }

  private static void addKey(
      Map<String, List<String>> keys, String name, LogLineOffsets parts, LogLineRole role) {
    if (parts.has(role)) {
      String value = parts.sent(role);
      keys.put(name, value == null ? List.of() : List.of(Latin1Text.fromBytes(value)));
    }
  }

  private @Nullable LogEntry fail(SkipReason skip) {
    failure = skip;
    return null;
  }
}
