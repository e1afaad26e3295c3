package dev.weir.log;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One logged request.
 *
 * @param file the log that holds it
 * @param epochMillis when the request started; in the common formats, the one time they have
 * @param status the logged status, or {@link #NO_RESPONSE}
 * @param peerName the client's name in a log that has names for addresses; {@code peer} is then
 *     made up, the same for the same name
 * @param fields the {@link LogField}s that the line has a place for, as bits
 * @param recorded what else the line says; null for the common formats
 */
public record LogEntry(
    LogFile file,
    long line,
    long epochMillis,
    IpAddress peer,
    @Nullable String peerName,
    String method,
    String target,
    int status,
    int fields,
    @Nullable String host,
    @Nullable String referer,
    @Nullable String userAgent,
    @Nullable String forwardedFor,
    @Nullable ExtraLogFields recorded)
    implements RequestView {

  /** The client hung up, or the log gives no status. */
  public static final int NO_RESPONSE = 0;

  /** What nginx and Weir log for that. */
  static final int HUNG_UP = 499;

  private static final int FIXED_BYTES = 150;
  private static final int STRING_BYTES = 44;

  /** A log does not tell, and most of a public API's requests are. */
  @Override
  public boolean isSecure() {
    return true;
  }

  @Override
  public Iterator<String> header(String name) {
    List<String> values = recorded == null ? null : recorded.header(name);
    if (values != null) {
      return values.iterator();
    }
    LogField field = LogField.forHeader(name);
    String value = field == null ? null : value(field);
    return value == null ? Collections.emptyIterator() : List.of(value).iterator();
  }

  private @Nullable String value(LogField field) {
    return switch (field) {
      case HOST -> host;
      case REFERER -> referer;
      case USER_AGENT -> userAgent;
      case FORWARDED_FOR -> forwardedFor;
    };
  }

  /** From {@link #epochMillis} to the end of the answer, or -1 if the line does not say. */
  public long durationMicros() {
    return recorded == null ? -1 : recorded.durationMicros();
  }

  public boolean has(LogField field) {
    return (fields & field.bit()) != 0;
  }

  /** Whether the line says that much of its request, if only that the request had no such thing. */
  public boolean has(RequiredLogDetail detail) {
    return recorded == null ? detail.isInQuery() : recorded.has(detail);
  }

  /** About how much of the heap this holds. */
  public int bytes() {
    return FIXED_BYTES
        + method.length()
        + target.length()
        + bytes(peerName)
        + bytes(host)
        + bytes(referer)
        + bytes(userAgent)
        + bytes(forwardedFor)
        + (recorded == null ? 0 : recorded.bytes());
  }

  private static int bytes(@Nullable String text) {
    return text == null ? 0 : STRING_BYTES + text.length();
  }
}
