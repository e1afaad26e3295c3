package dev.weir.log;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** When a line's request started and how long it took, from any two of start, end and duration. */
final class RequestTiming {
  private static final long LONGEST_MICROS = 366L * 24 * 3600 * 1_000_000;

  private static final int DIGITS_OF_EPOCH_SECONDS = 10;

  /** Caddy counts nanoseconds, so its seconds are all but never whole. Its other units are. */
  private static final long MOST_WHOLE_MICROS = 60_000_000;

  /** One part of a duration as Go spells it, such as {@code 1m2.5s}. */
  private static final Pattern WITH_UNIT =
      Pattern.compile("(\\d{1,9}(?:\\.\\d{1,9})?)(ns|\302\265s|ms|s|m|h)");

  private static final Map<String, Double> MICROS =
      Map.of("ns", 1e-3, "\302\265s", 1.0, "ms", 1e3, "s", 1e6, "m", 6e7, "h", 36e8);

  private final LogTimes times = new LogTimes();
  private long startMillis;
  private long durationMicros;

  long startMillis() {
    return startMillis;
  }

  /** -1 if the line does not say. */
  long durationMicros() {
    return durationMicros;
  }

  /** Reads a line's; gives why it cannot, or null. */
  @Nullable LogLineSkipReason read(LogLineOffsets parts) {
    durationMicros = duration(parts);
    if (parts.server() == LogProducer.CADDY
        && durationMicros > MOST_WHOLE_MICROS
        && isWhole(parts)) {
      return LogLineSkipReason.UNKNOWN_UNIT;
    }
    if (parts.hasValue(LogFieldRole.DURATION)
        && (durationMicros < 0 || durationMicros > LONGEST_MICROS)) {
      return LogLineSkipReason.BAD_DURATION;
    }
    long endMillis = time(parts, LogFieldRole.END);
    if (parts.hasValue(LogFieldRole.START)) {
      startMillis = time(parts, LogFieldRole.START);
      if (durationMicros < 0 && endMillis >= startMillis) {
        durationMicros = (endMillis - startMillis) * 1000;
      }
    } else if (durationMicros > 0 && endMillis % 1000 == 0 && !hasFraction(parts)) {
      // The end is anywhere in its second. The start stays whole, and so claims no more than that.
      startMillis = endMillis - (durationMicros + 500_000) / 1_000_000 * 1000;
    } else {
      startMillis = endMillis - Math.max(durationMicros + 500, 0) / 1000;
    }
    return startMillis < 0 ? LogLineSkipReason.BAD_MEMBER : null;
  }

  private long time(LogLineOffsets parts, LogFieldRole role) {
    return parts.hasValue(role)
        ? times.parseAny(parts.line(), parts.start(role), parts.end(role))
        : LogTimes.UNREADABLE;
  }

  private static boolean hasFraction(LogLineOffsets parts) {
    int start = parts.start(LogFieldRole.END);
    int end = parts.end(LogFieldRole.END);
    for (int at = start; at < end; at++) {
      if (parts.line().charAt(at) == '.') {
        return true;
      }
    }
    return DecimalParser.digitsEnd(parts.line(), start, end) - start > DIGITS_OF_EPOCH_SECONDS;
  }

  private static boolean isWhole(LogLineOffsets parts) {
    int end = parts.end(LogFieldRole.DURATION);
    return DecimalParser.digitsEnd(parts.line(), parts.start(LogFieldRole.DURATION), end) == end;
  }

  private static long duration(LogLineOffsets parts) {
    long micros = parts.number(LogFieldRole.DURATION, parts.server().microsDigits());
    String spelled = micros < 0 ? parts.sent(LogFieldRole.DURATION) : null;
    if (spelled == null) {
      return micros;
    }
    double sum = 0;
    Matcher part = WITH_UNIT.matcher(spelled);
    for (int at = 0; at < spelled.length(); at = part.end()) {
      if (!part.region(at, spelled.length()).lookingAt()) {
        return DecimalParser.UNREADABLE;
      }
      sum += Double.parseDouble(part.group(1)) * MICROS.getOrDefault(part.group(2), 0.0);
    }
    return Math.round(sum);
  }
}
