package dev.weir.log;

import dev.weir.identity.LogSafeLimitKeys;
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
  private LogLineSkipReason failure = LogLineSkipReason.BAD_MEMBER;

  LogEntryBuilder(LogFile file, Set<LogField> wanted, @Nullable String defaultHost) {
    this.file = file;
    this.keepsReferer = wanted.contains(LogField.REFERER);
    this.keepsUserAgent = wanted.contains(LogField.USER_AGENT);
    this.defaultHost = defaultHost;
  }

  /** Why the latest {@link #from} gave null. */
  LogLineSkipReason failure() {
    return failure;
  }

  @Nullable LogEntry from(LogLineOffsets parts, long line) {
    RequestLine request = request(parts);
    if (request == null) {
      boolean placed = parts.has(LogFieldRole.REQUEST) || parts.has(LogFieldRole.METHOD);
      return fail(
          placed && !parts.hasValue(LogFieldRole.METHOD)
              ? LogLineSkipReason.NO_REQUEST
              : LogLineSkipReason.BAD_MEMBER);
    }
    LogLineSkipReason untimed = timing.read(parts);
    if (untimed != null) {
      return fail(untimed);
    }
    String forwardedFor = parts.sent(LogFieldRole.FORWARDED_FOR);
    IpAddress peer = address(parts);
    boolean addressed = parts.has(LogFieldRole.ADDRESS) || parts.has(LogFieldRole.ADDRESS_AND_PORT);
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
      return fail(
          peer == null && !addressed ? LogLineSkipReason.NO_CLIENT : LogLineSkipReason.BAD_MEMBER);
    }
    ExtraLogFields recorded = recorded(parts);
    // What made the target bad may have been in a part that is not logged.
    if (recorded.route() == null && "invalid".equals(recorded.outcome())) {
      return fail(LogLineSkipReason.BAD_TARGET);
    }
    AbsoluteUrl url = request.target().startsWith("/") ? null : AbsoluteUrl.split(request.target());
    String host = url == null ? parts.repeated(LogFieldRole.HOST) : url.host();
    boolean hasHost =
        parts.has(LogFieldRole.HOST) || defaultHost != null || parts.server() == LogProducer.ALB;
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
            | bit(parts, LogFieldRole.REFERER, LogField.REFERER)
            | bit(parts, LogFieldRole.USER_AGENT, LogField.USER_AGENT)
            | bit(parts, LogFieldRole.FORWARDED_FOR, LogField.FORWARDED_FOR),
        host == null ? defaultHost : host,
        keepsReferer ? parts.sent(LogFieldRole.REFERER) : null,
        keepsUserAgent ? parts.repeated(LogFieldRole.USER_AGENT) : null,
        forwardedFor,
        recorded);
  }

  private static int bit(LogLineOffsets parts, LogFieldRole role, LogField field) {
    return parts.has(role) || parts.has(LogFieldRole.HEADERS) ? field.bit() : 0;
  }

  private static @Nullable RequestLine request(LogLineOffsets parts) {
    String whole = parts.sent(LogFieldRole.REQUEST);
    if (whole != null) {
      return RequestLine.parse(whole, 0, whole.length());
    }
    String method = parts.repeated(LogFieldRole.METHOD);
    String target =
        parts.hasValue(LogFieldRole.TARGET) ? parts.sent(LogFieldRole.TARGET) : pathAndQuery(parts);
    return method == null || target == null || !RequestLine.isMethod(method)
        ? null
        : new RequestLine(method, target);
  }

  private static @Nullable String pathAndQuery(LogLineOffsets parts) {
    String decoded = parts.sent(LogFieldRole.DECODED_PATH);
    String path = decoded == null ? parts.sent(LogFieldRole.PATH) : encoded(decoded);
    String query = parts.sent(LogFieldRole.QUERY);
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
    if (parts.hasValue(LogFieldRole.ADDRESS_AND_PORT)) {
      int start = parts.start(LogFieldRole.ADDRESS_AND_PORT);
      int colon = line.lastIndexOf(':', parts.end(LogFieldRole.ADDRESS_AND_PORT) - 1);
      return colon < start ? null : IpAddress.tryParse(line, start, colon);
    }
    return parts.hasValue(LogFieldRole.ADDRESS)
        ? IpAddress.tryParse(
            line, parts.start(LogFieldRole.ADDRESS), parts.end(LogFieldRole.ADDRESS))
        : null;
  }

  /** Envoy gives port 0 to an address that it took from {@code X-Forwarded-For}. */
  private static boolean hasPort(LogLineOffsets parts) {
    return !parts.line().startsWith(":0", parts.end(LogFieldRole.ADDRESS) - 2);
  }

  /** -1 if it is unreadable. Only a format of the user's own may have no place for it. */
  private static int status(LogLineOffsets parts) {
    if (!parts.hasValue(LogFieldRole.STATUS)) {
      return parts.has(LogFieldRole.STATUS) || parts.server() == LogProducer.NGINX
          ? LogEntry.NO_RESPONSE
          : -1;
    }
    long status = parts.number(LogFieldRole.STATUS, 0);
    return status == parts.server().clientClosed()
        ? LogEntry.NO_RESPONSE
        : status < 1000 ? (int) status : -1;
  }

  private ExtraLogFields recorded(LogLineOffsets parts) {
    boolean hasQuery =
        parts.has(LogFieldRole.REQUEST)
            || parts.has(LogFieldRole.TARGET)
            || parts.has(LogFieldRole.QUERY);
    if (parts.server() != LogProducer.WEIR) {
      String headers = parts.raw(LogFieldRole.HEADERS);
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
    Map<String, List<String>> keys = fields(parts, LogFieldRole.KEYS);
    // The hash would hide the text from the rules that test it.
    if (parts.has(LogFieldRole.USER_AGENT)) {
      keys.remove("header:user-agent");
    }
    addKey(keys, CLIENT, parts, LogFieldRole.CLIENT);
    addKey(keys, PLAN, parts, LogFieldRole.PLAN);
    keys.replaceAll(
        (name, values) -> values.contains(LogSafeLimitKeys.AMBIGUOUS) ? DIFFERENT : values);
    return new ExtraLogFields(
        timing.durationMicros(),
        parts.repeated(LogFieldRole.OUTCOME),
        parts.repeated(LogFieldRole.ROUTE),
        true,
        hasQuery,
        compact(fields(parts, LogFieldRole.KEPT)),
        compact(keys),
        parts.repeated(LogFieldRole.SEED),
        null);
  }

  private static Map<String, List<String>> compact(Map<String, List<String>> fields) {
    return fields.isEmpty() ? Map.of() : Map.copyOf(fields);
  }

  /** The members of an object whose names are {@link RequestAttribute#fieldName}s. */
  private static Map<String, List<String>> fields(LogLineOffsets parts, LogFieldRole role) {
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
      Map<String, List<String>> keys, String name, LogLineOffsets parts, LogFieldRole role) {
    if (parts.has(role)) {
      String value = parts.sent(role);
      keys.put(name, value == null ? List.of() : List.of(Latin1Text.fromBytes(value)));
    }
  }

  private @Nullable LogEntry fail(LogLineSkipReason skip) {
    failure = skip;
    return null;
  }
}
