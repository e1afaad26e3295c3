package dev.weir.log;

import dev.weir.request.AbsoluteUrl;
import dev.weir.request.IpAddress;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the common and combined formats, as nginx and Apache write them:
 *
 * <pre>
 * [vhost] address ident user [time] "request" status bytes ["referer" "agent" ["forwarded-for"]] ...
 * </pre>
 *
 * <p>The client chooses the user's name, spaces and brackets included, but a quote in it is always
 * escaped. So the line is anchored at its first {@code ] "}.
 */
final class CommonLogParser implements LogLineParser {
  private static final Pattern HOST_NAME =
      Pattern.compile("localhost|[\\w.-]{1,250}\\.[A-Za-z][\\w-]*");

  private static final long DISCARD_PREFIX = 0x0100L << 48;

  private final LogFile file;
  private final boolean keepsReferer;
  private final boolean keepsUserAgent;
  private final @Nullable String defaultHost;
  private final LogTimes times = new LogTimes();

  // The line in hand, and what has been read of it.
  private String text = "";
  private int at;
  private int end;
  private LogLineSkipReason failure = LogLineSkipReason.NOT_A_LOG_LINE;
  private int fields;
  private @Nullable String host;
  private @Nullable String peerName;
  private String method = "";
  private String target = "";

  CommonLogParser(LogFile file, Set<LogField> wanted, @Nullable String defaultHost) {
    this.file = file;
    this.keepsReferer = wanted.contains(LogField.REFERER);
    this.keepsUserAgent = wanted.contains(LogField.USER_AGENT);
    this.defaultHost = defaultHost;
  }

  @Override
  public LogLineSkipReason failure() {
    return failure;
  }

  @Override
  public @Nullable LogEntry parse(String text, int start, int end, long line) {
    this.text = text;
    this.end = end;
    int quote = find('"', start);
    while (quote < end && (quote < start + 2 || !text.startsWith("] ", quote - 2))) {
      quote = find('"', quote + 1);
    }
    int bracket = quote - 2;
    while (bracket > start && text.charAt(bracket) != '[') {
      bracket--;
    }
    if (quote == end || bracket <= start) {
      return fail(LogLineSkipReason.NOT_A_LOG_LINE);
    }
    long time = times.parse(text, bracket + 1, quote - 2);
    if (time == LogTimes.UNREADABLE) {
      return fail(LogLineSkipReason.BAD_TIME);
    }
    IpAddress peer = readPeer(start);
    if (peer == null) {
      return fail(LogLineSkipReason.NO_ADDRESS);
    }
    int close = LogEscapes.closingQuote(text, quote + 1, end);
    if (close == end) {
      return fail(LogLineSkipReason.CUT_SHORT);
    }
    at = close + 1;
    int status = readStatus();
    if (status < 0) {
      return fail(LogLineSkipReason.NO_STATUS);
    }
    return readRequest(quote + 1, close)
        ? withHeaders(line, time, peer, status)
        : fail(LogLineSkipReason.NO_REQUEST);
  }

  private @Nullable LogEntry withHeaders(long line, long time, IpAddress peer, int status) {
    at = skipSpaces(find(' ', skipSpaces(at)));
    String referer = readQuoted(LogField.REFERER, keepsReferer);
    String userAgent = readQuoted(LogField.USER_AGENT, keepsUserAgent);
    if (at > end) {
      return fail(LogLineSkipReason.CUT_SHORT);
    }
    String forwardedFor = readQuoted(LogField.FORWARDED_FOR, true);
    if (forwardedFor != null && !endsInAddress(forwardedFor)) {
      fields &= ~LogField.FORWARDED_FOR.bit();
      forwardedFor = null;
    }
    return new LogEntry(
        file,
        line,
        time,
        peer,
        peerName,
        method,
        target,
        status,
        fields,
        host,
        referer,
        userAgent,
        forwardedFor,
        null);
  }

  private static boolean endsInAddress(String list) {
    return IpAddress.tryParse(list, list.lastIndexOf(',') + 1, list.length()) != null;
  }

  /** The second word is {@code -} unless the first is a virtual host. */
  private @Nullable IpAddress readPeer(int start) {
    int firstEnd = find(' ', start);
    int second = skipSpaces(firstEnd);
    host = defaultHost;
    peerName = null;
    IpAddress peer = text.startsWith("- ", second) ? null : client(second, find(' ', second));
    if (peer == null) {
      peer = client(start, firstEnd);
    } else if (text.charAt(firstEnd - 1) == ',') {
      return null;
    } else {
      host = text.substring(start, firstEnd);
    }
    fields = host == null ? 0 : LogField.HOST.bit();
    return peer;
  }

  private @Nullable IpAddress client(int start, int stop) {
    IpAddress address = IpAddress.tryParse(text, start, stop);
    if (address != null || !HOST_NAME.matcher(text).region(start, stop).matches()) {
      return address;
    }
    peerName = text.substring(start, stop);
    UUID hash = UUID.nameUUIDFromBytes(peerName.getBytes(StandardCharsets.ISO_8859_1));
    return new IpAddress(DISCARD_PREFIX | (hash.getLeastSignificantBits() & 0xffff_ffff_ffffL), 0);
  }

  /** The status, or -1. */
  private int readStatus() {
    int start = skipSpaces(at);
    int status = 0;
    for (at = start; at < end && text.charAt(at) != ' '; at++) {
      int digit = text.charAt(at) - '0';
      status = digit < 0 || digit > 9 || status < 0 ? -1 : status * 10 + digit;
    }
    if (at == start + 1 && (status == 0 || text.charAt(start) == '-')) {
      return LogEntry.NO_RESPONSE;
    }
    if (at != start + 3) {
      return -1;
    }
    return status == LogEntry.HUNG_UP ? LogEntry.NO_RESPONSE : status;
  }

  private boolean readRequest(int start, int stop) {
    RequestLine request = RequestLine.parse(text, start, stop);
    if (request == null) {
      return false;
    }
    method = request.method();
    target = LogEscapes.undo(request.target());
    AbsoluteUrl url = target.startsWith("/") ? null : AbsoluteUrl.split(target);
    if (url != null) {
      host = url.host();
      target = url.target();
    }
    return true;
  }

  /** Reads a quoted field if one comes next. An unclosed quote leaves {@code at} past the end. */
  private @Nullable String readQuoted(LogField field, boolean keep) {
    if (at >= end || text.charAt(at) != '"') {
      return null;
    }
    int open = at;
    int close = LogEscapes.closingQuote(text, open + 1, end);
    at = skipSpaces(close + 1);
    fields |= field.bit();
    return !keep || text.startsWith("\"-\"", open)
        ? null
        : LogEscapes.undo(text.substring(open + 1, close));
  }

  private int find(char wanted, int from) {
    int found = text.indexOf(wanted, from);
    return found < 0 || found > end ? end : found;
  }

  private int skipSpaces(int from) {
    int next = from;
    while (next < end && text.charAt(next) == ' ') {
      next++;
    }
    return next;
  }

  private @Nullable LogEntry fail(LogLineSkipReason skip) {
    failure = skip;
    return null;
  }
}
